"""What a compiler would make of a framework's operators, priced by the bytes that must still move.

A *pass* is the time in which memory reads or writes one tensor. Operators in a row on tensors of
one size become one kernel. It needs two passes, and more for each operator that brings a tensor of
its own, or must see all of one before the next can go on.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.hardware.loads import PEAK_PCT
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.tensors import CONVERTED_TILE, tensors_of
from ncutui.analysis.launches.times import grouped
from ncutui.analysis.workload import advice, layouts
from ncutui.analysis.workload.advice import Framework
from ncutui.analysis.workload.operators import Operation, operator_of
from ncutui.analysis.workload.products import is_misaligned, is_misaligned_batch, padded_ns
from ncutui.analysis.workload.stretch import Change, Stretch, total_ns
from ncutui.model import metrics
from ncutui.model.libraries import INDUCTOR, Family, any_of, library_of_name
from ncutui.model.report import Result
from ncutui.model.survey import time_of


class _Needs(NamedTuple):
    alone: float  # the passes that the operator needs by itself
    fused: float  # and those that it adds to a kernel of others


# The operators whose grid does not tell their size, by words in their names. The first that
# matches decides.
_NEEDS = {
    "batch_norm_transform bn_fw_inf": _Needs(2, 0),
    "collect_statistics RowwiseMoments": _Needs(1, 1),
    "bn_fw_tr batchnorm_fwtr": _Needs(2, 1),
    "backward_elemt": _Needs(3, 1),
    "backward_reduce ComputeInternalGradients": _Needs(2, 2),
    "batch_norm_backward bn_bw batchnorm_bwtr": _Needs(3, 3),
    "GammaBeta": _Needs(2, 1),
    "(layer_norm|[sS]oft[mM]ax).*(grad|[bB]ackward)": _Needs(3, 1.5),
    "layer_norm [sS]oft[mM]ax": _Needs(2, 0.5),
    "pool.*backward": _Needs(1, 12),
    "pool": _Needs(1, 1),
    "dropout CatArray": _Needs(2, 0.5),
}
_SUM, _ELEMENTWISE = _Needs(1, 1), _Needs(3, 0.5)
# The passes that a second operand adds. It is often at hand, and a strided one is mostly broadcast.
_OPERAND, _STRIDED_OPERAND = 0.75, 0.25
# Generated kernels take about this many times as long as their passes.
_SLACK = 1.15
# In training they also write what the backward pass needs, and read it again.
_SLACK_IN_TRAINING = 1.55
_BACKWARD = re.compile(r"[bB]ackward|[dw]grad|bn_bw|_bwtr|multi_tensor_apply")
# An operator on a tensor this many times smaller, such as a norm's means, joins its neighbours.
_TRIFLE = 64
# If a smaller share of a run's launches compute anything, the run is setting up unrelated tensors,
# which do not fuse.
_LEAST_COMPUTING = 0.25
# Inductor pads misaligned products too, though not all and with a copy, and so gains this share.
_GAIN_OF_ITS_PADDING = 0.6
# What it gains beyond fusing is told if it is this share of what fusing gains, and counts only if
# fusing saves this percentage of the time.
_WORTH_A_WORD, _LEAST_FUSED_PCT = 0.25, 2
# In training it leaves images planar if no convolution has more channels than this.
_FEW_CHANNELS = 64
# Its launches cost the host more than those of PyTorch's operators do.
_HOST_WHEN_COMPILED = 1.15
# An optimiser makes at least so many passes over its lists. Clipping or averaging makes fewer.
_LEAST_OPTIMISER_PASSES = 3
# Fused, it takes as long as two of them, but no less than this share of all.
_FUSED_PASSES, _LEAST_OPTIMISER_LEFT = 2, 0.4
# Fusing it takes only `fused=True`, so a smaller saving is worth telling.
_LEAST_OPTIMISER_SAVING_PCT = 2


class _Member(NamedTuple):
    launch: Result
    elements: int  # or 0 if they are unknown
    pass_ns: float
    added_passes: float
    least_ns: float = 0  # for its arithmetic


@lru_cache(maxsize=8192)
def _needs(name: str, family: Family) -> _Needs:
    named = (needs for words, needs in _NEEDS.items() if any_of(words).search(name))
    return next(named, _SUM if family is Family.REDUCTION else _ELEMENTWISE)


def _member(stretch: Stretch, launch: Result) -> _Member:
    time = max(0, time_of(launch) - stretch.start_ns)
    if tensors := tensors_of(launch):
        each = (
            _STRIDED_OPERAND
            if operator_of(launch).is_generic and "unrolled" not in launch.name
            else _OPERAND
        )
        pass_ns = min(tensors.bytes / stretch.bytes_per_ns, time / tensors.number)
        # A plain operator already runs as fast as memory or its own arithmetic lets it.
        least_ns = time * tensors.is_plain * 2 / max(2, tensors.element_bytes)
        return _Member(
            launch, tensors.elements, pass_ns, each * max(0, tensors.number - 2), least_ns
        )
    needs = _needs(launch.name, stretch.families[launch.id])
    if tensors := stretch.tensors_near(launch, needs.alone):
        return _Member(launch, tensors.elements, tensors.bytes / stretch.bytes_per_ns, needs.fused)
    return _Member(launch, 0, time / max(2, needs.alone), min(needs.fused, needs.alone / 2))


def _kernels(members: Sequence[_Member]) -> Iterator[list[_Member]]:
    """Yields the operators of a run that become one kernel. Grids round their sizes up."""
    largest = max(it.pass_ns for it in members)
    by_size: dict[int, list[_Member]] = defaultdict(list)
    main = max(members, key=lambda it: it.pass_ns).elements
    for it in members:
        is_cast = operator_of(it.launch).operation is Operation.CASTS
        is_trifle = it.pass_ns * _TRIFLE <= largest and not is_cast
        alike = (size for size in by_size if abs(size - it.elements) <= size / _TRIFLE)
        by_size[main if is_trifle or not it.elements else next(alike, it.elements)].append(it)
    yield from by_size.values()


def _kernel_ns(stretch: Stretch, members: Sequence[_Member], slack: float) -> float:
    largest = max(it.elements for it in members)
    sized = [it.pass_ns for it in members if it.elements * 2 > largest]
    # Its input and its result are in the narrowest type that occurs.
    pass_ns = min(sized) if sized else max(it.pass_ns for it in members)
    moving_ns = slack * (2 * pass_ns + sum(it.added_passes * it.pass_ns for it in members))
    fused_ns = stretch.start_ns + max(moving_ns, *(it.least_ns for it in members))
    return min(fused_ns, total_ns([it.launch for it in members]))


def _is_fusible(launch: Result) -> bool:
    """Fusing saves traffic and indexing, so it does nothing where arithmetic fills the SMs."""
    operator = operator_of(launch)
    if operator.operation in (Operation.OTHER, Operation.UPDATES_LIST, Operation.CHANGES_LAYOUT):
        return False
    if operator.framework is None:
        return any_of("bn_[fb]w batchnorm_").search(launch.name) is not None
    return operator.is_generic or (Readings(launch.metrics).number(metrics.COMPUTE) or 0) < PEAK_PCT


def _is_work(run: Sequence[Result]) -> bool:
    operations = [operator_of(launch).operation for launch in run]
    working = len(run) - operations.count(Operation.FILLS)
    return working >= _LEAST_COMPUTING * len(run)


def _has_odd_rows(stretch: Stretch, run: Sequence[Result]) -> bool:
    """Whether a run takes the scores of a sequence whose length spoils the alignment.

    Generated kernels cannot load such rows in vectors, and need a further pass to pad them.
    """
    has_softmax = any("softmax" in launch.name.lower() for launch in run)
    around = [*stretch.before(run[0], 1), *stretch.after(run[-1], 1)]
    return has_softmax and sum(map(is_misaligned_batch, around)) == 2


def _changes_layout(stretch: Stretch) -> bool:
    """Whether Inductor would make the data channels-last, as it does only for images.

    In training it does not if all convolutions are narrow, or if one halves its channels.
    """
    if layouts.has_no_images(stretch):
        return False
    if not _is_training(stretch):
        return True
    channels = {
        (CONVERTED_TILE * it.grid[1], it.grid[2])
        for it in layouts.converted_weights(stretch)
        if it.grid[1] > 1 and any("fprop" in after.name for after in stretch.after(it, 1))
    }
    is_wide = any(max(pair) > _FEW_CHANNELS for pair in channels)
    return not channels or (is_wide and all(ins < 2 * outs for ins, outs in channels))


def _is_training(stretch: Stretch) -> bool:
    return any(_BACKWARD.search(name) for name in {launch.name for launch in stretch.launches})


def _beyond_fusing(stretch: Stretch) -> dict[int, float]:
    """Gives the new times of the library's kernels for which Inductor pads or reorders the data."""
    planar = {launch.id for launch in layouts.planar_products(stretch)}
    times = {
        it.id: time_of(it) - _GAIN_OF_ITS_PADDING * (time_of(it) - padded_ns(stretch, it))
        for it in stretch.launches
        if is_misaligned(it) and it.id not in planar
    }
    if _changes_layout(stretch):
        times |= layouts.convolutions_in_channels_last(stretch)
    return times


def fusion(stretch: Stretch) -> Change | None:
    slack = _SLACK_IN_TRAINING if _is_training(stretch) else _SLACK
    runs = [
        run
        for run in stretch.runs(_is_fusible)
        if _is_work(run) and not _has_odd_rows(stretch, run)
    ]
    times: dict[int, float] = {}
    dropped: set[int] = set()
    for members in (it for run in runs for it in _kernels([_member(stretch, it) for it in run])):
        launches = sorted((it.launch for it in members), key=time_of)
        old_ns, new_ns = total_ns(launches), _kernel_ns(stretch, members, slack)
        if new_ns < old_ns:
            times |= {it.id: time_of(it) * new_ns / old_ns for it in launches}
            # What needs all of a tensor first stays a launch of its own.
            stay = 1 + sum(it.added_passes >= 1 for it in members)
            dropped.update(it.id for it in launches[:-stay])
    fusible = [stretch[id_] for id_ in sorted(times)]
    by_framework = grouped(fusible, lambda launch: operator_of(launch).framework)
    by_framework.pop(None, None)
    if not (
        framework := max(by_framework, key=lambda it: total_ns(by_framework[it]), default=None)
    ):
        return None
    if 100 * stretch.saved_ns(times) < _LEAST_FUSED_PCT * stretch.whole_ns:
        return None
    cure = advice.FUSE[framework]
    cause = "operators that would move fewer bytes if fused, or move them faster"
    if framework is Framework.PYTORCH:
        if any(library_of_name(launch.name) == INDUCTOR for launch in stretch.launches):
            cure = advice.FUSE_THE_REST
        else:
            others = _beyond_fusing(stretch)
            if stretch.saved_ns(others) > _WORTH_A_WORD * stretch.saved_ns(times):
                most = stretch[max(others, key=lambda it: time_of(stretch[it]) - others[it])]
                also = "pads the products" if is_misaligned(most) else "reorders the images"
                cause += f". The compiler also {also}"
            times = others | times
    return Change(
        "fusion",
        "Small kernels that could be fused",
        fusible,
        cause,
        calls.COMPILE,
        cure,
        times,
        frozenset(dropped),
        _HOST_WHEN_COMPILED,
        is_large=True,
    )


def _updates_list(launch: Result) -> bool:
    operator = operator_of(launch)
    return operator.operation is Operation.UPDATES_LIST and operator.framework is Framework.PYTORCH


def optimiser(stretch: Stretch) -> Change | None:
    times: dict[int, float] = {}
    dropped: set[int] = set()
    for run in stretch.runs(_updates_list):
        # A long list is split over several launches of one kernel, which are one pass.
        passes = 1 + sum(one.name != other.name for one, other in pairwise(run))
        if passes >= _LEAST_OPTIMISER_PASSES:
            left = max(_LEAST_OPTIMISER_LEFT, _FUSED_PASSES / passes)
            times |= {launch.id: left * time_of(launch) for launch in run}
            dropped.update(launch.id for launch in run[_FUSED_PASSES * len(run) // passes :])
    if not times:
        return None
    return Change(
        "unfused_optimiser",
        "An optimiser in many passes",
        [stretch[it] for it in times],
        "one pass after another over a list of tensors",
        calls.FUSE_OPTIMISER,
        advice.FUSE_THE_OPTIMISER,
        times,
        frozenset(dropped),
        least_pct=_LEAST_OPTIMISER_SAVING_PCT,
    )
