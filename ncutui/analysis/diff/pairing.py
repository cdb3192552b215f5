"""Which result of a baseline each result is compared with, and the table of those pairs."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import polars as pl

from ncutui.analysis.diff.samples import match_names, percent_change
from ncutui.analysis.launches import duration_of, grouped
from ncutui.model.report import Result


class Pair(NamedTuple):
    """At least one side is present."""

    before: Result | None
    after: Result | None

    @property
    def either(self) -> Result:
        result = self.after or self.before
        assert result
        return result


def pair_up(before: Sequence[Result], after: Sequence[Result]) -> list[Pair]:
    """By name, and among launches of one name the first with the first, and so on."""
    olds = grouped(before, lambda result: result.name)
    news = grouped(after, lambda result: result.name)
    partners = match_names(olds, news)
    pairs = [
        Pair(old, new)
        for name, launches in olds.items()
        for old, new in zip_longest(launches, news.pop(partners[name]) if name in partners else ())
    ]
    pairs += [Pair(None, new) for launches in news.values() for new in launches]
    return sorted(pairs, key=lambda pair: (pair.after is None, pair.either.id))


def baselines_of(results: Sequence[Result], baseline: Sequence[Result]) -> dict[Result, Result]:
    """Each report among `results` is paired with the baseline on its own."""
    return {
        after: before
        for own in grouped(results, lambda result: result.report).values()
        for before, after in pair_up(baseline, own)
        if before and after
    }


def pair_view(pairs: Sequence[Pair]) -> pl.DataFrame:
    """A row per pair, in the order given."""

    def side(result: Result | None) -> tuple[int | None, ...]:
        return (result.id, duration_of(result), result.samples) if result else (None,) * 3

    rows = [
        (
            pair.either.id,
            pair.either.name,
            *side(pair.before),
            *side(pair.after),
            "added" if pair.before is None else "removed" if pair.after is None else None,
        )
        for pair in pairs
    ]
    sides = {
        f"{when}_{name}": pl.Int64
        for when in ("before", "after")
        for name in ("id", "duration_ns", "samples")
    }
    schema = {"id": pl.Int64, "kernel": pl.String, **sides, "status": pl.String}
    before, after = pl.col("before_duration_ns"), pl.col("after_duration_ns")
    return pl.DataFrame(rows, schema, orient="row").with_columns(
        change_ns=after - before, change_pct=percent_change(before.cast(pl.Float64), after)
    )
