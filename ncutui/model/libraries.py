"""The files, kernels and functions that belong to well-known libraries.

A pattern matches whole path components or a whole name. Hiding someone's own code is worse than
showing a library's, so a folder or a name that merely mentions a library does not count.
"""

import posixpath
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache

_VERSION = r"v?\d+\.\d+[^/]*"
_PYTHON_PACKAGES = """
    torch torchvision torchaudio triton triton_kernels cupy cupyx cupy_backends numba numba_cuda
    cuda nvidia nvmath cutlass cutlass_library nvidia_cutlass_dsl warp taichi tilelang tvm jax
    jaxlib tensorflow pycuda cudf libcudf cuml rmm flash_attn flashinfer xformers apex deepspeed
    transformer_engine bitsandbytes liger_kernel vllm sglang
"""
_JULIA_PACKAGES = r"""
    cuda\w* gpuarrays\w* gpucompiler llvm\w* kernelabstractions staticarrays\w* atomix
    unsafeatomics\w* adapt bfloat16s random123 offsetarrays specialfunctions forwarddiff
"""
# Julia records the files of its Base module without a folder.
_JULIA_BASE = r"""
    abstractarray abstractarraymath array arraymath base baseext bitarray bool boot broadcast c
    cartesian char checked complex div error essentials fastmath float floatfuncs generator hashing
    indices int intfuncs irrationals iterators math mathconstants missing multidimensional
    multinverses namedtuple ntuple number operators pair permuteddimsarray pointer promotion range
    rational reduce reducedim refpointer refvalue reinterpretarray reshapedarray rounding simdloop
    subarray tuple twiceprecision special/\w+
"""
# Only their capitals tell Kokkos's headers from a user's `kokkos_utils.hpp`.
_KOKKOS, _KOKKOS_HEADER = "part of Kokkos", r"/Kokkos[A-Za-z\d]*_[A-Z]\w*\.hpp$"


def _either(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


# Each key describes a kind of file, and its patterns recognise one. They are searched for in the
# normalised path, with a leading slash added. The path is put in lower case, since case does not
# matter on Windows.
_FILES = {
    "part of the CUDA toolkit": rf"""
        ^/(usr/local|usr/lib|opt)/cuda(-[\d.]+)?/(include|nvvm)/ /cuda[-/]{_VERSION}/include/
        /targets/\w+-linux/include/ /include/crt/ /nvidia\sgpu\scomputing\stoolkit/.*/include/
        /hpc_sdk/.*/include[^/]*/ /cooperative_groups(\.h$|/details/) /include/cooperative_groups/
        /sm_\d\d_(intrinsics|atomic_functions|rt)\.h(pp)?$
        /device_(atomic|double)_functions\.h(pp)?$ /(vector|texture_indirect)_functions\.hpp$
        /cuda_(fp16|bf16|fp[468]|runtime|(pipeline|awbarrier)(_helpers|_primitives)?)\.h(pp)?$
        /curand_(kernel|uniform|normal|normal_static|lognormal|poisson|discrete2?|precalc)\.h$
        /curand_(philox4x32_x|mrg32k3a|mtgp32_kernel)\.h$ /cucomplex\.h$
    """,
    "a header of the OptiX SDK": r"""
        /optix(_7)?(_device|_types|_math|_micromap(_impl)?)?\.h$ /optix(_7)?_device_impl\w*\.h$
    """,
    "part of CUB, Thrust or libcu++": r"""
        /include/(cub|thrust|cccl)/ /cuda/(std|__\w+)/ /libcudacxx/include/
        /cub/(agent|block|detail|device|grid|iterator|thread|warp)/ /cub/util_\w+\.cuh$
        /thrust/(detail|system|iterator|random|functional\.h$|complex\.h$|tuple\.h$)
        /_deps/(cccl|cub|thrust|libcudacxx)-src/ /(cub/cub|thrust/thrust)/
    """,
    "part of CUTLASS": r"/include/(cutlass|cute)/ /_deps/cutlass-src/",
    _KOKKOS: r"""
        /kokkos[^/]*/(core|containers|algorithms|simd)/src/
        /include/kokkos/ /desul/atomics/ /__p\d+_bits/ /_deps/kokkos-src/
    """,
    "part of RAJA": r"""
        /include/(raja|camp)/ /raja/(policy|pattern|util|index|internal)/ /_deps/(raja|camp)-src/
    """,
    "part of PyTorch": r"/include/(aten|c10)/ /aten/src/aten/ /c10/(util|core|cuda|macros)/",
    "part of Eigen or GLM": r"/eigen/src/ /glm/(detail|ext|gtc|gtx)/",
    "a header of the system or its compiler": r"""
        ^/usr/include/ ^/usr/lib(64)?/(gcc|clang|llvm[^/]*)/ /include/c\+\+/ /lib/clang/[\d.]+/
        /microsoft\svisual\sstudio/ /windows\skits/
    """,
    "part of a well-known Python package": rf"/(site|dist)-packages/{_either(_PYTHON_PACKAGES)}/",
    "part of Julia or a well-known Julia package": rf"""
        ^/{_either(_JULIA_BASE)}\.jl$ /share/julia/ /packages/{_either(_JULIA_PACKAGES)}/\w{{5}}/
    """,
}

_COMPILER_HELPERS = r"__cuda_(sm\d\w*|syscall|reduxsync|scalar_video|dp[24]a)_\w+ __internal_\w+"
# Each key describes a kind of device function, and its patterns match the start of a name.
_HELPERS = {
    "a compiler's helper": rf"{_COMPILER_HELPERS} __pgi_\w+ __nv_(?!static_)\w+",
    "a CUDA intrinsic": r"""
        __(u?int|float|double|longlong|half|u?short|bfloat16)_as_\w+ __[a-z]{1,4}Atomic[A-Z]\w*
        __shfl(_up|_down|_xor)?(_sync)?\b __syncthreads(_and|_or|_count)?\b __syncwarp\b
        __(barrier|ballot|any|all)_sync\b
    """,
}


class Family(StrEnum):
    """The kind of work that a launch does."""

    MATMUL = "matmul"
    ATTENTION = "attention"
    CONVOLUTION = "convolution"
    ELEMENTWISE = "elementwise"
    REDUCTION = "reduction"
    COMMUNICATION = "communication"
    USER = "user"
    LIBRARY = "library"
    MIXED = "mixed"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Family.MATMUL: "matrix products",
    Family.ATTENTION: "attention",
    Family.CONVOLUTION: "convolutions",
    Family.ELEMENTWISE: "elementwise and copies",
    Family.REDUCTION: "reductions and norms",
    Family.COMMUNICATION: "communication",
    Family.USER: "your own kernels",
    Family.LIBRARY: "other library code",
    Family.MIXED: "graphs and ranges",
}


@dataclass(frozen=True)
class Names:
    """Some of a library's kernels and functions. `patterns` match the start of a qualified name."""

    library: str
    patterns: str
    family: Family | None = None  # None leaves it to the words in the name
    waits_for_ranks: bool = False  # such a kernel never ends when ncu runs it alone
    takes_functors: bool = False  # its templates run code that their caller passes in


def _collectives(library: str, patterns: str) -> Names:
    """ncu's filter gets these patterns too, so they keep to the syntax that both sides know."""
    return Names(library, patterns, Family.COMMUNICATION, waits_for_ranks=True)


def _templates(library: str, patterns: str) -> Names:
    return Names(library, patterns, takes_functors=True)


PYTORCH, INDUCTOR, CUPY, TENSORFLOW = "PyTorch", "PyTorch's compiler", "CuPy", "TensorFlow"
_GPUS = "(maxwell|pascal|volta|turing|ampere|ada|hopper|blackwell)"
_NUMBERED = r"(_\d+)*$"
_NORM = r"[\w:]*([nN]orm|ln_(fwd|bwd))"
_ALL_RANKS = r"[\w:]*(ll_?[rR]educe|ll_?[gG]ather|ll_?[tT]o_?[aA]ll|A2A|userbuffers_)"

# The names that only a library or a compiler gives. The first row that matches decides.
NAMES = (
    _collectives("NCCL", r"nccl(\b|[A-Z])"),
    _collectives("NVSHMEM", r"nvshmem(\b|i?_) (barrier|sync|rdxn|alltoall)_on_stream_kernel"),
    _collectives("MSCCL", r"msccl(\b|pp::|[A-Z])"),
    _collectives("DeepEP", "deep_ep::(?!layout)"),
    _collectives("vLLM or SGLang", r"(\w+::)?cross_device_reduce_\d"),
    _collectives("FlashInfer or TensorRT-LLM", rf"(flashinfer|tensorrt_llm)::{_ALL_RANKS}"),
    _collectives("Transformer Engine", "k?userbuffers_"),
    _collectives("XLA", r"stream_executor::[\w:]*(AllReduce|AllToAll|MultiGpuBarrier)"),
    _collectives(
        PYTORCH,
        r"""c10d::(symmetric_memory|intra_node_comm|\w+_extension)
        (one_shot|two_shot|multimem)_(all|one_shot)_(reduce|gather)_kernel""",
    ),
    Names("DeepEP", "deep_ep::", Family.COMMUNICATION),
    Names(PYTORCH, "c10d:: gloo::", Family.COMMUNICATION),
    Names(
        "FlashAttention",
        r"""(cutlass::device_kernel<)?(pytorch_)?flash:: flash_(fwd|bwd)_\w*kernel<\w*:*Flash_
        (flash_\w+_)?kernel_cutlass_\w*flash_attn_?cute""",
        Family.ATTENTION,
    ),
    Names(
        "FlashInfer",
        r"flashinfer::\w*(Prefill|Decode|Attention|MergeState) (flashinfer::)?mla::[\w:]*BatchMLA",
        Family.ATTENTION,
    ),
    Names("FlashInfer", f"flashinfer::{_NORM}", Family.REDUCTION),
    Names("FlashInfer", "flashinfer::", Family.LIBRARY),
    Names("vLLM", "vllm::paged_attention", Family.ATTENTION),
    Names("vLLM", "(marlin|gptq_marlin)::Marlin", Family.MATMUL),
    Names("vLLM", f"vllm::{_NORM}", Family.REDUCTION),
    Names("vLLM", "vllm::(act_and_mul|rotary_embedding|reshape_and_cache)", Family.ELEMENTWISE),
    Names("vLLM", "vllm::", Family.LIBRARY),
    Names("TensorRT-LLM", r"fmha_v2_ fmhaSm\d+", Family.ATTENTION),
    Names("TensorRT-LLM", "tensorrt_llm::", Family.LIBRARY),
    Names("Transformer Engine", f"transformer_engine::{_NORM}", Family.REDUCTION),
    Names("Transformer Engine", "transformer_engine::", Family.LIBRARY),
    Names(
        "Apex",
        "cuApply(Layer|RMS)Norm< cuCompute(GradInput|PartGradGammaBeta|GradGammaBeta)<",
        Family.REDUCTION,
    ),
    Names("Apex", "multi_tensor_apply_kernel<Tensor", Family.ELEMENTWISE),
    Names("DeepGEMM", "deep_gemm::", Family.MATMUL),
    Names("MAGMA", "magma_[sdcz]gemm", Family.MATMUL),
    Names(INDUCTOR, r"triton_(tem|per|red)_fused_\w*flex_(attention|decoding)", Family.ATTENTION),
    Names(INDUCTOR, r"triton_tem_fused_\w*convolution", Family.CONVOLUTION),
    Names(INDUCTOR, r"triton_tem_(fused|\d)", Family.MATMUL),
    Names(INDUCTOR, r"triton_(red|per|spl)_(fused|\d)", Family.REDUCTION),
    Names(INDUCTOR, r"triton_(poi|for)_(fused|\d)", Family.ELEMENTWISE),
    Names("XLA", f"gemm_fusion(_dot)?(_general)?{_NUMBERED}", Family.MATMUL),
    Names(
        "XLA",
        rf"((input|loop)_reduce_(\w+_)?fusion|wrapped_reduce(_window)?){_NUMBERED}"
        r" triton_softmax_\d+$",
        Family.REDUCTION,
    ),
    Names(
        "XLA",
        rf"""(loop|input)_\w+_fusion{_NUMBERED}
        wrapped_(add|subtract|multiply|divide|convert|broadcast|transpose|slice|copy){_NUMBERED}""",
        Family.ELEMENTWISE,
    ),
    Names("XLA", r"fusion(_\d+)+$ stream_executor::", Family.LIBRARY),
    Names(CUPY, r"cupy_(sum|prod|min|max|mean|arg\w+)$", Family.REDUCTION),
    Names(CUPY, r"cupy_\w+__\w+", Family.ELEMENTWISE),
    Names(CUPY, "cupyx?_", Family.LIBRARY),
    Names(TENSORFLOW, r"\w+_GPU_DT_[A-Z\d]+_DT_[A-Z\d]+_kernel$", Family.ELEMENTWISE),
    Names(TENSORFLOW, "tensorflow::", Family.LIBRARY),
    Names(
        "cuDNN",
        "cudnn::fusion::(compute_dot_do_o|convert_dq|fmha_) at::cuda::philox::unpack_cudnn",
        Family.ATTENTION,
    ),
    Names(
        "cuDNN",
        rf"""cudnn([A-Z]|(_[a-z]+)?::) cudnn_(generated|{_GPUS})_ {_GPUS}_\w*cudnn\w*_\d+x\d+
        (implicit|explicit|precomputed)_convolve(Nd)?_\w*gemm< convolve_common_engine_
        [dw]grad(2d)?_(alg\d_|grouped_|c1_k1_|engine)\w*<
        [dw]grad2d_(c1_k1_n|shmem_tiling) winograd(Forward|Wgrad)\w+\dx\d\w*<
        conv2d_(grouped_direct_kernel<|c1_k1_n(hwc|chw)) fft[12]d_[rc]2[rc]_\d+(x\d+)?<
        (nchwToNhwc|nhwcToNchw|n(hwc|chw)AddPadding|tensorTransformGeneric)(Kernel)?<
        internal::region_transform_ batchnorm_[fb]wtr_nhwc_ cask_plugin__\w+::
        elemWiseRNNcell< (LSTM|GRU|RNN|GENERIC)_elementWise_[fb]p\d?< RNN_blockPersist_
        _ZN\d+(cutlass|xmma)__\d+x_cudnn""",
    ),
    Names("cuBLAS", r"std::enable_if<.*>::type\sinternal::gemvx::", Family.MATMUL),
    Names(
        "cuBLAS",
        rf"""cublas([A-Z]|(_[a-z]+)?::) nvjet_ (internal::)?gemvx:: {_GPUS}_\w*gemm\w*_\d+x\d+
        (gemv2[NT]|gemvNSP|gemmk1|gemmSN_[NT]+|splitKreduce)_kernel [sdcz]gemm_largek_lds64<
        (axpy|scal)_kernel_(val|ref)< scal_kernel<\w+,\s\w+,\s\d,\s(true|false),
        (nrm2|dot|asum|iamax|reduce_1Block)_kernel<.*cublas""",
    ),
    Names(
        "one of NVIDIA's libraries",
        r"""(cusparse|cusolver|cufft|curand|cutensor)([A-Z]|(_[a-z]+)?::) nccl_[a-z]+::
        sm\d+_xmma_ (xmma|cask)_\w+:: cutlass(_\d+|3x_sm\d+|_tensorop|_simt)_
        (regular|vector)_fft\w*< gen_sequenced< generate_seed_pseudo\b
        _*curand(_init|_(uniform|normal|log_normal|poisson|discrete)[24]?(_double)?|4)?\b""",
    ),
    # PyTorch declares some kernels, functors and helpers outside its own namespaces.
    Names(PYTORCH, "fmha_cutlass", Family.ATTENTION),
    Names(PYTORCH, r"elementwise_kernel_with_index\b", Family.ELEMENTWISE, takes_functors=True),
    Names(
        PYTORCH,
        r"""(Trivial)?OffsetCalculator\b softmax_warp_(for|back)ward< indexing_backward_kernel\w*<
        randperm_handle_duplicate_keys_ binary_cross_entropy_backward_out_kernel\b
        unique_dim_cuda_template\b mslk::""",
    ),
    _templates(PYTORCH, "at:: c10::"),
    # cuDNN has its own copy of CUTLASS, in a namespace such as `cutlass__5x_cudnn`.
    _templates("CUTLASS", r"cutlass(__\w+)?:: cute::"),
    _templates("CUB or Thrust", "cub:: thrust:: at_cuda_detail::"),
    _templates("C++ or CUDA", "std:: cuda:: nvcuda:: cooperative_groups::"),
    _templates("Kokkos", "Kokkos:: desul::"),
    _templates("RAJA", "RAJA:: camp::"),
    _templates("Eigen", "Eigen::"),
)


@cache
def any_of(patterns: str) -> re.Pattern[str]:
    """Compile patterns that white space separates into one that matches any of them."""
    return re.compile(_either(patterns))


def portable(path: str) -> str:
    """A recorded path with forward slashes, and without `.` and `..`."""
    return posixpath.normpath(path.replace("\\", "/"))


@lru_cache(maxsize=4096)
def library_of_file(path: str) -> str | None:
    """Say why a file is a library's, such as "part of CUTLASS", or None if it is not."""
    path = "/" + portable(path).lstrip("/")
    if re.search(_KOKKOS_HEADER, path):
        return _KOKKOS
    path = path.lower()
    return next((what for what, tells in _FILES.items() if any_of(tells).search(path)), None)


@lru_cache(maxsize=8192)
def known_name(name: str) -> Names | None:
    """Finds the row of a kernel's or a function's name. No row means that it is the user's."""
    return next((row for row in NAMES if any_of(row.patterns).match(name)), None)


def library_of_name(name: str) -> str | None:
    return row.library if (row := known_name(name)) else None


def waits_for_ranks(name: str) -> bool:
    return (row := known_name(name)) is not None and row.waits_for_ranks


def library_of_function(name: str) -> str | None:
    """Says why a function is a library's, such as "a CUDA intrinsic", or None if it is not.

    PyTorch's compiler writes the user's own code out as source with lines, so that stays theirs.
    """
    if library := library_of_name(name):
        return None if library == INDUCTOR else f"from {library}"
    return next((what for what, tells in _HELPERS.items() if any_of(tells).match(name)), None)


def is_compiler_helper(name: str) -> bool:
    """Whether the compiler brought this function in, for a division, say, or for `pow`."""
    return any_of(_COMPILER_HELPERS).fullmatch(name) is not None
