"""Tables for people to read: fewer columns, and numbers that line up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl
from rich.cells import cell_len, set_cell_size

from ncutui.analysis.short_names import short_names
from ncutui.analysis.views.column import Column, Format
from ncutui.analysis.views.columns import SHARED, STALLS
from ncutui.model import units
from ncutui.model.stalls import PREFIX
from ncutui.model.text import file_name

_GAP = "  "
_COMFORTABLE_TEXT, _SHORTEST_TEXT = 28, 8


@dataclass(frozen=True)
class TextColumn:
    declared: Column
    cells: Sequence[str]
    numeric: bool

    @property
    def title(self) -> str:
        return self.declared.name

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.title, *self.cells]))


def _cell(shown_as: Format, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and shown_as is not Format.IDENTIFIER:
        if shown_as is Format.CHANGE:
            return units.change(value)
        if shown_as is Format.PERCENT:
            return units.percent(value)
        return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"
    return str(value).strip()


def _text_column(values: pl.Series, declared: Column) -> TextColumn:
    if declared.format is Format.NAME:
        lists = [each if isinstance(each, list) else [each] for each in values.to_list()]
        labels = short_names(name for names in lists for name in names if name)
        cells = [", ".join(labels[name] for name in names if name) for names in lists]
    else:
        cells = [_cell(declared.format, value) for value in values]
    return TextColumn(declared, cells, values.dtype.is_numeric())


def for_people(parts: Iterable[pl.DataFrame], columns: Sequence[Column]) -> list[TextColumn]:
    """Leaves out the columns that are declared for programs only, and those that are blank."""
    known = SHARED | {column.name: column for column in columns}

    def declared(name: str) -> Column:
        undeclared = STALLS if name.startswith(PREFIX) else Column(name, name, Format.NUMBER, "")
        return known.get(name, undeclared)

    table = pl.concat(
        part.select(name for name in part.columns if declared(name).for_people) for part in parts
    )
    return [
        _text_column(values, declared(values.name))
        for values in table
        if values.count() or table.is_empty()
    ]


def _for_terminal(columns: list[TextColumn], width: int) -> list[TextColumn]:
    by_title = {
        column.title: replace(column, cells=list(map(file_name, column.cells)))
        if column.declared.format is Format.PATH
        else column
        for column in columns
    }
    if "source" in by_title and "function" in by_title:
        # A row without a line says whose samples it holds, even if `function` has to go.
        pairs = zip(by_title["source"].cells, by_title["function"].cells, strict=True)
        cells = [source or f"({function})" for source, function in pairs]
        by_title["source"] = replace(by_title["source"], cells=cells)
    subject = next((column.title for column in columns if column.title not in ("id", "kernel")), "")
    needs = {title: min(column.width, _COMFORTABLE_TEXT) for title, column in by_title.items()}
    for column in sorted(columns, key=lambda column: -column.declared.dispensable):
        if sum(needs.values()) + len(_GAP) * (len(needs) - 1) <= width:
            break
        if column.declared.dispensable and column.title != subject:
            del needs[column.title]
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
