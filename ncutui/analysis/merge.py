"""Several launches as one profile."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from ncutui.analysis.aggregation import sums
from ncutui.model.report import Profile, Result, Routine
from ncutui.model.source import SourceText
from ncutui.model.stalls import stall_columns

_IDENTITY = ["address", "function", "file", "line"]
_DESCRIPTION = ["function_origin", "origin", "library_file", "calls"]
_ROWS_BETWEEN_SUMS = 200_000


def _summed(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    frame = pl.concat(frames, how="diagonal")
    return frame.group_by(_IDENTITY).agg(pl.col(_DESCRIPTION).first(), *sums(frame.columns))


def merged(results: Sequence[Result], profiles: Iterable[Profile]) -> Profile:
    """Samples are counted at the finest of the intervals: one at twice that counts as two.

    `profiles` are those of `results`, and are not all held at once.
    """
    finest = min(filter(None, (result.interval_cycles for result in results)), default=None)
    frames: list[pl.DataFrame] = []
    routines: dict[tuple[str, int], Routine] = {}
    parts: list[Profile] = []
    owners: dict[str, Profile] = {}
    for profile in profiles:
        if len(results) == 1:
            return profile
        frame = profile.frame
        weight = (
            round(profile.interval_cycles / finest) if finest and profile.interval_cycles else 1
        )
        sampled = pl.col("samples", "not_issued", *stall_columns(frame.columns))
        frames.append(frame.with_columns(sampled * weight))
        if sum(map(len, frames[1:])) > _ROWS_BETWEEN_SUMS:
            frames = [_summed(frames)]
        for routine in profile.routines:
            routines.setdefault((routine.function, routine.start), routine)
        parts.append(replace(profile, frame=frame.clear()))
        for file in frame["file"].drop_nulls().unique():
            owners.setdefault(file, parts[-1])

    def source(file: str) -> SourceText:
        return owners.get(file, parts[0]).source(file)

    return Profile(
        results=tuple(results),
        frame=_summed(frames).sort("address", "function"),
        routines=tuple(routines.values()),
        source=source,
        interval_cycles=finest,
        files=frozenset().union(*(part.files for part in parts)),
        reason_descriptions={k: v for part in parts for k, v in part.reason_descriptions.items()},
        has_code=any(part.has_code for part in parts),
        debug_build=any(part.debug_build for part in parts),
        problems=tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
    )
