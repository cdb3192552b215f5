"""A library's matrix product that gets a slow kernel, because of how it is called."""

from ncutui.analysis.findings import product_times
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.remedies.remedy import Edit
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.architectures import WARP_SIZE, compute_capability, has_tensor_cores
from ncutui.analysis.launches.products import Precision, Product

MISALIGNED_TITLE = "A size spoils the alignment"
FP32_TITLE = "Products in FP32"
# Rows of a multiple of this fill whole cache lines, and are as fast as any.
_PADDED_TO = 64
_STORES = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"


def why_misaligned(product: Product) -> str:
    is_odd = product.alignment == 1 and product.precision is Precision.HALF
    size = "is odd" if is_odd else f"is no multiple of {product.full_alignment}"
    return f"a size of their matrices {size} (`align{product.alignment}`)"


def padding(size: int | None) -> dict[str, str]:
    """Gives the figures for `calls.PAD`."""
    if size is None:
        return {"size": "that size", "padded": f"a multiple of {_PADDED_TO}"}
    return {"size": f"that size, probably {size:,},", "padded": f"{size + -size % _PADDED_TO:,}"}


def _result_size(kernel: Kernel, product: Product) -> str:
    """Tells the sides of the result, which the stores give to within a warp's width."""
    stores = kernel.readings.number(_STORES) or 0
    elements = stores * WARP_SIZE * (product.alignment or 1)
    sides = [
        (rows[-1], columns)
        for rows, possible in product.shapes(kernel.grid)
        if (columns := round(elements / rows[-1])) in possible
    ]
    if len(sides) != 1 or kernel.grid[2:] != (1,):
        return ""
    height, width = (f"{float(f'{side:.3g}'):,.0f}" for side in sides[0])
    return f" Its result is about {height} by {width}."


def _left(kernel: Kernel) -> tuple[tuple[int, ...], float, product_times.Capability]:
    return kernel.grid, kernel.shape.duration_ns or 0, compute_capability(kernel.readings)


def _misaligned(kernel: Kernel) -> Diagnosis | None:
    if not ((product := kernel.library_product) and product.is_misaligned):
        return None
    left = product_times.left_when_padded(product, *_left(kernel), kernel.floor)
    edit = Edit(calls.PAD_DIMENSION, kernel.advise(calls.PAD, **padding(None)), 100 - 100 * left)
    evidence = f"The library falls back on slow kernels where {why_misaligned(product)}."
    return Diagnosis(MISALIGNED_TITLE, evidence + _result_size(kernel, product), edit, evident=True)


def _in_fp32(kernel: Kernel) -> Diagnosis | None:
    product = kernel.library_product
    if not (product and product.precision is Precision.FP32 and has_tensor_cores(kernel.readings)):
        return None
    left = product_times.left_in_tf32(product, *_left(kernel), kernel.floor)
    edit = Edit(calls.ALLOW_TF32, kernel.advise(calls.IN_TF32), 100 - 100 * left)
    evidence = "It multiplies in FP32, while the tensor cores idle."
    return Diagnosis(FP32_TITLE, evidence, edit, evident=True)


MISALIGNED = FindingRule(
    kind="misaligned_product",
    find=_misaligned,
    applies=Applies.ANY_LAUNCH,
    looks_for="A library multiplies with narrow loads, since the rows of a matrix are not aligned "
    "to 16 bytes.",
    chart="roofline",
    explains=Symptom.OF_A_CALL,
)
IN_FP32 = FindingRule(
    kind="fp32_product",
    find=_in_fp32,
    applies=Applies.ORDINARY_LAUNCHES,
    looks_for="A library multiplies in FP32 on a GPU that has TF32.",
    chart="roofline",
    explains=Symptom.OF_A_CALL,
)
