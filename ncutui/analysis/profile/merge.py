"""Merging several results into one profile.

Code is matched by function and offset, so a kernel is one set of rows wherever each process loaded
it. Two builds of one function differ in their fingerprints, and keep separate rows. A routine keeps
the addresses that it first had, unless other code is already there.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, islice

import polars as pl

from ncutui.analysis.profile.aggregation import sum_or_blank
from ncutui.model.addresses import AddressMap, Move
from ncutui.model.formats import is_trace
from ncutui.model.instructions import DESCRIPTION, KERNELS, SAMPLE_TOTALS, count_columns
from ncutui.model.report import Marker, Profile, Result, Routine
from ncutui.model.source import SourceText
from ncutui.model.stalls import stall_columns

# Rows outside any routine are never moved, so they can share an address with a routine's row. The
# function tells the two apart.
_KEY = ["address", "function"]
_ROWS_BETWEEN_SUMS = 100_000
# Code whose place is taken moves up by multiples of this, which keeps its address's last digits.
_SHIFT_BYTES = 1 << 32


class _Layout:
    """Where each distinct routine lies in the merged profile."""

    def __init__(self) -> None:
        self.routines: dict[tuple[str, str], Routine] = {}
        self._taken: list[tuple[int, int]] = []

    def add(self, routines: Sequence[Routine]) -> list[Move]:
        """Place one profile's routines, and say where each has gone."""
        new = [routine for routine in routines if _identity(routine) not in self.routines]
        # New routines move together, so that they keep their order.
        shift = 0
        while any(self._is_taken(each.start + shift, each.end + shift) for each in new):
            shift += _SHIFT_BYTES
        moves = []
        for routine in routines:
            known = self.routines.get(_identity(routine))
            start = known.start if known else routine.start + shift
            moves.append(Move(routine.start, routine.end, start))
        moved = AddressMap(moves) if any(move.start != move.to for move in moves) else None
        for routine, move in zip(routines, moves, strict=True):
            known = self.routines.get(_identity(routine))
            end = move.to + routine.end - routine.start
            # A routine's end can be known only from its samples, and then a later result can show
            # that it is longer.
            if known is None or end > known.end:
                insort(self._taken, (move.to, end))
                self.routines[_identity(routine)] = replace(
                    routine, start=move.to, end=end, loaded_at=routine.start, moves=moved
                )
        return moves

    def _is_taken(self, start: int, end: int) -> bool:
        before = bisect_left(self._taken, (end,))
        return before > 0 and self._taken[before - 1][1] > start


def _identity(routine: Routine) -> tuple[str, str]:
    return routine.function, routine.fingerprint


def _moved(frame: pl.DataFrame, moves: Sequence[Move]) -> pl.DataFrame:
    if all(move.start == move.to for move in moves):
        return frame
    table = pl.DataFrame(sorted(moves), dict.fromkeys(Move._fields, pl.UInt64), orient="row")
    address = pl.col("address")
    moved = pl.when(address < pl.col("end")).then(address - pl.col("start") + pl.col("to"))
    return (
        frame.join_asof(table, left_on="address", right_on="start")
        .with_columns(address=moved.otherwise(address))
        .drop(Move._fields)
    )


def _weighted(profile: Profile, finest: int | None) -> pl.DataFrame:
    """The profile's frame in samples of the finest interval: one at twice that counts as two."""
    interval = profile.interval_cycles
    if not finest or not interval or interval == finest:
        return profile.frame
    sampled = pl.col(*SAMPLE_TOTALS, *stall_columns(profile.frame.columns))
    return profile.frame.with_columns(sampled * round(interval / finest))


def _summed(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    frame = pl.concat(frames, how="diagonal")
    stalls = stall_columns(frame.columns)
    return frame.group_by(_KEY).agg(
        *(pl.col(name).first() for name in DESCRIPTION if name not in _KEY),
        *(
            pl.col(name).sum() if name in stalls else sum_or_blank(pl.col(name))
            for name in count_columns(frame.columns)
        ),
        pl.col("kernels").explode().unique(),
    )


def _new_markers(
    profile: Profile, moves: Sequence[Move], marked: dict[Marker, list[Marker]]
) -> dict[Marker, list[Marker]]:
    """Group a profile's markers by rule and place, except where an earlier result has one.

    Those would repeat the same note with other figures.
    """
    addresses = AddressMap(moves)
    new: dict[Marker, list[Marker]] = {}
    for marker in profile.markers:
        if marker.address is not None:
            marker = replace(marker, address=addresses.moved(marker.address))
        if (place := replace(marker, text="")) not in marked:
            new.setdefault(place, []).append(marker)
    return new


def worth_reading(results: Sequence[Result]) -> list[Result]:
    """Leaves out all but one launch of each trace, since none of them has an instruction."""
    return [
        result
        for report, own in groupby(results, lambda result: result.report)
        for result in islice(own, 1 if is_trace(report.path) else None)
    ]


def merged(results: Sequence[Result], profiles: Iterable[Profile]) -> Profile:
    """Merge profiles into one that also has `kernels`, with samples at the finest interval.

    `profiles` are those of the results that are `worth_reading`, and are not all held at once. That
    of a single result stays as it is.
    """
    if len(results) == 1:
        return next(iter(profiles))
    finest = min(filter(None, (result.interval_cycles for result in results)), default=None)
    layout = _Layout()
    kernels: dict[str, int] = {}  # Names can be long, so rows hold their numbers until the end.
    frames: list[pl.DataFrame] = []
    markers: dict[Marker, list[Marker]] = {}
    parts: list[Profile] = []
    owners: dict[str, Profile] = {}
    for profile in profiles:
        moves = layout.add(profile.routines)
        kernel = kernels.setdefault(profile.results[0].name, len(kernels))
        frame = _moved(_weighted(profile, finest), moves)
        frames.append(frame.with_columns(kernels=pl.lit([kernel], pl.List(pl.UInt32))))
        if sum(map(len, frames[1:])) > _ROWS_BETWEEN_SUMS:
            frames = [_summed(frames)]
        markers |= _new_markers(profile, moves, markers)
        parts.append(replace(profile, frame=pl.DataFrame(), routines=(), markers=()))
        for file in frame["file"].drop_nulls().unique():
            owners.setdefault(file, parts[-1])
        # From here on, a module's embedded source is kept in memory only through `owners`.
        parts[-1] = replace(parts[-1], source=parts[0].source)

    def source(file: str) -> SourceText:
        return owners.get(file, parts[0]).source(file)

    names = pl.element().replace_strict(range(len(kernels)), list(kernels), return_dtype=pl.String)
    named = pl.col("kernels").list.eval(names).list.sort().cast(KERNELS["kernels"])
    return Profile(
        results=tuple(results),
        frame=_summed(frames).sort(_KEY).with_columns(named),
        routines=tuple(sorted(layout.routines.values(), key=lambda routine: routine.start)),
        source=source,
        interval_cycles=finest,
        files=frozenset().union(*(part.files for part in parts)),
        reason_descriptions={k: v for part in parts for k, v in part.reason_descriptions.items()},
        markers=tuple(marker for same_place in markers.values() for marker in same_place),
        has_code=any(part.has_code for part in parts),
        debug_build=any(part.debug_build for part in parts),
        problems=tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
        origin_rules=parts[0].origin_rules,
    )
