"""The files and function names that belong to well-known libraries.

A pattern matches whole path components or a whole name. Hiding someone's own code is worse than
showing a library's, so a folder or a name that merely mentions a library does not count.
"""

import posixpath
import re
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
# The namespaces of templates that run code which their caller passes in.
TEMPLATE_LIBRARIES = r"""
    std cuda cub thrust cooperative_groups cutlass cute nvcuda Kokkos RAJA camp desul Eigen
    at at_cuda_detail c10
"""
_GPUS = "(maxwell|pascal|volta|turing|ampere|ada|hopper|blackwell)"

# Each key describes a kind of function, and its patterns match the start of a qualified name.
_FUNCTIONS = {
    "a compiler's helper": rf"{_COMPILER_HELPERS} __pgi_\w+ __nv_(?!static_)\w+",
    "a CUDA intrinsic": r"""
        __(u?int|float|double|longlong|half|u?short|bfloat16)_as_\w+ __[a-z]{1,4}Atomic[A-Z]\w*
        __shfl(_up|_down|_xor)?(_sync)?\b __syncthreads(_and|_or|_count)?\b __syncwarp\b
        __(barrier|ballot|any|all)_sync\b
    """,
    "in the namespace of a well-known library": f"{_either(TEMPLATE_LIBRARIES)}::",
    "from one of NVIDIA's libraries": rf"""
        (cublas|cudnn|cusparse|cusolver|cufft|curand|cutensor|nccl)([A-Z]|(_[a-z]+)?::)
        cudnn_(generated|{_GPUS})_ nvjet_ (internal::)?gemvx:: internal::region_transform_
        (gemv2[NT]|gemvNSP|gemmk1|gemmSN_[NT]+|splitKreduce)_kernel (regular|vector)_fft\w*<
        sm\d+_xmma_ (xmma|cask)_\w+:: {_GPUS}_\w*(gemm|cudnn)\w*_\d+x\d+
        cutlass(_\d+|3x_sm\d+|_tensorop|_simt)_ cutlass__\w+::
        _*curand(_init|_(uniform|normal|log_normal|poisson|discrete)[24]?(_double)?|4)?\b
        gen_sequenced< generate_seed_pseudo\b
        (implicit|explicit|precomputed)_convolve(Nd)?_\w*gemm< convolve_common_engine_
        [dw]grad(2d)?_(alg\d_|grouped_|c1_k1_|engine)\w*< winograd(Forward|Wgrad)\w+\dx\d\w*<
        conv2d_(grouped_direct_kernel<|c1_k1_nhwc) fft[12]d_[rc]2[rc]_\d+(x\d+)?<
        (nchwToNhwc|nhwcToNchw)Kernel< [sdcz]gemm_largek_lds64< (axpy|scal)_kernel_(val|ref)<
        (nrm2|dot|asum|iamax|reduce_1Block)_kernel<.*cublas
    """,
    # PyTorch declares some kernels, functors and helpers outside its own namespaces.
    "from PyTorch": r"""
        pytorch_flash:: fmha_cutlass elementwise_kernel_with_index< (Trivial)?OffsetCalculator\b
        softmax_warp_(for|back)ward< indexing_backward_kernel\w*< randperm_handle_duplicate_keys_
        binary_cross_entropy_backward_out_kernel\b unique_dim_cuda_template\b (c10d|gloo|mslk)::
    """,
}


@cache
def _compiled(patterns: str) -> re.Pattern[str]:
    return re.compile(_either(patterns))


def portable(path: str) -> str:
    """A recorded path with forward slashes, and without `.` and `..`."""
    return posixpath.normpath(path.replace("\\", "/"))


@lru_cache(maxsize=4096)
def library_of_file(path: str) -> str | None:
    """Why a file is a library's, such as "part of CUTLASS", or None if it is not."""
    path = "/" + portable(path).lstrip("/")
    if re.search(_KOKKOS_HEADER, path):
        return _KOKKOS
    path = path.lower()
    return next((what for what, tells in _FILES.items() if _compiled(tells).search(path)), None)


def library_of_function(name: str) -> str | None:
    """Why a function is a library's, such as "a CUDA intrinsic", or None if it is not."""
    return next((what for what, tells in _FUNCTIONS.items() if _compiled(tells).match(name)), None)


def is_compiler_helper(name: str) -> bool:
    """Whether the compiler brought this function in, for a division, say, or for `pow`."""
    return _compiled(_COMPILER_HELPERS).fullmatch(name) is not None
