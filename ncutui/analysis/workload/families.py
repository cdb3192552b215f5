"""The family of a launch, by the way in which libraries and compilers name their kernels.

A word such as `gemm` counts only in the name of a library's kernel: `my_gemm` is the user's.
"""

import re
from enum import StrEnum
from functools import cache, lru_cache

from ncutui.model.report import Kind, Result


class Family(StrEnum):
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

_NUMBERED = r"(_\d+)*$"

# The starts of names that only a library or a compiler gives. The first family that matches wins.
_SIGNATURES = {
    Family.COMMUNICATION: r"""
        nccl(Dev|Sym\w*)?Kernel nvshmemi?_ c10d:: deep_ep:: vllm::cross_device_reduce
        userbuffers_fp\d+_ gloo:: (one_shot|two_shot|multimem)_all_(reduce|gather)_kernel\w*<
    """,
    Family.ATTENTION: r"""
        (cutlass::device_kernel<)?(pytorch_)?flash:: flash_(fwd|bwd)_\w*kernel<\w*:*Flash_
        fmha_(cutlass|v2_) fmhaSm\d+ flashinfer::\w*(Prefill|Decode|Attention|MergeState)
        vllm::paged_attention triton_(tem|per|red)_fused_\w*flex_(attention|decoding)
        cudnn::fusion::(compute_dot_do_o|convert_dq|fmha_) at::cuda::philox::unpack_cudnn
    """,
    Family.CONVOLUTION: r"triton_tem_fused_\w*convolution",
    Family.MATMUL: rf"""
        triton_tem_ gemm_fusion(_dot)?(_general)?{_NUMBERED} magma_[sdcz]gemm deep_gemm::
        (marlin|gptq_marlin)::Marlin std::enable_if<.*>::type\sinternal::gemvx::
    """,
    Family.REDUCTION: rf"""
        triton_(red|per|spl)_ (input|loop)_reduce_(\w+_)?fusion{_NUMBERED}
        wrapped_reduce(_window)?{_NUMBERED} triton_softmax_\d+$
        (vllm|flashinfer|transformer_engine)::[\w:]*([nN]orm|ln_(fwd|bwd)) cuApply(Layer|RMS)Norm<
        cuCompute(GradInput|PartGradGammaBeta|GradGammaBeta)< cupy_(sum|prod|min|max|mean|arg\w+)$
    """,
    Family.ELEMENTWISE: rf"""
        triton_(poi|for)_ (loop|input)_(\w+_)?fusion{_NUMBERED}
        wrapped_(add|subtract|multiply|divide|convert|broadcast|transpose|slice|copy){_NUMBERED}
        cupy_\w+__\w+ elementwise_kernel_with_index< multi_tensor_apply_kernel<Tensor
        \w+_GPU_DT_[A-Z\d]+_DT_[A-Z\d]+_kernel$
        vllm::(act_and_mul|rotary_embedding|reshape_and_cache)
    """,
    Family.LIBRARY: r"""
        fusion(_\d+)+$ (cupy|cupyx)_ (vllm|flashinfer|transformer_engine|tensorflow|tensorrt_llm)::
    """,
}

# Words in the name of a kernel that is known to be a library's, put in lower case. Attention and
# convolutions are made of matrix products and are named so, which is why they come first.
_WORDS = {
    Family.COMMUNICATION: "^nccl",
    Family.ATTENTION: "sdpa fmha flash attention attn",
    Family.CONVOLUTION: r"""
        conv(?!er) fprop dgrad wgrad winograd scudnn h\d+cudnn implicit_?gemm im2col col2im
        ^fft[12]d_
    """,
    Family.MATMUL: "gemm gemv nvjet matmul splitkreduce xmma",
    Family.REDUCTION: r"""
        reduc (?<!re)norm(?!al(?!iz)) softmax gammabeta moments (?<![a-z])bn_ pool nll_loss
        computeinternalgradients compute(backward)?fusedparams ^(nrm2|dot|asum|iamax)_kernel
    """,
    Family.ELEMENTWISE: r"""
        elementwise pointwise multi_tensor_apply copy dropout fill transform transpose for_each
        parallel_for nchwtonhwc nhwctonchw addpadding convert eigenmetakernel ^(axpy|scal)_kernel
    """,
}


@cache
def _either(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns.split()))


@lru_cache(maxsize=8192)
def family_of_name(name: str, has_user_code: bool) -> Family:
    """The family of a kernel's name.

    `has_user_code` comes from the rules of origin. Those know fewer libraries than `_SIGNATURES`
    does, so the signatures are tried first.
    """
    for family, signatures in _SIGNATURES.items():
        if _either(signatures).match(name):
            return family
    if has_user_code:
        return Family.USER
    # Template arguments decide only if the name before them says nothing, as in CUTLASS.
    for text in (name.partition("<")[0], name):
        for family, words in _WORDS.items():
            if _either(words).search(text.lower()):
                return family
    return Family.LIBRARY


def family_of(result: Result) -> Family:
    if result.optix:
        return Family.USER if result.has_user_code else Family.LIBRARY
    if result.kind is not Kind.KERNEL:
        return Family.MIXED
    return family_of_name(result.name, result.has_user_code)
