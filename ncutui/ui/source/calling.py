"""The listing of the user's lines that launch kernels: when it applies, and where its rows lead."""

import polars as pl

from ncutui.analysis.launches.provenance import Provenance, provenance_of
from ncutui.analysis.launches.times import by_report, longest_first, representative
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import (
    ProfileAnalysis,
    remembered,
    stands_on_its_caller,
)
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.views import calling_lines
from ncutui.model import units
from ncutui.model.origins import LIBRARY
from ncutui.model.report import Result
from ncutui.model.stacks import StackFrame
from ncutui.ui.source.location import JumpTarget, Listing, PaneLocation

CHOSEN_ROLE, OTHERS_ROLE = "heat", LIBRARY


def launch_count(launches: float | None) -> str:
    """A step can have a fraction of a launch, where only some steps make it."""
    return "" if not launches else "<1" if launches < 0.5 else units.number(round(launches))


def is_calling_line(row: Row) -> bool:
    return row.get(ROW_KIND) == RowKind.CALLING_LINE


def has_lines(analysis: ProfileAnalysis) -> bool:
    return any(result.users_line for result in analysis.profile.results)


@remembered
def opens_on_them(analysis: ProfileAnalysis) -> bool:
    """Whether the calling lines are all the source that the user has of these kernels."""
    return stands_on_its_caller(analysis.profile.results, analysis.profile)


@remembered
def provenance(analysis: ProfileAnalysis) -> Provenance:
    """Where the chosen kernel comes from. Of different kernels nothing is said."""
    results = analysis.profile.results
    result = representative(results)
    return provenance_of(result, analysis.profile) if result else Provenance()


def target(file: str, line: int) -> JumpTarget:
    return JumpTarget(PaneLocation(Listing.CALLERS, file), {"line": line})


def target_of(analysis: ProfileAnalysis, row: Row) -> JumpTarget | None:
    """Finds the calling line that a row is, or that a finding stands on."""
    place = row.get("file"), row.get("line")
    frames = (it.users_line for it in analysis.profile.results if opens_on_them(analysis))
    is_there = is_calling_line(row) or any(it and (it.file, it.line) == place for it in frames)
    return target(row["file"], row["line"]) if is_there else None


@remembered
def home(analysis: ProfileAnalysis) -> tuple[Row, int]:
    """Finds the line that launches most of the chosen results' time, and its rank among all."""
    lines = calling_lines.ranked_lines(analysis).with_row_index("rank").filter("is_chosen")
    row = lines.sort("chosen_ns", descending=True, maintain_order=True).row(0, named=True)
    return row, row["rank"]


def launch_of(analysis: ProfileAnalysis, kernel: Row) -> Result:
    """Gives the longest launch of a row of `calling_lines.kernels_at`."""
    chosen = list(by_report(analysis.profile.results).values())[kernel["report"]]
    return next(it for it in calling_lines.launches_beside(chosen[0]) if it.id == kernel["id"])


def launch_at(analysis: ProfileAnalysis, row: Row) -> Result | None:
    """Finds the longest of the chosen launches that has this line in its stack."""
    place = row["file"], row["line"]
    results = analysis.profile.results
    there = (it for it in results if any((each.file, each.line) == place for each in it.callers))
    return next(iter(longest_first(there)), None)


def neighbouring_frames(analysis: ProfileAnalysis, row: Row, step: int) -> list[StackFrame]:
    """Lists the user's frames that call a line, or with a `step` of -1 those that it calls."""
    frames = calling_lines.charges(analysis).frames
    here = frames.filter(file=row["file"], line=row["line"])
    beside = here.select("report", "id", pl.col("depth") + step).join(
        frames, ["report", "id", "depth"]
    )
    places = beside.group_by("caller", "file", "line").agg(pl.col("duration_ns").sum())
    places = places.sort("duration_ns", "file", "line", descending=[True, False, False])
    return [StackFrame("", *frame) for frame in places.drop("duration_ns").iter_rows()]
