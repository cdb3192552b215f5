"""What each row of a table stands for."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import polars as pl

# The column in which a frame on screen says what kind each of its rows is.
ROW_KIND = "row_kind"


class RowKind(StrEnum):
    """What one row of a view stands for."""

    RESULT = "result"
    ORIGIN = "origin"
    FUNCTION = "function"
    LINE = "line"
    CALLING_LINE = "calling line"  # of the host, with the launches that it makes
    INSTRUCTION = "instruction"
    PTX = "PTX line"
    CALL = "call"
    LOOP = "loop"
    OPCODE = "opcode"
    REASON = "stall reason"
    FINDING = "finding"
    RULE = "rule"
    METRIC = "metric"
    MEASUREMENT = "measurement"  # a point of a chart
    INSTANCE = "instance"
    FACT = "fact"
    HEADING = "heading"


def of_kind(frame: pl.DataFrame, kind: RowKind) -> pl.DataFrame:
    return frame.with_columns(pl.lit(kind.value).alias(ROW_KIND))


def place_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the columns that locate an instruction or a line. A row that is neither has none."""
    names = ("file", "line") if row.get("address") is None else ("function", "address")
    return {} if any(row.get(name) is None for name in names) else {it: row[it] for it in names}
