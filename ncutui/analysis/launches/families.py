"""The family of a launch, by the way in which libraries and compilers name their kernels.

A word such as `gemm` counts only in the name of a library's kernel: `my_gemm` is the user's.
"""

from functools import lru_cache

from ncutui.model.generated import generator_of_name
from ncutui.model.libraries import Family, any_of, known_name
from ncutui.model.report import Kind, Result

# A library has many kernels for each of these jobs, and picks one by the sizes and types.
_PICKED_BY_SIZE = (Family.MATMUL, Family.CONVOLUTION, Family.ATTENTION)

# Words in the name of a kernel that is known to be a library's, put in lower case. Attention and
# convolutions are made of matrix products and are named so, which is why they come first.
_WORDS_OF_FAMILIES = {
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
        rnncell
    """,
}


@lru_cache(maxsize=8192)
def _family_in_library(name: str) -> Family:
    if (row := known_name(name)) and row.family:
        return row.family
    # Template arguments decide only if the name before them says nothing, as in CUTLASS.
    for text in (name.partition("<")[0], name):
        for family, words in _WORDS_OF_FAMILIES.items():
            if any_of(words).search(text.lower()):
                return family
    return Family.LIBRARY


def family_of(result: Result) -> Family:
    if result.kind is not Kind.KERNEL and not result.optix:
        return Family.MIXED
    if result.has_user_code:
        return Family.USER
    return Family.LIBRARY if result.optix else _family_in_library(result.name)


def role_of(launch: Result) -> str | Family:
    """Gives what stays of a kernel when its step runs at another size, or is compiled again."""
    if (family := family_of(launch)) in _PICKED_BY_SIZE:
        return family
    return launch.name.rstrip("_0123456789") if generator_of_name(launch.name) else launch.name
