"""Attention whose parts run apart, so that its scores go through memory several times."""

import re
from itertools import takewhile
from typing import NamedTuple

from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.launches.products import Precision, precision_of
from ncutui.analysis.workload.layouts import is_strided_copy
from ncutui.analysis.workload.products import is_misaligned, padded_ns
from ncutui.analysis.workload.stretch import Change, Stretch
from ncutui.model.libraries import Family
from ncutui.model.report import Result
from ncutui.model.survey import time_of

_SOFTMAX = re.compile("softmax", re.IGNORECASE)
# The first flag of `softmax_warp_forward` and its backward asks for logarithms, as a loss does.
_LOGARITHMS = re.compile(r"LogSoftMax|log_softmax|softmax_warp_\w+<[^()]*\d, true")
_BACKWARD = re.compile("backward", re.IGNORECASE)
# So many operators can scale, mask, cast or drop the scores on each side of the softmax.
_MOST_OPERATORS = 10
# Its two products do the same arithmetic, so their times are within this factor.
_ALIKE = 5
# The fused kernel's time, as a multiple of that of the products. In 16 bits those mostly wait for
# the scores. In 32 bits it is slower than they are, and TF32 does not speed it up.
_FUSED = {Precision.HALF: 0.9, Precision.FP32: 1.6, Precision.TF32: 3}


class _Parts(NamedTuple):
    products: list[Result]
    operators: list[Result]


def _is_softmax(stretch: Stretch, launch: Result) -> bool:
    is_reduction = stretch.families[launch.id] is Family.REDUCTION
    return (
        is_reduction and bool(_SOFTMAX.search(launch.name)) and not _LOGARITHMS.search(launch.name)
    )


def _side(stretch: Stretch, launches: list[Result], count: int) -> _Parts | None:
    """Reads away from the softmax: operators, then `count` products, then their inputs' copies."""

    def leading(launches: list[Result], family: Family) -> list[Result]:
        return list(takewhile(lambda it: stretch.families[it.id] is family, launches))

    operators = leading(launches, Family.ELEMENTWISE)
    products = leading(launches[len(operators) :], Family.MATMUL)[:count]
    if not products or len(operators) > _MOST_OPERATORS:
        return None
    rest = launches[len(operators) + len(products) :]
    return _Parts(products, [*operators, *takewhile(is_strided_copy, rest)])


def _parts(stretch: Stretch, softmax: Result) -> _Parts | None:
    count, reach = 2 if _BACKWARD.search(softmax.name) else 1, _MOST_OPERATORS + 6
    before = _side(stretch, stretch.before(softmax, reach), count)
    after = _side(stretch, stretch.after(softmax, reach), count)
    if not (before and after):
        return None
    first, second = before.products[0], after.products[0]
    short, long = sorted(map(time_of, (first, second)))
    # A classifier ends its step with a softmax, and the next step begins with a product.
    ends_a_step = any(id_ in stretch.step_starts for id_ in range(softmax.id + 1, second.id + 1))
    if long > _ALIKE * short or ends_a_step or precision_of(first) not in _FUSED:
        return None
    return _Parts(
        [*before.products, *after.products], [*before.operators, softmax, *after.operators]
    )


def unfused_attention(stretch: Stretch) -> Change | None:
    times: dict[int, float] = {}
    kept = set()
    for softmax in (it for it in stretch.launches if _is_softmax(stretch, it)):
        if parts := _parts(stretch, softmax):
            factor = _FUSED[precision_of(parts.products[0])]
            for it in parts.products:
                times[it.id] = factor * (
                    padded_ns(stretch, it) if is_misaligned(it) else time_of(it)
                )
            times |= dict.fromkeys((it.id for it in parts.operators), 0)
            kept.add(parts.products[0].id)
    if not times:
        return None
    return Change(
        "unfused_attention",
        "Attention in separate kernels",
        [stretch[it] for it in sorted(times)],
        "products with a softmax between them, whose scores go through memory",
        calls.FUSED_ATTENTION,
        stretch.advise(calls.IN_ONE_KERNEL),
        times,
        frozenset(times.keys() - kept),
    )
