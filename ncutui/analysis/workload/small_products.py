"""Loops of products that are each too small to fill the GPU."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.workload.operators import Operation, operator_of
from ncutui.analysis.workload.stretch import Change, Stretch
from ncutui.model.libraries import Family
from ncutui.model.report import Result
from ncutui.model.survey import time_of

# A product is small if it takes at most this long, or has at most so many blocks.
_SHORT_NS, _FEW_BLOCKS = 25_000, 32
# About so many blocks fill a large GPU.
_FULL_GRID = 128
# This much of a product's time fills and drains its pipeline, and a batch pays it once.
_FIXED_NS = 4000
# The least share of its time that a launch adds to a batch.
_LEAST_LEFT = 0.08
_LONGEST_TURN = 24
# A loop needs so many turns, or fewer if their results are seen to be joined.
_LEAST_TURNS, _LEAST_JOINED_TURNS = 8, 4
_JOINS = "CatArray"
# A turn with these is a step of a recurrence or a layer of a model, which needs the one before.
_IN_A_CHAIN = re.compile(r"tanh|sigmoid|lstm|gru|rnn|norm|rsqrt|CatArray", re.IGNORECASE)
# cuDNN runs the products of a recurrence apart from its cells, which are in other streams.
_IN_CUDNN_RNN = re.compile(r"elemWiseRNNcell|_elementWise_[fb]p")


class _Loop(NamedTuple):
    launches: Sequence[Result]
    turn: int  # how many launches it has
    is_joined: bool

    @property
    def turns(self) -> int:
        return len(self.launches) // self.turn


def _is_small(stretch: Stretch, launch: Result) -> bool:
    is_small = time_of(launch) <= _SHORT_NS or math.prod(launch.grid) <= _FEW_BLOCKS
    return stretch.families[launch.id] is Family.MATMUL and is_small


def _loops(stretch: Stretch, run: Sequence[Result]) -> Iterator[_Loop]:
    """Yields the series in which a few launches repeat, those with the shortest turn first."""
    numbers: dict[object, int] = {}
    jobs = [numbers.setdefault((it.name, it.grid), len(numbers)) for it in run]
    for turn in range(1, min(_LONGEST_TURN, len(run) // _LEAST_JOINED_TURNS) + 1):
        start = 0
        for repeats, same in groupby(
            [a == b >= 0 for a, b in zip(jobs, jobs[turn:], strict=False)]
        ):
            stop = start + len(list(same))
            launches = run[start : stop + turn] if repeats else ()
            if len(launches) >= _LEAST_JOINED_TURNS * turn and -1 not in jobs[start : stop + turn]:
                is_joined = any(_JOINS in it.name for it in stretch.after(launches[-1], 1))
                if is_joined or len(launches) >= _LEAST_TURNS * turn:
                    jobs[start : stop + turn] = [-1] * len(launches)
                    if any(_is_small(stretch, it) for it in launches[:turn]):
                        yield _Loop(launches, turn, is_joined)
            start = stop


def _can_be_in_a_batch(stretch: Stretch, launch: Result) -> bool:
    if stretch.families[launch.id] is Family.MATMUL:
        return _is_small(stretch, launch)
    is_operator = stretch.families[launch.id] in (Family.ELEMENTWISE, Family.REDUCTION)
    return is_operator and not _IN_A_CHAIN.search(launch.name)


def _only_multiplies(stretch: Stretch, loop: _Loop) -> bool:
    """Whether nothing stands between its products, as an activation does between layers."""
    return all(
        stretch.families[it.id] is Family.MATMUL
        or operator_of(it).operation in (Operation.COPIES, Operation.CASTS)
        for it in loop.launches[: loop.turn]
    )


def _in_a_batch_ns(stretch: Stretch, launch: Result) -> float:
    time, is_product = time_of(launch), stretch.families[launch.id] is Family.MATMUL
    work = time - (_FIXED_NS if is_product else stretch.start_ns)
    return max(_LEAST_LEFT * time, work * min(1, math.prod(launch.grid) / _FULL_GRID))


def small_products(stretch: Stretch) -> Change | None:
    """Finds the loops whose turns seem to be independent, and those of their backward pass."""
    if any(_IN_CUDNN_RNN.search(name) for name in {it.name for it in stretch.launches}):
        return None
    names: dict[tuple[str, bool], bool] = {}

    def belongs(launch: Result) -> bool:
        key = launch.name, _is_small(stretch, launch)
        if key not in names:
            names[key] = _can_be_in_a_batch(stretch, launch)
        return names[key]

    runs = (run for run in stretch.runs(belongs) if any(_is_small(stretch, it) for it in run))
    loops = [loop for run in runs for loop in _loops(stretch, run)]
    sure = {it.turns for it in loops if it.is_joined}
    times: dict[int, float] = {}
    dropped: set[int] = set()
    for loop in loops:
        if _only_multiplies(stretch, loop) or {loop.turns, loop.turns + 1} & sure:
            times |= {it.id: _in_a_batch_ns(stretch, it) for it in loop.launches}
            times |= {it.id: time_of(it) for it in loop.launches[: loop.turn]}
            dropped.update(it.id for it in loop.launches[loop.turn :])
    if not times:
        return None
    return Change(
        "small_products",
        "A loop of small products",
        [stretch[it] for it in sorted(times)],
        "the same products over and over, each too small to fill the GPU",
        calls.BATCH_PRODUCTS,
        stretch.advise(calls.AS_ONE_PRODUCT),
        times,
        frozenset(dropped),
    )
