"""One profile under one set of options: the input of every view of samples.

The screen, the exports and the Python API get their tables through it, so they cannot disagree.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import polars as pl

from ncutui.analysis.profile import aggregation, inline_chains
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.markers import Markers
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.profile.source_functions import with_callee_names
from ncutui.analysis.sass import blame
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model.origins import USER
from ncutui.model.report import Kind, Profile, Result
from ncutui.model.view_options import ViewOptions

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")

# In a memo: the instructions before folding, if another analysis has them already.
_UNFOLDED = "unfolded"


def remembered(
    compute: Callable[Concatenate["ProfileAnalysis", _Arguments], _Value],
) -> Callable[Concatenate["ProfileAnalysis", _Arguments], _Value]:
    """Keeps a function's value with the analysis that is its first argument.

    It takes no lock, so that a key press never waits for a background thread. Threads that race
    both compute, and both get the value that was stored first.
    """

    @wraps(compute)
    def get(
        analysis: "ProfileAnalysis", /, *arguments: _Arguments.args, **named: _Arguments.kwargs
    ) -> _Value:
        key = (compute, arguments, tuple(named.items()))
        if key not in analysis.memo:
            analysis.memo.setdefault(key, compute(analysis, *arguments, **named))
        value: _Value = analysis.memo[key]
        return value

    return get


class SampleView(Protocol):
    """What an analysis needs of a view in order to keep its table."""

    def table(self, subject: "ProfileAnalysis", /, compared: bool) -> pl.DataFrame: ...


def has_lines(profile: Profile) -> bool:
    return profile.frame["line"].count() > 0


def has_own_lines(profile: Profile) -> bool:
    """Whether any instruction is on a line of the user's, or was inlined into one."""
    frame = inline_chains.fold_library(
        profile.frame.select("file", "line", "origin", "library_file", "calls").drop_nulls("line")
    )
    return bool((frame["folded"] | (frame["origin"] == USER)).any())


def is_generated(profile: Profile) -> bool:
    """Whether a compiler wrote all of the code, so that nothing may invite an edit to it."""
    return all(result.generator for result in profile.results) and not has_own_lines(profile)


def stands_on_its_caller(results: Sequence[Result], profile: Profile | None) -> bool:
    """Whether the only line of the user's that some kernels have is the one that launches them."""
    is_called = any(each.users_line and each.kind is Kind.KERNEL for each in results)
    is_optix = any(each.optix for each in results)
    return is_called and not is_optix and not (profile and has_own_lines(profile))


def own_files(profile: Profile) -> list[str]:
    files = profile.frame["file"].filter(~profile.frame["library_file"])
    return files.drop_nulls().unique().sort().to_list()


@dataclass(frozen=True, eq=False)
class ProfileAnalysis:
    profile: Profile
    options: ViewOptions = field(default_factory=ViewOptions)
    code: Disassembly = field(default_factory=Disassembly)
    baseline: Profile | None = None
    baseline_code: Disassembly = field(default_factory=Disassembly)
    memo: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def table(self, view: SampleView) -> pl.DataFrame:
        """Compute a view's rows once, beside the baseline's if the view can be compared."""
        if not self.has_computed(view):
            self.memo.setdefault(view, view.table(self, compared=self.baseline is not None))
        table: pl.DataFrame = self.memo[view]
        return table

    def has_computed(self, view: SampleView) -> bool:
        return view in self.memo

    @remembered
    def unfiltered(self) -> pl.DataFrame:
        """Every instruction with its SASS, whether or not the options hide it."""
        if (frame := self.memo.get(_UNFOLDED)) is None:
            frame = with_callee_names(self.profile.frame, self.profile.source)
            frame = aggregation.with_shared_instructions(frame)
            frame = blame.with_disassembly(frame, self.code, self.options)
        return inline_chains.fold_library(frame) if self.options.fold_library else frame

    @remembered
    def frame(self) -> pl.DataFrame:
        """The instructions that the options let through, in address order."""
        frame = self.unfiltered()
        if not self.options.user_only:
            return frame
        own = pl.col("origin") == USER
        if self.options.fold_library:
            own |= pl.col("folded")
        return frame.filter(own)

    @remembered
    def total(self) -> Row:
        return aggregation.total(self.frame())

    @remembered
    def split(self) -> dict[str, int]:
        """Sum the samples by origin, whether or not the options hide some."""
        weight = pl.col(self.options.weight).sum()
        return dict(self.profile.frame.group_by("origin").agg(weight).iter_rows())

    @remembered
    def has_chains(self) -> bool:
        return inline_chains.has_chains(self.profile.frame)

    @remembered
    def has_inlined_library(self) -> bool:
        frame = self.profile.frame
        return bool((frame["library_file"] & (frame["calls"].list.len() > 0)).any())

    def with_library_folded(self) -> "ProfileAnalysis":
        """Give this analysis with inlined library code at the user's line that called it."""
        is_same = self.options.fold_library or not self.has_inlined_library()
        return self if is_same else self._folded()

    @remembered
    def _folded(self) -> "ProfileAnalysis":
        folded = replace(self, options=replace(self.options, fold_library=True))
        folded.memo[_UNFOLDED] = self.unfiltered()
        return folded

    @remembered
    def before(self) -> "ProfileAnalysis | None":
        if self.baseline is None:
            return None
        return ProfileAnalysis(self.baseline, self.options, self.baseline_code)

    def sides(self) -> "tuple[ProfileAnalysis, tuple[Profile, Profile]]":
        """Give the baseline's analysis, which must exist, and the earlier and later profiles."""
        before = self.before()
        assert before
        return before, (before.profile, self.profile)

    @remembered
    def markers(self) -> Markers:
        return Markers(self.profile.markers, self.unfiltered())

    @remembered
    def causes(self) -> pl.DataFrame:
        return blame.causes(self.unfiltered(), self.code, self.options)

    @remembered
    def caused_by_inlined_library(self) -> dict[tuple[str, int], int]:
        """Sum, by line of the user's, what folding the library would add to its `caused`."""
        frame = self.frame().select("file", "line", "library_file", "calls", "caused")
        frame = inline_chains.fold_library(frame.filter("library_file", pl.col("caused") > 0))
        sums = frame.filter("folded").group_by("file", "line").agg(pl.col("caused").sum())
        return {(file, line): caused for file, line, caused in sums.iter_rows()}

    def cause_of(self, row: Row) -> Row | None:
        """The instruction that a line or an instruction mostly waits for.

        Seen from a line, one in another file's library code stands at the line that inlined it.
        """
        has_cause = row[ROW_KIND] in (RowKind.LINE, RowKind.INSTRUCTION)
        cause = blame.main_cause(self.causes(), row) if has_cause else None
        if not cause or row[ROW_KIND] != RowKind.LINE or cause["file"] == row["file"]:
            return cause
        found = self.unfiltered().select(*blame.KEY, "file", "line", "library_file", "calls")
        found = inline_chains.fold_library(found.filter(**{key: cause[key] for key in blame.KEY}))
        for file, line in found.filter("folded").select("file", "line").rows():
            if (file, line) != (row["file"], row["line"]):
                return cause | {"file": file, "line": line, "folded": True}
        return cause
