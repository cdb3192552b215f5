"""Matrix products that a library runs on slower kernels than it has."""

from collections import Counter
from collections.abc import Callable, Sequence

from ncutui.analysis.findings import product_times
from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.rules import slow_products
from ncutui.analysis.launches.products import Precision, layers_of, precision_of, product_of
from ncutui.analysis.launches.tensors import element_bytes, tensors_of
from ncutui.analysis.workload.stretch import Change, Stretch, total_ns
from ncutui.model.libraries import Family
from ncutui.model.report import Result
from ncutui.model.survey import time_of

# Sixteen bits halve a product's arithmetic and its bytes, and the casts take a part of that back.
_PRODUCT_IN_16_BITS, _MISALIGNED_IN_16_BITS, _OPERATOR_IN_16_BITS = 0.5, 0.85, 0.55
# In 16 bits, attention gets the kernels that keep the tensor cores busy.
_ATTENTION_IN_16_BITS = 0.12
# Autocast adds casts, and work in each call.
_HOST_UNDER_AUTOCAST = 1.3
# Sixteen bits change results more than TF32 does, and so must save this share of the time more.
_LEAD_OVER_TF32 = 0.1
# A program with this share of its products' time in 16 bits has chosen where it wants more.
_MIXED_ALREADY = 0.1
# A library seldom splits a single product into more parts than this.
_MOST_SPLITS = 8
# Autocast runs the kernels with these words in FP32.
_STAY_IN_FP32 = ("softmax", "layer_norm", "moments")


def _left_ns(price: Callable[..., float], stretch: Stretch, launch: Result) -> float:
    time = time_of(launch)
    return time * price(product_of(launch), launch.grid, time, stretch.gpu, stretch.floor(launch))


def padded_ns(stretch: Stretch, launch: Result) -> float:
    return _left_ns(product_times.left_when_padded, stretch, launch)


def tf32_ns(stretch: Stretch, launch: Result) -> float:
    return _left_ns(product_times.left_in_tf32, stretch, launch)


def is_misaligned(launch: Result) -> bool:
    return (product := product_of(launch)) is not None and product.is_misaligned


def is_misaligned_batch(launch: Result) -> bool:
    return is_misaligned(launch) and layers_of(launch) > _MOST_SPLITS


def _odd_size(stretch: Stretch, launches: Sequence[Result]) -> int | None:
    """Finds the size that costs most, by the operators that take the products' results."""
    times: Counter[int] = Counter()
    for launch in launches:
        product = product_of(launch)
        for tensors in filter(None, map(tensors_of, stretch.after(launch, 1))):
            if product and tensors.in_a_block:
                size = product.odd_side(launch.grid, tensors.possible_elements)
                times[size or 0] += time_of(launch)
    return next((size for size, _ in times.most_common() if size), None)


def misaligned(stretch: Stretch, taken: frozenset[int]) -> Change | None:
    """Finds the products that are not among `taken`, which another edit aligns or removes."""
    launches = [it for it in stretch.launches if it.id not in taken and is_misaligned(it)]
    if not (launches and (product := product_of(max(launches, key=time_of)))):
        return None
    size = _odd_size(stretch, launches)
    return Change(
        slow_products.MISALIGNED.kind,
        slow_products.MISALIGNED_TITLE,
        launches,
        f"slow kernels for products, since {slow_products.why_misaligned(product)}",
        calls.PAD_DIMENSION,
        stretch.advise(calls.PAD, **slow_products.padding(size)),
        {launch.id: padded_ns(stretch, launch) for launch in launches},
    )


def _in_fp32(stretch: Stretch) -> list[Result]:
    return [
        launch
        for launch in stretch.launches
        if stretch.families[launch.id] is Family.MATMUL and precision_of(launch) is Precision.FP32
    ]


def tf32(stretch: Stretch) -> Change | None:
    if not (launches := _in_fp32(stretch)):
        return None
    return Change(
        slow_products.IN_FP32.kind,
        slow_products.FP32_TITLE,
        launches,
        "multiplying in FP32, while the tensor cores idle",
        calls.ALLOW_TF32,
        stretch.advise(calls.IN_TF32),
        {launch.id: tf32_ns(stretch, launch) for launch in launches},
    )


def _halved_ns(stretch: Stretch, launch: Result) -> float | None:
    """Prices a product, a convolution or attention in 16 bits, if it has 32."""
    time, precision = time_of(launch), precision_of(launch)
    if stretch.families[launch.id] is Family.ATTENTION:
        share = _ATTENTION_IN_16_BITS if "_f32_" in launch.name else None
    elif precision is Precision.FP32 and product_of(launch):
        share = _PRODUCT_IN_16_BITS * tf32_ns(stretch, launch) / (time or 1)
    elif precision is Precision.TF32:
        share = _MISALIGNED_IN_16_BITS if is_misaligned(launch) else _PRODUCT_IN_16_BITS
    else:
        return None
    return share and min(time, stretch.start_ns + share * time)


def sixteen_bits(stretch: Stretch) -> Change | None:
    """Prices autocast, under which an operator follows the type of the product before it."""
    if product_times.tf32_speedup(stretch.gpu) is None or stretch.dialect is not Dialect.PYTORCH:
        return None
    times: dict[int, float] = {}
    launches = []
    for stream in stretch.streams:
        is_halved = False
        for launch in stream:
            tensors = tensors_of(launch)
            if (new_ns := _halved_ns(stretch, launch)) is not None:
                times[launch.id], is_halved = new_ns, True
                launches.append(launch)
            elif stretch.families[launch.id] is Family.REDUCTION:
                is_halved = is_halved and not any(it in launch.name.lower() for it in _STAY_IN_FP32)
            elif is_halved and tensors and tensors.is_plain and element_bytes(launch.name) == 4:
                time = time_of(launch)
                times[launch.id] = min(time, stretch.start_ns + _OPERATOR_IN_16_BITS * time)
    narrow = [it for it in stretch.launches if precision_of(it) is Precision.HALF]
    if not launches or total_ns(narrow) > _MIXED_ALREADY * total_ns(launches):
        return None
    by_tf32 = sum(time_of(it) - tf32_ns(stretch, it) for it in _in_fp32(stretch))
    return Change(
        "wide_types",
        "Work in 32 bits",
        launches,
        "multiplying data of 32 bits",
        calls.USE_16_BITS,
        stretch.advise(calls.IN_16_BITS),
        times,
        host_factor=_HOST_UNDER_AUTOCAST,
        is_large=True,
        least_pct=100 * (_LEAD_OVER_TF32 + by_tf32 / stretch.whole_ns),
    )
