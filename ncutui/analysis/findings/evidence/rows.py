"""The instructions of a profile as rows for the rules, each placed in the user's own code."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from ncutui.analysis.findings.evidence.kernel import Row
from ncutui.analysis.findings.evidence.waits import WAITS, field_of
from ncutui.analysis.inline_chains import fold_library
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.sass.calls import call_sites
from ncutui.analysis.sass.local_memory import local_accesses
from ncutui.analysis.sass.opcodes import Category, Flow
from ncutui.analysis.sass.operands import parse
from ncutui.model.origins import LIBRARY, USER
from ncutui.model.report import Profile
from ncutui.model.stalls import reasons_in, stall_column

_COUNTS = {
    "executed": "inst_executed",
    "threads": "thread_inst_executed",
    "divergent_branches": "divergent_branches",
    "sectors": "global_sectors",
    "ideal_sectors": "global_sectors_ideal",
    "wavefronts": "shared_wavefronts",
    "ideal_wavefronts": "shared_wavefronts_ideal",
    "local_sectors": "local_sectors",
}
_SUMMED = (*_COUNTS, *WAITS)
# A function with less than this share of the samples and of the instructions is not looked into.
_LEAST_SHARE = 0.005
_MOST_CALL_SITES = 8


def hot_functions(profile: Profile) -> set[str]:
    """The functions that are worth reading. There are none if no code is the user's."""
    frame = profile.frame
    if not (frame["origin"] == USER).any():
        return set()
    sums = (
        frame.filter(pl.col("function_origin").is_in([USER, LIBRARY]))
        .group_by("function")
        .agg(pl.col("samples", "inst_executed").sum())
    )
    least = [max(1, _LEAST_SHARE * int(frame[name].sum())) for name in ("samples", "inst_executed")]
    hot = sums.filter((pl.col("samples") >= least[0]) | (pl.col("inst_executed") >= least[1]))
    return set(hot["function"])


def _numbers(frame: pl.DataFrame) -> list[pl.Expr]:
    reasons = reasons_in(frame.columns)
    counts = {name: pl.col(column) for name, column in _COUNTS.items()}
    # Where a report has no ideal, nothing is known to be wasted.
    for name in ("sectors", "wavefronts"):
        counts[f"ideal_{name}"] = pl.coalesce(counts[f"ideal_{name}"], counts[name])
    for name in WAITS:
        columns = [stall_column(reason) for reason in reasons if field_of(reason) == name]
        counts[name] = pl.sum_horizontal(columns) if columns else pl.col("address") * 0
    return [count.fill_null(0).cast(pl.Float64).alias(name) for name, count in counts.items()]


def _read(frame: pl.DataFrame, text: pl.DataFrame) -> list[Row]:
    frame = fold_library(frame.filter((pl.col("inst_executed") > 0) | (pl.col("samples") > 0)))
    frame = frame.join(text.select("address", "sass").unique("address"), "address", "left")
    in_own_file = (pl.col("origin") == USER) | pl.col("folded")
    # Without chains of inlined calls, a header's instruction goes to the user's line before it.
    strays = ~in_own_file & (pl.col("function_origin") == USER)

    def placed(name: str) -> pl.Expr:
        own = pl.when(in_own_file).then(name)
        near = own.forward_fill().backward_fill().over("function")
        return pl.when(strays).then(near).otherwise(own).alias(name)

    table = frame.sort("address").select(
        "address",
        "function",
        placed("file"),
        placed("line"),
        "sass",
        *_numbers(frame),
        own=(in_own_file | strays).fill_null(False),
    )
    rows = []
    entered: dict[str, float] = {}
    for fields in table.iter_rows(named=True):
        row = Row(code=parse(fields.pop("sass")), **fields)
        row.looped = row.executed > 1.5 * entered.setdefault(fields["function"], row.executed)
        rows.append(row)
    return rows


def _mark_loops(rows: Sequence[Row], code: Disassembly) -> None:
    """Counts alone miss a loop that only a few warps enter."""
    at = {row.address: row for row in rows}
    for routine in code.routines:
        flow, loops = routine.code.flow, routine.code.loops
        entries = {loop: loops.entries(loop, routine.executed) or 0 for loop in loops.loops}
        for index, address in enumerate(routine.code.addresses if entries else ()):
            if (row := at.get(address)) and (loop := loops.innermost[flow.block_of(index)]):
                row.loop_entries = entries[loop]
                row.looped |= row.executed > 1.5 * row.loop_entries > 0


def _move_waits(rows: Sequence[Row], moves: pl.DataFrame) -> None:
    at = {row.address: row for row in rows}
    within = moves.filter(pl.col("function") == pl.col("cause_function"))
    for address, reason, cause, samples in within.select(
        "address", "reason", "cause", "samples"
    ).iter_rows():
        if address in at and cause in at:
            name = field_of(reason)
            moved = min(samples, getattr(at[address], name))
            setattr(at[address], name, getattr(at[address], name) - moved)
            # Waiting for a matrix product counts as a barrier, but no other warp is late.
            name = "fixed_wait" if at[cause].code.entry.category is Category.TENSOR else name
            setattr(at[cause], name, getattr(at[cause], name) + moved)


def _at_call_sites(rows: list[Row], code: Disassembly) -> list[Row]:
    """Divide each library function among the user's lines that call it."""
    functions: dict[str, list[Row]] = {}
    for row in rows:
        functions.setdefault(row.function or "", []).append(row)
    helpers = {name: body for name, body in functions.items() if not any(row.own for row in body)}
    placed = [row for row in rows if row.function not in helpers]
    callees = {
        site.address: site.callee.function for site in call_sites(code.routines) if site.callee
    }
    # A copy has the address of its call site, so its own is kept here.
    origins = {row: row.address or 0 for row in placed}
    while True:
        calls = [row for row in placed if row.own and row.code.entry.flow is Flow.CALL]
        for name in helpers:
            sites = [call for call in calls if callees.get(origins[call]) == name]
            if any(site.executed for site in sites):
                break
        else:
            return placed + [row for body in helpers.values() for row in body]
        weights: dict[object, tuple[Row, float]] = {}
        for call in sites:
            first, count = weights.get(call.place, (call, 0))
            weights[call.place] = first, count + call.executed
        busiest = sorted(weights.values(), key=lambda pair: -pair[1])[:_MOST_CALL_SITES]
        whole = sum(count for _, count in busiest)
        for site, count in busiest:
            for row in helpers[name]:
                copy = replace(row, own=True, helper=name, address=site.address)
                copy.function, copy.file, copy.line = site.place
                for field in _SUMMED:
                    setattr(copy, field, getattr(row, field) * count / whole)
                placed.append(copy)
                origins[copy] = row.address or 0
        del helpers[name]


def rows_of(profile: Profile, code: Disassembly, functions: Collection[str]) -> list[Row]:
    """A row for each instruction of `functions` that ran, and a last one for everything else."""
    hot = pl.col("function").is_in(list(functions))
    rest = profile.frame.filter(~hot)
    rows = _read(profile.frame.filter(hot), code.text) if functions else []
    _mark_loops(rows, code)
    if code.moves is not None:
        _move_waits(rows, code.moves)
    if any(row.local_sectors for row in rows):
        uses = dict(local_accesses(code.routines).select("address", "local_use").iter_rows())
        for row in rows:
            row.local_use = uses.get(row.address, "")
    sums = rest.select(_numbers(rest)).sum().row(0, named=True)
    return [*_at_call_sites(rows, code), Row(**sums)]
