"""Where a key leads in the source pane."""

import polars as pl

from ncutui.analysis.profile.aggregation import Row, ranked
from ncutui.analysis.profile.instructions import in_address_order
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, is_generated
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.sass.operands import parse
from ncutui.analysis.views import calling_lines, function, line, ptx
from ncutui.analysis.views.view import View
from ncutui.model.generated import may_be_generated
from ncutui.model.origins import INTERNAL, UNATTRIBUTED, USER
from ncutui.ui.source import calling
from ncutui.ui.source.frames import hot_rows, usable
from ncutui.ui.source.inlined import as_explained
from ncutui.ui.source.location import PTX_KEY, JumpTarget, Listing, PaneLocation, device_function
from ncutui.ui.source.navigation.navigation import NO_RANK


def _hottest_instruction(analysis: ProfileAnalysis, **values: object) -> Row | None:
    rows = ranked(in_address_order(analysis).filter(**values), analysis.options, ["address"])
    return rows.row(0, named=True) if rows.height else None


def to_listing(analysis: ProfileAnalysis, row: Row, listing: Listing) -> JumpTarget | None:
    """The row of a listing that stands for `row`: by its line, its address or its function.

    Among instructions a line stands for its hottest one, which can be far below its first.
    """
    if on_host := calling.target_of(analysis, row):
        return on_host
    listing = Listing.SOURCE if listing is Listing.CALLERS else listing
    file, number, address = row.get("file"), row.get("line"), row.get("address")
    explained, _ = as_explained(analysis, {"file": file, "line": number, ROW_KIND: RowKind.LINE})
    if listing.is_of_file and file and number:
        # The instructions of inlined library code are not listed beneath the line that calls it.
        if listing is Listing.MIXED and address is None and explained is analysis:
            hottest = _hottest_instruction(analysis, file=file, line=number)
            address = hottest["address"] if hottest and hottest[analysis.options.weight] else None
        exact = {"address": address} if listing is Listing.MIXED else {}
        return JumpTarget(PaneLocation(listing, file), {"line": number, **exact})
    if address is None:
        wanted = {"file": file, "line": number} if number else {"function": device_function(row)}
        if None in wanted.values() or not (hottest := _hottest_instruction(explained, **wanted)):
            return None
        row = hottest
    if usable(analysis, listing) is Listing.PTX:
        found = ptx.row_of(analysis, device_function(row), row["address"])
        if found:
            return JumpTarget(PaneLocation(listing), {name: found[name] for name in PTX_KEY})
    key = {"function": device_function(row), "address": row["address"]}
    return JumpTarget(PaneLocation(Listing.SASS), {name: at for name, at in key.items() if at})


def to_cause(analysis: ProfileAnalysis, row: Row, listing: Listing) -> JumpTarget | None:
    explained, row = as_explained(
        analysis, ptx.leading_instruction(analysis, row, analysis.options.weight)
    )
    if (cause := explained.cause_of(row)) is None:
        return None
    same_line = (cause["file"], cause["line"]) == (row["file"], row["line"])
    if explained is not analysis:
        own = analysis.frame().filter(function=cause["function"], address=cause["address"])
        if same_line:
            # Only the library's own file can show the cause.
            cause = cause | own.select("file", "line").row(0, named=True)
        else:
            cause = cause | {"folded": own["library_file"].any()}
    if cause.get("folded") and listing.is_of_file:
        # Its instruction is listed in the library's file.
        return JumpTarget(PaneLocation(listing, cause["file"]), {"line": cause["line"]})
    # Within one line, only the SASS can show the cause.
    return to_listing(
        analysis, cause, Listing.MIXED if same_line and listing is Listing.SOURCE else listing
    )


def landing(analysis: ProfileAnalysis, listing: Listing) -> tuple[JumpTarget, int]:
    """Where a result opens, which is the hottest of the user's own code, and that row's rank."""
    if listing is Listing.CALLERS:
        row, rank = calling.home(analysis)
        return calling.target(row["file"], row["line"]), rank
    hot = hot_rows(analysis, listing)
    if hot.is_empty() or not analysis.profile.has_code:
        return JumpTarget(PaneLocation(function.VIEW)), NO_RANK
    if not (analysis.total()["samples"] or analysis.total()["inst_executed"]):
        # Nothing is hot, so show where the code begins.
        first = in_address_order(analysis).head(1).to_dicts()
        if target := to_listing(analysis, first[0], listing):
            return target, NO_RANK
    is_own = hot.get_column("is_own", default=hot["origin"] == USER)
    if is_generated(analysis.profile) and listing.is_of_file:
        # Its own file says more than the helpers of Triton that were inlined into it.
        files = filter(may_be_generated, hot["file"].drop_nulls().unique())
        is_own = hot["file"].is_in(list(files))
    rank = int(is_own.arg_max() or 0)
    target = to_listing(analysis, hot.row(rank, named=True), listing)
    return target or JumpTarget(PaneLocation(Listing.SASS)), rank


def hot_title(analysis: ProfileAnalysis, listing: Listing, rank: int) -> str:
    hot = hot_rows(analysis, listing)
    if listing is Listing.CALLERS and rank != NO_RANK:
        return f"hot line {rank + 1:,} of {hot.height:,}"
    if rank == NO_RANK or hot.is_empty() or not analysis.total()["samples"]:
        return ""
    return f"hot {hot[ROW_KIND][0]} {rank + 1:,} of {hot.height:,}"


def to_view(row: Row | None, view: View[ProfileAnalysis]) -> JumpTarget:
    """A view of functions, or of their parts, opens on the one that the cursor was in."""
    name = row and device_function(row)
    by_function = view.rows in (RowKind.FUNCTION, RowKind.CALL, RowKind.LOOP)
    return JumpTarget(PaneLocation(view), {"function": name} if name and by_function else {})


def into(
    analysis: ProfileAnalysis, where: PaneLocation, row: Row, listing: Listing
) -> JumpTarget | str:
    """Where Enter leads, or why it leads nowhere."""
    kind = row[ROW_KIND]
    if row.get("origin") == INTERNAL:
        return "NVIDIA withholds this code: it has no lines and no SASS."
    if (
        kind == RowKind.FUNCTION
        and analysis.frame().filter(function=row["function"])["line"].count()
    ):
        return JumpTarget(PaneLocation(line.VIEW, function=row["function"]))
    if kind == RowKind.CALL and row["call_line"]:
        row = {**row, "file": row["call_file"], "line": row["call_line"]}
    if row.get("status") in ("removed", "now inlined"):
        return "This is only in the baseline."
    if kind == RowKind.ORIGIN:
        row = _hottest_instruction(analysis, origin=row["origin"]) or row
    if kind == RowKind.PTX:
        return to_listing(analysis, row, Listing.SASS) or "This has no instructions of its own."
    if where.view:
        return to_listing(analysis, row, listing) or "This has no instructions of its own."
    if kind == RowKind.LINE:
        other = Listing.MIXED if where.shows is Listing.SOURCE else Listing.SASS
        return to_listing(analysis, row, other) or "This line has no instructions of its own."
    return _follow(analysis, row, Listing.MIXED if where.file else Listing.SASS)


def _follow(analysis: ProfileAnalysis, row: Row, listing: Listing) -> JumpTarget | str:
    target = parse(row["sass"]).target
    if target is None or row["origin"] == UNATTRIBUTED:
        return "This is no branch or call with a known target."
    if (there := _hottest_instruction(analysis, address=pl.lit(target, pl.UInt64))) is None:
        return f"The target {target:#x} is not in this view."
    return to_listing(analysis, there, listing) or ""


def nearest(analysis: ProfileAnalysis, row: Row, listing: Listing) -> JumpTarget | None:
    """Like `to_listing`, but a line without code gives way to the closest one that has some."""
    if (target := to_listing(analysis, row, listing)) or not row.get("line"):
        return target
    lines = in_address_order(analysis).filter(file=row["file"]).select("file", "line")
    closest = lines.sort((pl.col("line") - row["line"]).abs()).head(1)
    return to_listing(analysis, closest.row(0, named=True), listing) if closest.height else None


def _typed_calling_line(
    analysis: ProfileAnalysis, where: PaneLocation, text: str
) -> JumpTarget | str:
    name, _, number = text.strip().rpartition(":")
    files = [where.file, *calling_lines.ranked_lines(analysis)["file"]]
    file = next((file for file in files if file and file.endswith(name)), None)
    if file is None or not number.isdecimal():
        return f"'{text}' is no line of a file that launches kernels."
    return calling.target(file, _closest(calling_lines.listing(analysis, file)["line"], number))


def _closest(lines: pl.Series, number: str) -> int:
    return int(lines[min(lines.search_sorted(min(int(number[:12]), 1 << 40)), len(lines) - 1)])


def typed(
    analysis: ProfileAnalysis, where: PaneLocation, text: str, listing: Listing
) -> JumpTarget | str:
    """Where the answer to the go-to prompt leads."""
    name, _, number = text.strip().rpartition(":")
    if where.shows is Listing.SASS and not name:
        digits = number.lower().removeprefix("0x")
        for owner, address in in_address_order(analysis).select("function", "address").iter_rows():
            if digits and f"{address:05x}".endswith(digits.zfill(5)):
                return JumpTarget(where, {"function": owner, "address": address})
        return f"No instruction's address ends in '{digits}'."
    if where.shows is Listing.CALLERS:
        return _typed_calling_line(analysis, where, text)
    files = [where.file, *line.located_lines(analysis)["file"].unique(maintain_order=True)]
    file = next((file for file in files if file and file.endswith(name)), None)
    if file is None or not number.isdecimal():
        return f"'{text}' is no line of a file in this result."
    lines = line.listing(analysis, file)["line"]
    if lines.is_empty():
        return f"{name} has no lines in this view."
    listing = listing if listing.is_of_file else Listing.SOURCE
    return JumpTarget(PaneLocation(listing, file), {"line": _closest(lines, number)})


def addresses_shown(analysis: ProfileAnalysis, row: Row, visible: pl.DataFrame) -> tuple[int, ...]:
    """The addresses on screen, beginning with the one under the cursor.

    A row that is no instruction stands for the start of its function.
    """
    shown = visible.filter(pl.col(ROW_KIND) == RowKind.INSTRUCTION.value)
    if shown.height:
        return tuple(each for each in (row["address"], *shown["address"]) if each is not None)
    name = device_function(row)
    return tuple(each.start for each in analysis.profile.routines if each.function == name)[:1]
