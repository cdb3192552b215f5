"""The samples of one routine that belong to another instruction than the one that was sampled."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress

import polars as pl

from ncutui.analysis.sass.awaited import Awaited
from ncutui.analysis.sass.calls import ExecutedRoutine
from ncutui.analysis.sass.routine_code import RoutineCode
from ncutui.model.stalls import SCOREBOARDS, stall_column

# `awaited` is where `blamed` counts the samples, and is blank for reasons that are no scoreboard's.
# `cause` is where `caused` counts them. Both are in `cause_function`.
MOVES = pl.Schema(
    {
        "function": pl.String,
        "address": pl.UInt64,
        "reason": pl.String,
        "cause_function": pl.String,
        "awaited": pl.UInt64,
        "cause": pl.UInt64,
        "samples": pl.Int64,
        "not_issued": pl.Int64,
    }
)
MOVED_REASONS = (*SCOREBOARDS, "barrier", "gmma", "warpgroup_arrive", "sleeping", "drain")

Move = tuple[str, int, str, str, int | None, int, int, int]


def split(count: int, weights: Sequence[int]) -> list[int]:
    """Whole shares in proportion to `weights`, which add up to `count` exactly."""
    if len(weights) == 1:
        return [count]
    if not any(weights):
        weights = [1] * len(weights)
    whole, so_far, given, shares = sum(weights), 0, 0, []
    for weight in weights:
        so_far += weight
        shares.append((2 * count * so_far + whole) // (2 * whole) - given)
        given += shares[-1]
    return shares


def executions(routine: RoutineCode, counts: pl.DataFrame) -> tuple[list[int], bool]:
    """How often each instruction ran, and whether that was counted. If not, each ran once."""
    counted = dict(zip(counts["address"].to_list(), counts["inst_executed"].to_list(), strict=True))
    executed = [counted.get(address) or 0 for address in routine.addresses]
    if counts["inst_executed"].null_count() == counts.height:
        return [1] * len(executed), False
    return executed, True


def _stalls(counts: pl.DataFrame, reason: str) -> Iterator[tuple[int, int, int]]:
    """The row, samples and not-issued samples of each instruction that has any of a reason."""
    names = stall_column(reason), stall_column(reason, not_issued=True)
    columns = [counts.get_column(name, default=None) for name in names]
    # Most reasons never occur in a function, and a sum is far quicker than a list.
    if not any(column is not None and column.sum() for column in columns):
        return
    samples, not_issued = (
        [0] * counts.height if column is None else column.to_list() for column in columns
    )
    rows = range(counts.height)
    for row in sorted({*compress(rows, samples), *compress(rows, not_issued)}):
        yield row, samples[row] or 0, not_issued[row] or 0


def find_moves(ran: ExecutedRoutine, counts: pl.DataFrame, debug_build: bool) -> list[Move]:
    """A row for each stalled instruction, reason and cause. Samples with no cause are in no row.

    `counts` may end with the instruction after the routine, where an exit leaves its `drain`.
    """
    function, routine, executed = ran.function, ran.code, ran.executed
    addresses, index_of = routine.addresses, routine.flow.index_of
    sampled = counts["address"].to_list()
    # Only the last row can be another function's, and copying a long name for each row is slow.
    functions = [function] * (counts.height - 1) + counts["function"].tail(1).to_list()
    awaited = Awaited(routine, executed, debug_build)
    behind = cache(awaited.behind)
    finders = {
        "barrier": awaited.at_barrier,
        "gmma": awaited.in_warpgroup,
        "warpgroup_arrive": awaited.in_warpgroup,
        "sleeping": awaited.asleep_on,
        "drain": awaited.draining,
    }

    def shares(causes: list[int], every: int, idle: int) -> Iterator[tuple[int, int, int]]:
        # With several causes, one that ran more often was awaited more often.
        weights = [executed[at] for at in causes]
        return zip(causes, split(every, weights), split(idle, weights), strict=True)

    moves: list[Move] = []
    for reason in MOVED_REASONS:
        for row, every, idle in _stalls(counts, reason):
            index = index_of.get(sampled[row])
            if index is None and reason == "drain" and sampled[row] > addresses[-1]:
                index = len(addresses)
            if index is None:
                continue
            start = (functions[row], sampled[row], reason, function)
            if reason in finders:
                for at, some, some_idle in shares(finders[reason](index), every, idle):
                    moves.append((*start, None, addresses[at], some, some_idle))
                continue
            for held, part, part_idle in shares(awaited.on_scoreboard(index, reason), every, idle):
                for at, some, some_idle in shares(behind(held), part, part_idle):
                    moves.append((*start, addresses[held], addresses[at], some, some_idle))
    return moves
