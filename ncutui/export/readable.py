"""Tables for people to read: fewer columns, and numbers that line up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl
from rich.cells import cell_len, set_cell_size

from ncutui.model import units
from ncutui.model.metrics import COUNTERS
from ncutui.model.stalls import PREFIX
from ncutui.model.text import file_name

_ONLY_FOR_PROGRAMS = {
    *COUNTERS,
    *("not_issued_pct", "number", "description", "full_name", "interval_cycles", "ptx"),
    *("before_cycles", "after_cycles", "change_cycles", "before_id", "after_id"),
}
# What a narrow terminal goes without, in this order.
_DISPENSABLE = """global_sectors_ratio unresolved shared_conflict_ways avg_threads not_issued
    device_function process stream kind failed sub_launches nvtx title change_ns inclusive origin
    block grid kernel id function samples_pct status file"""
_IDENTIFIERS = ("id", "line", "before_line", "after_line", "call_line")
_GAP = "  "
_COMFORTABLE_TEXT, _SHORTEST_TEXT = 28, 8


@dataclass(frozen=True)
class TextColumn:
    title: str
    cells: Sequence[str]
    numeric: bool

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.title, *self.cells]))


def _cell(name: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and name not in _IDENTIFIERS:
        if name.endswith("_pct"):
            return units.change(value) if name == "change_pct" else units.percent(value)
        return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"
    return str(value).strip()


def for_people(table: pl.DataFrame) -> list[TextColumn]:
    """Leaves out the stall columns, for which `top_stall` stands, and columns that are blank."""
    return [
        TextColumn(
            column.name,
            [_cell(column.name, value) for value in column],
            column.dtype.is_numeric(),
        )
        for column in table
        if not column.name.startswith(PREFIX)
        and column.name not in _ONLY_FOR_PROGRAMS
        and (column.count() or table.is_empty())
    ]


def _for_terminal(columns: list[TextColumn], width: int) -> list[TextColumn]:
    by_title = {column.title: column for column in columns}
    for title in by_title.keys() & {"file", "call_file"}:
        names = [file_name(path) for path in by_title[title].cells]
        by_title[title] = replace(by_title[title], cells=names)
    if "source" in by_title and "function" in by_title:
        # A row without a line says whose samples it holds, even if `function` has to go.
        pairs = zip(by_title["source"].cells, by_title["function"].cells, strict=True)
        cells = [source or f"({function})" for source, function in pairs]
        by_title["source"] = replace(by_title["source"], cells=cells)
    subject = next((column.title for column in columns if column.title not in ("id", "kernel")), "")
    essential = {subject} | ({"id", "kernel"} if subject.endswith("duration_ns") else set())
    needs = {title: min(column.width, _COMFORTABLE_TEXT) for title, column in by_title.items()}
    for title in _DISPENSABLE.split():
        if sum(needs.values()) + len(_GAP) * (len(needs) - 1) <= width:
            break
        if title not in essential:
            needs.pop(title, None)
    return [by_title[title] for title in needs]


def _widths(columns: Sequence[TextColumn], room: int | None) -> list[int]:
    widths = [column.width for column in columns]
    texts = [index for index, column in enumerate(columns) if not column.numeric]
    while room and texts and sum(widths) + len(_GAP) * (len(widths) - 1) > room:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _SHORTEST_TEXT:
            break
        widths[widest] -= 1
    return widths


def aligned(columns: list[TextColumn], width: int | None) -> str:
    columns = _for_terminal(columns, width) if width else columns
    widths = _widths(columns, width)

    def fitted(text: str, column: TextColumn, size: int) -> str:
        if column.numeric:
            return text.rjust(size)
        cut = cell_len(text) > size
        return set_cell_size(text, size - 3) + "..." if cut else set_cell_size(text, size)

    rows = zip(*([column.title, *column.cells] for column in columns), strict=True)
    return "".join(_GAP.join(map(fitted, row, columns, widths)).rstrip() + "\n" for row in rows)
