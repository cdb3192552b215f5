"""A table as the bytes of a file. In every format, text from a report stays text."""

import io
import re

import polars as pl

from ncutui.export.readable import aligned, for_people

_FORMULA = r"^\s*[=+\-@]"
_NUMBER = r"^-\d+(\.\d+)?(e[-+]?\d+)?$"
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&!$]|(?<![^\W_])_|_(?![^\W_])")


def _with_hex_addresses(table: pl.DataFrame) -> pl.DataFrame:
    if "address" not in table.columns:
        return table
    addresses = [None if address is None else hex(address) for address in table["address"]]
    return table.with_columns(pl.Series("address", addresses, pl.String))


def _inert(text: pl.Expr) -> pl.Expr:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    runnable = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return pl.when(runnable).then("'" + text).otherwise(text)


def _csv(table: pl.DataFrame) -> bytes:
    texts = [name for name, kind in table.schema.items() if kind == pl.String]
    table = table.with_columns(_inert(pl.col(name)).alias(name) for name in texts)
    return table.write_csv().encode()


def _markdown(table: pl.DataFrame) -> bytes:
    columns = for_people(table)

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    def escaped(cell: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", cell)

    rows = zip(*(column.cells for column in columns), strict=True)
    return "".join(
        [
            line([escaped(column.title) for column in columns]),
            line(["---:" if column.numeric else "---" for column in columns]),
            *(line(list(map(escaped, row))) for row in rows),
        ]
    ).encode()


def _parquet(table: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    table.write_parquet(buffer)
    return buffer.getvalue()


def render(table: pl.DataFrame, format_name: str, width: int | None = None) -> bytes:
    """`width` is that of the terminal that an aligned table must fit."""
    table = _with_hex_addresses(table)
    match format_name:
        case "json":
            return table.write_json().encode() + b"\n"
        case "markdown":
            return _markdown(table)
        case "table":
            return aligned(for_people(table), width).encode()
        case "parquet":
            return _parquet(table)
        case _:
            return _csv(table)
