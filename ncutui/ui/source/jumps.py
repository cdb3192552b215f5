"""Where a key leads in the lower pane. A stop is a place, and the values that mark its row."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from ncutui.analysis.aggregation import Row, ranked
from ncutui.analysis.profile_analysis import Study
from ncutui.analysis.sass import operands as sass
from ncutui.model.origins import INTERNAL, UNATTRIBUTED, USER
from ncutui.ui.source.place import LISTINGS, Place, View, device_function


class Stop(NamedTuple):
    place: Place
    row: Mapping[str, object] = {}


def hot_rows(study: Study, view: View) -> pl.DataFrame:
    """What the hot-line keys visit, the hottest first: lines, or instructions without lines."""
    if view is View.SASS or study.located_lines().is_empty():
        rows = study.hot_instructions()
    else:
        rows = study.located_lines()
    hot = rows.filter(pl.col(study.lens.rank_column(rows.columns)) > 0)
    return hot if hot.height else rows


def _hottest_instruction(study: Study, **values: object) -> Row | None:
    rows = ranked(study.instructions().filter(**values), study.lens, ["address"])
    return rows.row(0, named=True) if rows.height else None


def to_listing(study: Study, row: Row, view: View) -> Stop | None:
    """The row of a listing that stands for `row`, which is a line, an instruction or a function."""
    file, line, address = row.get("file"), row.get("line"), row.get("address")
    if view is not View.SASS and file and line:
        exact = {"address": address} if view is View.MIXED else {}
        return Stop(Place(view, file), {"line": line, **exact})
    if address is None:
        wanted = {"file": file, "line": line} if line else {"function": row["function"]}
        if (hottest := _hottest_instruction(study, **wanted)) is None:
            return None
        row = hottest
    return Stop(Place(View.SASS), {"function": row["function"], "address": row["address"]})


def landing(study: Study, listing: View) -> tuple[Stop, int]:
    """The hottest of the user's own code, and its rank."""
    hot = hot_rows(study, listing)
    if hot.is_empty() or not study.profile.has_code:
        return Stop(Place(View.FUNCTIONS)), -1
    rank = int((hot["origin"] == USER).arg_max() or 0)
    return to_listing(study, hot.row(rank, named=True), listing) or Stop(Place(View.SASS)), rank


def to_overview(row: Row | None, view: View) -> Stop:
    """Views of functions open on the one that the cursor was in."""
    function = row and device_function(row)
    column = {View.FUNCTIONS: "function", View.INLINE: "device_function"}.get(view)
    return Stop(Place(view), {column: function} if column and function else {})


def into(study: Study, where: Place, row: Row, listing: View) -> Stop | str:
    """Where Enter leads, or why it leads nowhere."""
    if row["origin"] == INTERNAL:
        return "NVIDIA withholds this code: it has no lines and no SASS."
    if (
        where.view is View.FUNCTIONS
        and study.frame().filter(function=row["function"])["line"].count()
    ):
        return Stop(Place(View.RANKED, function=row["function"]))
    if where.view is View.INLINE:
        site = {"file": row["call_file"], "line": row["call_line"]} if row["call_line"] else {}
        row = {**row, "function": row["device_function"], **site}
    if row.get("status") == "removed" or row.get("status") == "now inlined":
        return "This is only in the baseline."
    if where.view not in LISTINGS:
        return to_listing(study, row, listing) or "This has no instructions of its own."
    if row.get("address") is None:
        other = View.MIXED if where.view is View.SOURCE else View.SASS
        return to_listing(study, row, other) or "This line has no instructions of its own."
    return _follow(study, where, row)


def _follow(study: Study, where: Place, row: Row) -> Stop | str:
    target = sass.parse(row["sass"]).target
    if target is None or row["origin"] == UNATTRIBUTED:
        return "This is no branch or call with a known target."
    if (there := _hottest_instruction(study, address=pl.lit(target, pl.UInt64))) is None:
        return f"The target {target:#x} is not in this view."
    return to_listing(study, there, where.view) or ""


def nearest(study: Study, row: Row, view: View) -> Stop | None:
    """Like `to_listing`, but a line without code gives way to the closest one that has some."""
    row = {**row, "function": device_function(row)}
    if (stop := to_listing(study, row, view)) or not row.get("line"):
        return stop
    lines = study.instructions().filter(file=row["file"]).select("file", "line")
    closest = lines.sort((pl.col("line") - row["line"]).abs(), descending=False).head(1)
    return to_listing(study, closest.row(0, named=True), view) if closest.height else None


def typed(study: Study, where: Place, text: str, listing: View) -> Stop | str:
    """Where the answer to the go-to prompt leads."""
    name, _, number = text.strip().rpartition(":")
    if where.view is View.SASS and not name:
        digits = number.lower().removeprefix("0x")
        for function, address in study.instructions().select("function", "address").iter_rows():
            if digits and f"{address:05x}".endswith(digits.zfill(5)):
                return Stop(where, {"function": function, "address": address})
        return f"No instruction's address ends in '{digits}'."
    files = [where.file, *study.located_lines()["file"].unique(maintain_order=True)]
    file = next((file for file in files if file and file.endswith(name)), None)
    if file is None or not number.isdecimal():
        return f"'{text}' is no line of a file in this result."
    lines = study.listing(file)["line"]
    if lines.is_empty():
        return f"{name} has no lines in this view."
    line = lines[min(lines.search_sorted(min(int(number[:12]), 1 << 40)), len(lines) - 1)]
    view = listing if listing is not View.SASS else View.SOURCE
    return to_listing(study, {"file": file, "line": line}, view) or ""


def addresses_shown(study: Study, row: Row, visible: pl.DataFrame) -> list[int]:
    """The cursor's first. A row that is no instruction stands for the start of its function."""
    if "address" in visible.columns:
        return [address for address in (row["address"], *visible["address"]) if address is not None]
    function = device_function(row)
    return [routine.start for routine in study.profile.routines if routine.function == function][:1]
