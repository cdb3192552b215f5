"""The columns of the two frames that have a row per instruction. Importing this imports polars."""

from collections.abc import Iterable

import polars as pl

from ncutui.model.metrics import COUNTERS
from ncutui.model.stalls import stall_columns

# One inlined call: where it stands, and what it calls.
CALL = pl.Struct(
    {"file": pl.String, "line": pl.Int64, "library_file": pl.Boolean, "function": pl.String}
)

# What an instruction is and where it comes from.
DESCRIPTION = pl.Schema(
    {
        "address": pl.UInt64(),
        "function": pl.String(),
        "function_origin": pl.String(),  # whose the function is as a whole
        "origin": pl.String(),  # whose this instruction is
        "file": pl.String(),  # with `line`, the innermost place; null without a line
        "line": pl.Int64(),
        "library_file": pl.Boolean(),
        "calls": pl.List(CALL),  # the inlined calls that lead here, the outermost first
    }
)
# The sums of the stall columns. They are null in a result that was not sampled.
SAMPLE_TOTALS = ("samples", "not_issued")
# Only a merged profile has this: the names of the kernels that hold the instruction.
KERNELS = pl.Schema({"kernels": pl.List(pl.String)})
# What `Report.disassemble` returns.
DISASSEMBLY = pl.Schema({"address": pl.UInt64, "sass": pl.String, "ptx": pl.String})


def count_columns(columns: Iterable[str]) -> list[str]:
    """The columns that can be summed. Which stall reasons `columns` has varies with the GPU."""
    return [*SAMPLE_TOTALS, *stall_columns(list(columns)), *COUNTERS]
