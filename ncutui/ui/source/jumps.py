"""Where a key leads in the lower pane. A stop is a place, and the values that mark its row."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from ncutui.analysis.aggregation import Row, ranked
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass import operands as sass
from ncutui.model.origins import INTERNAL, UNATTRIBUTED, USER
from ncutui.ui.source.place import LISTINGS, Place, View, device_function


class JumpTarget(NamedTuple):
    place: Place
    row: Mapping[str, object] = {}


def hot_rows(analysis: ProfileAnalysis, view: View) -> pl.DataFrame:
    """What the hot-line keys visit, the hottest first: lines, or instructions without lines."""
    if view is View.SASS or analysis.located_lines().is_empty():
        rows = analysis.hot_instructions()
    else:
        rows = analysis.located_lines()
    hot = rows.filter(pl.col(analysis.options.rank_column(rows.columns)) > 0)
    return hot if hot.height else rows


def _hottest_instruction(analysis: ProfileAnalysis, **values: object) -> Row | None:
    rows = ranked(analysis.instructions().filter(**values), analysis.options, ["address"])
    return rows.row(0, named=True) if rows.height else None


def to_listing(analysis: ProfileAnalysis, row: Row, view: View) -> JumpTarget | None:
    """The row of a listing that stands for `row`, which is a line, an instruction or a function."""
    file, line, address = row.get("file"), row.get("line"), row.get("address")
    if view is not View.SASS and file and line:
        exact = {"address": address} if view is View.MIXED else {}
        return JumpTarget(Place(view, file), {"line": line, **exact})
    if address is None:
        wanted = {"file": file, "line": line} if line else {"function": row["function"]}
        if (hottest := _hottest_instruction(analysis, **wanted)) is None:
            return None
        row = hottest
    return JumpTarget(Place(View.SASS), {"function": row["function"], "address": row["address"]})


def landing(analysis: ProfileAnalysis, listing: View) -> tuple[JumpTarget, int]:
    """The hottest of the user's own code, and its rank."""
    hot = hot_rows(analysis, listing)
    if hot.is_empty() or not analysis.profile.has_code:
        return JumpTarget(Place(View.FUNCTIONS)), -1
    rank = int((hot["origin"] == USER).arg_max() or 0)
    return to_listing(analysis, hot.row(rank, named=True), listing) or JumpTarget(
        Place(View.SASS)
    ), rank


def to_overview(row: Row | None, view: View) -> JumpTarget:
    """Views of functions open on the one that the cursor was in."""
    function = row and device_function(row)
    column = {View.FUNCTIONS: "function", View.INLINE: "device_function"}.get(view)
    return JumpTarget(Place(view), {column: function} if column and function else {})


def into(analysis: ProfileAnalysis, where: Place, row: Row, listing: View) -> JumpTarget | str:
    """Where Enter leads, or why it leads nowhere."""
    if row["origin"] == INTERNAL:
        return "NVIDIA withholds this code: it has no lines and no SASS."
    if (
        where.view is View.FUNCTIONS
        and analysis.frame().filter(function=row["function"])["line"].count()
    ):
        return JumpTarget(Place(View.RANKED, function=row["function"]))
    if where.view is View.INLINE:
        site = {"file": row["call_file"], "line": row["call_line"]} if row["call_line"] else {}
        row = {**row, "function": row["device_function"], **site}
    if row.get("status") == "removed" or row.get("status") == "now inlined":
        return "This is only in the baseline."
    if where.view not in LISTINGS:
        return to_listing(analysis, row, listing) or "This has no instructions of its own."
    if row.get("address") is None:
        other = View.MIXED if where.view is View.SOURCE else View.SASS
        return to_listing(analysis, row, other) or "This line has no instructions of its own."
    return _follow(analysis, where, row)


def _follow(analysis: ProfileAnalysis, where: Place, row: Row) -> JumpTarget | str:
    target = sass.parse(row["sass"]).target
    if target is None or row["origin"] == UNATTRIBUTED:
        return "This is no branch or call with a known target."
    if (there := _hottest_instruction(analysis, address=pl.lit(target, pl.UInt64))) is None:
        return f"The target {target:#x} is not in this view."
    return to_listing(analysis, there, where.view) or ""


def nearest(analysis: ProfileAnalysis, row: Row, view: View) -> JumpTarget | None:
    """Like `to_listing`, but a line without code gives way to the closest one that has some."""
    row = {**row, "function": device_function(row)}
    if (destination := to_listing(analysis, row, view)) or not row.get("line"):
        return destination
    lines = analysis.instructions().filter(file=row["file"]).select("file", "line")
    closest = lines.sort((pl.col("line") - row["line"]).abs(), descending=False).head(1)
    return to_listing(analysis, closest.row(0, named=True), view) if closest.height else None


def typed(analysis: ProfileAnalysis, where: Place, text: str, listing: View) -> JumpTarget | str:
    """Where the answer to the go-to prompt leads."""
    name, _, number = text.strip().rpartition(":")
    if where.view is View.SASS and not name:
        digits = number.lower().removeprefix("0x")
        for function, address in analysis.instructions().select("function", "address").iter_rows():
            if digits and f"{address:05x}".endswith(digits.zfill(5)):
                return JumpTarget(where, {"function": function, "address": address})
        return f"No instruction's address ends in '{digits}'."
    files = [where.file, *analysis.located_lines()["file"].unique(maintain_order=True)]
    file = next((file for file in files if file and file.endswith(name)), None)
    if file is None or not number.isdecimal():
        return f"'{text}' is no line of a file in this result."
    lines = analysis.listing(file)["line"]
    if lines.is_empty():
        return f"{name} has no lines in this view."
    line = lines[min(lines.search_sorted(min(int(number[:12]), 1 << 40)), len(lines) - 1)]
    view = listing if listing is not View.SASS else View.SOURCE
    return to_listing(analysis, {"file": file, "line": line}, view) or ""


def addresses_shown(analysis: ProfileAnalysis, row: Row, visible: pl.DataFrame) -> list[int]:
    """The cursor's first. A row that is no instruction stands for the start of its function."""
    if "address" in visible.columns:
        return [address for address in (row["address"], *visible["address"]) if address is not None]
    function = device_function(row)
    return [routine.start for routine in analysis.profile.routines if routine.function == function][
        :1
    ]
