"""How to get line information, for the tool chain that built a kernel."""

import re

from ncutui.model.report import Result

# Each tool chain leaves its mark on the kernel's full name or on the program that launched it.
_RECIPES = (
    (r"\[abi:v\d|\bcudapy::|^__main__::", "Declare the kernel with `@cuda.jit(lineinfo=True)`."),
    (r"_cuda_kernel_(forward|backward)\b", "Set `warp.config.lineinfo = True` before Warp builds."),
    (r"^kernel_cutlass_", "Set CUTE_DSL_LINEINFO=1 for the CuTe DSL."),
    (r"^triton_", "Leave TRITON_DISABLE_LINE_INFO unset, and clear Triton's cache."),
    (r"^julia_|\bCuDeviceArray\b|\| julia", "Start Julia with `-g1` or higher."),
    (r"_\d+_gpu(__red)?\b|^nvkernel_", "Build with `-gpu=lineinfo` (nvfortran, nvc++)."),
    (
        r"\| i?python",
        "Pass `-lineinfo` to the compiler: in `options` (CuPy, NVRTC) or `extra_cuda_cflags` "
        "(PyTorch). For Triton, leave TRITON_DISABLE_LINE_INFO unset.",
    ),
)
_COMPILED = "Build with `-lineinfo` (nvcc), or `-gline-tables-only` (clang)."


def line_recipe(result: Result) -> str:
    marks = f"{result.full_name} | {result.process}"
    return next((recipe for pattern, recipe in _RECIPES if re.search(pattern, marks)), _COMPILED)
