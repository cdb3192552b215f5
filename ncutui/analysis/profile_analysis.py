"""All views of one profile, each computed when first asked for.

The screen, the exports and the Python API read their tables from here, so they cannot disagree.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

import polars as pl

from ncutui.analysis import aggregation
from ncutui.analysis.diff import samples as compare
from ncutui.analysis.markers import Markers
from ncutui.analysis.sass import blame
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.views import inline as inlining
from ncutui.analysis.views import line as views
from ncutui.model.origins import LIBRARY, USER
from ncutui.model.report import Profile
from ncutui.model.view_options import CHANGE, ViewOptions

_T = TypeVar("_T")


def _remembered(compute: Callable[["ProfileAnalysis"], _T]) -> Callable[["ProfileAnalysis"], _T]:
    # In Python 3.11 `cached_property` holds one lock for all instances, so a key press would wait
    # for the study that a background thread is preparing.
    @wraps(compute)
    def get(analysis: "ProfileAnalysis") -> _T:
        if compute not in analysis.memo:
            analysis.memo[compute] = compute(analysis)
        return analysis.memo[compute]  # type: ignore[no-any-return]

    return get


def has_lines(profile: Profile) -> bool:
    return profile.frame["line"].count() > 0


def own_files(profile: Profile) -> list[str]:
    files = profile.frame["file"].filter(~profile.frame["library_file"])
    return files.drop_nulls().unique().sort().to_list()


@dataclass(frozen=True, eq=False)
class ProfileAnalysis:
    profile: Profile
    options: ViewOptions = field(default_factory=ViewOptions)
    code: Disassembly = field(default_factory=Disassembly)
    baseline: Profile | None = None
    memo: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @_remembered
    def _unfiltered(self) -> pl.DataFrame:
        frame = aggregation.with_shared_instructions(self.profile.frame)
        frame = blame.with_disassembly(frame, self.code, self.options)
        return inlining.fold_library(frame) if self.options.fold_library else frame

    @_remembered
    def frame(self) -> pl.DataFrame:
        """The instructions that the lens lets through, in address order."""
        frame = self._unfiltered()
        if not self.options.user_only:
            return frame
        own = pl.col("origin") == USER
        if self.options.fold_library:
            own |= pl.col("folded") & (pl.col("function_origin") == USER)
        return frame.filter(own)

    @_remembered
    def total(self) -> aggregation.Row:
        return aggregation.total(self.frame())

    @_remembered
    def split(self) -> dict[str, int]:
        """Samples by origin, whether or not the lens hides some."""
        weight = pl.col(self.options.weight).sum()
        return dict(self.profile.frame.group_by("origin").agg(weight).iter_rows())

    @_remembered
    def has_chains(self) -> bool:
        return inlining.has_chains(self.profile.frame)

    @_remembered
    def before(self) -> "ProfileAnalysis | None":
        return ProfileAnalysis(self.baseline, self.options) if self.baseline else None

    @_remembered
    def origins(self) -> pl.DataFrame:
        return views.by_origin(self.frame(), self.options, self.total())

    @_remembered
    def functions(self) -> pl.DataFrame:
        view = views.by_function(self.frame(), self.options, self.total())
        if before := self.before():
            sides = (before.profile, self.profile)
            view = compare.compare_functions(before.functions(), view, self.options, sides)
            view = aggregation.ranked(view, self.options, ["function"])
        return view

    @_remembered
    def lines(self) -> pl.DataFrame:
        return self.lines_of(None)

    def lines_of(self, function: str | None) -> pl.DataFrame:
        """The lines of one device function, or of all."""
        before = self.before()
        if before is None:
            return self._own_lines(function, keep_lines=True)
        both = has_lines(before.profile) and has_lines(self.profile)
        view = compare.compare_lines(
            before._own_lines(function, both),
            self._own_lines(function, both),
            self.options,
            (before.profile, self.profile),
        )
        return aggregation.ranked(view, self.options, [*views.LINE_KEY, "before_line"])

    def _own_lines(self, function: str | None, keep_lines: bool) -> pl.DataFrame:
        frame = self.frame() if function is None else self.frame().filter(function=function)
        frame = frame if keep_lines else compare.without_lines(frame)
        return views.with_source(
            views.by_line(frame, self.options, self.total()), self.profile.source
        )

    def listing(self, file: str) -> pl.DataFrame:
        if file not in self.memo:
            text = self.profile.source(file)
            self.memo[file] = views.listing(self.lines(), file, text, self.total())
        return self.memo[file]  # type: ignore[no-any-return]

    @_remembered
    def instructions(self) -> pl.DataFrame:
        """In address order."""
        view = self.frame().drop("calls", "library_file", "function_origin", "folded", strict=False)
        return aggregation.with_ratios(view, self.total())

    @_remembered
    def inline_tree(self) -> pl.DataFrame:
        source = self.profile.source
        return inlining.inline_tree(
            self.frame(), self.options, self.total(), source, self.has_chains()
        )

    @_remembered
    def located_lines(self) -> pl.DataFrame:
        """The ranked lines that can be shown in a file."""
        return self.lines().filter(pl.col("line").is_not_null())

    @_remembered
    def hot_instructions(self) -> pl.DataFrame:
        """The ranked instructions of visible code."""
        visible = self.instructions().filter(pl.col("origin").is_in([USER, LIBRARY]))
        return aggregation.ranked(visible, self.options, ["address"])

    @_remembered
    def markers(self) -> Markers:
        return Markers(self.profile.markers, self._unfiltered())

    @_remembered
    def _causes(self) -> pl.DataFrame:
        return blame.causes(self._unfiltered(), self.code, self.options)

    def cause_of(self, row: aggregation.Row) -> aggregation.Row | None:
        """The instruction that a line or an instruction mostly waits for."""
        return (
            blame.main_cause(self._causes(), row) if "line" in row and "depth" not in row else None
        )

    def prepare(self) -> None:
        """Compute the views ahead of the keys that show them."""
        for view in (self.located_lines, self.instructions, self.functions, self.markers):
            view()
        self._causes()
        self.reasons()
        if self.code.complete:
            self.inline_tree()

    @_remembered
    def reasons(self) -> pl.DataFrame:
        """A row per stall reason that occurs, the largest or the most changed first."""
        before = self.before()
        counts = dict(aggregation.stalls_of(self.total(), self.options.not_issued))
        old = dict(aggregation.stalls_of(before.total(), self.options.not_issued)) if before else {}
        view = pl.DataFrame(
            [(reason, counts.get(reason, 0), old.get(reason, 0)) for reason in counts | old],
            {"reason": pl.String, "after_samples": pl.Int64, "before_samples": pl.Int64},
            orient="row",
        )
        weight, whole = self.options.weight, self.total()[self.options.weight]
        view = view.with_columns(
            pl.col("after_samples").alias(weight),
            (100 * pl.col("after_samples") / (whole or 1)).alias(f"{weight}_pct"),
        )
        if before is None or whole is None or before.total()[weight] is None:
            return view.drop("before_samples", "after_samples").filter(pl.col(weight) > 0)
        view = compare.with_change(view, compare.Scales.of(before.profile, self.profile))
        return view.sort(CHANGE, "reason", descending=[True, False])
