"""Moving scoreboard samples from the instruction that waits to the ones that it waits for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.sass import operands as sass
from ncutui.analysis.sass.in_flight import InFlight
from ncutui.model.report import Profile, Routine
from ncutui.model.stalls import SCOREBOARDS, stall_column
from ncutui.model.view_options import ViewOptions

# In a merged profile, an address alone does not name an instruction.
KEY = ["function", "address"]

_TEXT = {"address": pl.UInt64, "sass": pl.String, "ptx": pl.String, "function": pl.String}
_MOVES = {
    "function": pl.String,
    "address": pl.UInt64,
    "cause": pl.UInt64,
    "samples": pl.Int64,
    "not_issued": pl.Int64,
}


@dataclass(frozen=True, eq=False)
class Disassembly:
    """The disassembly of a profile so far, and the samples that blame moves within it."""

    text: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_TEXT))
    moves: pl.DataFrame | None = None  # None when blame was not worked out
    complete: bool = False
    problem: str = ""

    @classmethod
    def without_causes(cls) -> "Disassembly":
        return cls(moves=pl.DataFrame(schema=_MOVES), complete=True)

    @classmethod
    def joined(
        cls, parts: Sequence["Disassembly"], complete: bool, problem: str = ""
    ) -> "Disassembly":
        if not parts:
            return cls(complete=complete, problem=problem)
        moves = [part.moves for part in parts if part.moves is not None]
        text = pl.concat(part.text for part in parts).rechunk()
        return cls(text, pl.concat(moves).rechunk() if moves else None, complete, problem)


def split(count: int, weights: Sequence[int]) -> list[int]:
    """Whole shares in proportion to `weights`, which add up to `count` exactly."""
    if not any(weights):
        weights = [1] * len(weights)
    whole, so_far, given, shares = sum(weights), 0, 0, []
    for weight in weights:
        so_far += weight
        shares.append((2 * count * so_far + whole) // (2 * whole) - given)
        given += shares[-1]
    return shares


def instructions_of(profile: Profile, routine: Routine) -> pl.DataFrame:
    first, last = map(profile.frame["address"].search_sorted, (routine.start, routine.end))
    return profile.frame[first:last].filter(function=routine.function)


def find_moves(text: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """A row for each waiting instruction and cause. Samples with no cause are in no row."""
    addresses = text["address"].to_list()
    index_of = {address: index for index, address in enumerate(addresses)}
    counted = counts["address"].to_list()
    executed = dict(zip(counted, counts["inst_executed"].fill_null(0), strict=True))
    flow: InFlight | None = None
    moves = []
    for reason in SCOREBOARDS:
        columns = [
            counts[name].to_list() if name in counts.columns else [0] * counts.height
            for name in (stall_column(reason), stall_column(reason, not_issued=True))
        ]
        for address, samples, not_issued in zip(counted, *columns, strict=True):
            if not (samples or not_issued) or address not in index_of:
                continue
            flow = flow or InFlight(addresses, [sass.parse(line) for line in text["sass"]])
            causes = [addresses[index] for index in flow.awaited(index_of[address], reason)]
            # With several causes, one that ran more often was awaited more often.
            weights = [executed.get(cause, 0) for cause in causes]
            shares = zip(causes, split(samples, weights), split(not_issued, weights), strict=True)
            moves += [(text["function"][0], address, *share) for share in shares]
    return pl.DataFrame(moves, _MOVES, orient="row")


def with_disassembly(frame: pl.DataFrame, code: Disassembly, options: ViewOptions) -> pl.DataFrame:
    """Add sass, ptx, blamed and unresolved. The last two are blank where they are not known."""
    blank = pl.lit(None, pl.Int64)
    if code.text.is_empty():
        frame = frame.with_columns(sass=pl.lit(None, pl.String), ptx=pl.lit(None, pl.String))
    else:
        frame = frame.join(code.text, on=KEY, how="left", maintain_order="left")
    names = [stall_column(reason, options.not_issued) for reason in SCOREBOARDS]
    waits = [name for name in names if name in frame.columns]
    if code.moves is None or not waits:
        return frame.with_columns(blamed=blank, unresolved=blank)

    moved = pl.col(options.weight).sum()
    away = code.moves.group_by(KEY).agg(away=moved)
    here = code.moves.group_by("function", address="cause").agg(here=moved)
    known = pl.col("sass").is_not_null() | pl.lit(code.complete)
    unresolved = pl.when(known).then(pl.sum_horizontal(waits) - pl.col("away").fill_null(0))
    return (
        frame.join(away, on=KEY, how="left", maintain_order="left")
        .join(here, on=KEY, how="left", maintain_order="left")
        .with_columns(blamed=unresolved + pl.col("here").fill_null(0), unresolved=unresolved)
        .drop("away", "here")
    )


def causes(frame: pl.DataFrame, code: Disassembly, options: ViewOptions) -> pl.DataFrame:
    """The moves, with the file and line at both ends."""
    moves = pl.DataFrame(schema=_MOVES) if code.moves is None else code.moves
    places = frame.select(*KEY, "file", "line")
    sources = places.select("function", cause="address", cause_file="file", cause_line="line")
    return (
        moves.select(*KEY, "cause", moved=options.weight)
        .filter(pl.col("moved") > 0)
        .join(places, on=KEY)
        .join(sources, on=["function", "cause"])
    )


def main_cause(causes: pl.DataFrame, row: Row) -> Row | None:
    """For a line, the line that is most to blame, and then its instruction that is."""
    by_address = row.get("address") is not None
    if not (by_address or row["line"]):
        return None
    waiter = {name: row[name] for name in (KEY if by_address else ("file", "line"))}
    found = causes.filter(**waiter)
    if found.is_empty():
        return None
    moved = pl.col("moved").sum()
    heat = (
        [moved.over("cause")]
        if by_address
        else [moved.over("cause_file", "cause_line"), moved.over("cause")]
    )
    top = found.sort([*heat, "cause"], descending=True)
    return top.select("function", address="cause", file="cause_file", line="cause_line").row(
        0, named=True
    )
