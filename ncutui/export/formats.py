"""A table as the bytes of a file, part by part. In every format, text from a report stays text."""

import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from ncutui.analysis.views.column import Column
from ncutui.export import stacks
from ncutui.export.readable import aligned, for_people

_FORMULA = r"^\s*[=+\-@]"
_NUMBER = r"^-\d+(\.\d+)?(e[-+]?\d+)?$"
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&!$]|(?<![^\W_])_|_(?![^\W_])")
_CHUNK_BYTES = 1 << 20

_Parts = Iterable[pl.DataFrame]


def _with_hex_addresses(table: pl.DataFrame) -> pl.DataFrame:
    if "address" not in table.columns:
        return table
    addresses = [None if address is None else hex(address) for address in table["address"]]
    return table.with_columns(pl.Series("address", addresses, pl.String))


def _inert(text: pl.Expr) -> pl.Expr:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    runnable = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return pl.when(runnable).then("'" + text).otherwise(text)


def _csv(parts: _Parts, *_: object) -> Iterator[bytes]:
    for number, part in enumerate(parts):
        part = part.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
        texts = [name for name, kind in part.schema.items() if kind == pl.String]
        part = part.with_columns(_inert(pl.col(name)).alias(name) for name in texts)
        part.write_csv(buffer := io.BytesIO(), include_header=not number)
        yield buffer.getvalue()


def _json(parts: _Parts, *_: object) -> Iterator[bytes]:
    separator = b"["
    for part in parts:
        if part.height:
            yield separator + part.write_json().encode()[1:-1]
            separator = b","
    yield b"[]\n" if separator == b"[" else b"]\n"


def _parquet(parts: _Parts, *_: object) -> Iterator[bytes]:
    """A Parquet file ends with an index of all its rows, so the parts wait on disk."""
    with tempfile.TemporaryDirectory(prefix="ncutui-") as folder:
        paths = []
        for number, part in enumerate(parts):
            paths.append(Path(folder, f"{number}.parquet"))
            part.write_parquet(paths[-1])
        pl.scan_parquet(paths, glob=False).sink_parquet(whole := Path(folder, "whole"))
        with whole.open("rb") as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def _markdown(parts: _Parts, declared: Sequence[Column], _: object) -> Iterator[bytes]:
    columns = for_people(parts, declared)

    def line(cells: Iterable[str]) -> bytes:
        return f"| {' | '.join(cells)} |\n".encode()

    rows = zip(*(column.cells for column in columns), strict=True)
    yield b"".join(
        [
            line(markdown_text(column.title) for column in columns),
            line("---:" if column.numeric else "---" for column in columns),
            *(line(map(markdown_text, row)) for row in rows),
        ]
    )


def _aligned(parts: _Parts, declared: Sequence[Column], width: int | None) -> Iterator[bytes]:
    yield aligned(for_people(parts, declared), width).encode()


_WRITERS: dict[str, Callable[[_Parts, Sequence[Column], int | None], Iterator[bytes]]] = {
    "csv": _csv,
    "json": _json,
    "parquet": _parquet,
    "markdown": _markdown,
    "table": _aligned,
    "pprof": stacks.pprof,
    "folded": stacks.folded,
}


def stream(
    parts: _Parts, format_name: str, columns: Sequence[Column] = (), width: int | None = None
) -> Iterator[bytes]:
    """`width` is that of the terminal that an aligned table must fit."""
    return _WRITERS[format_name](map(_with_hex_addresses, parts), columns, width)


def render(
    table: pl.DataFrame, format_name: str, width: int | None = None, columns: Sequence[Column] = ()
) -> bytes:
    return b"".join(stream([table], format_name, columns, width))
