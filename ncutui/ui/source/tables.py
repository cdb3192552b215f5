"""How each location of the source pane is drawn and exported."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass.operands import parse
from ncutui.analysis.views import columns, instruction, line
from ncutui.analysis.views.column import Column
from ncutui.analysis.views.exported import identified, picked
from ncutui.analysis.views.view import ROW_KIND, RowKind, View
from ncutui.model.names import short_name
from ncutui.model.origins import INTERNAL, UNATTRIBUTED
from ncutui.model.source import SourceText
from ncutui.model.text import file_name, place
from ncutui.ui.source.frames import rows_of
from ncutui.ui.source.location import Listing, NumberStyle, PaneLocation
from ncutui.ui.source.marks import Marks
from ncutui.ui.source.number_columns import number_columns
from ncutui.ui.source.trees import as_tree
from ncutui.ui.widgets.cells import declared_columns, loop_name, short_address
from ncutui.ui.widgets.highlight import sass_spans
from ncutui.ui.widgets.spans import Spans, fit, joined, shortened, spans, without_first
from ncutui.ui.widgets.table_spec import TableColumn, TableSpec

# The least room that text wants, on a wide screen and on a narrow one.
_SOURCE_WIDTHS, _SASS_WIDTHS, _RANKED_WIDTHS, _TREE_WIDTHS = (70, 42), (52, 34), (40, 28), (56, 36)
_CRAMPED = 60


def _code_column(
    title: str, cell: Callable[[Row, int], Spans], widths: tuple[int, int] = _SOURCE_WIDTHS
) -> TableColumn:
    return TableColumn(title, widths[0], cell, flexible=True, narrow_width=widths[1])


def _sass(text: str) -> Spans:
    """A branch's target is written as the address column writes it."""
    target = parse(text).target
    if target is None:
        return sass_spans(text)
    return sass_spans(re.sub(rf"(`\(\.L\w+\) )?{target:#x}", short_address(target), text))


def _stand_in(row: Row) -> Spans:
    """For a line without text: whose it is, and its hottest instruction."""
    if row["origin"] in (INTERNAL, UNATTRIBUTED):
        return [(row["function"], "dim")]
    owner = [(f"(in {short_name(row['function'])})", "dim")] if row["function"] else []
    return joined([_sass(row["hottest_sass"] or "") if row["line"] else [], owner])


def _where(row: Row, width: int) -> Spans:
    number = row["line"] or row.get("before_line")
    return [(shortened(place(row["file"], number), width), "dim")] if row["file"] and number else []


def _function_column() -> TableColumn:
    def cell(row: Row, width: int) -> Spans:
        return [(shortened(short_name(row["function"]), width), row["origin"])]

    return TableColumn("Function", 24, cell, optional=6)


def _annotated(name: TableColumn, source: Callable[[str], SourceText]) -> TableColumn:
    """A name is followed by where it is called, and by what became of it. A loop is its lines."""

    def cell(row: Row, width: int) -> Spans:
        if row[ROW_KIND] == RowKind.LOOP and row["depth"]:
            text = source(row["file"]).line(row["line"]) if row["line"] else None
            return joined([[(loop_name(row), "dim" if text else "")], [((text or "").strip(), "")]])
        called = row[ROW_KIND] == RowKind.CALL and row["call_file"] and row["call_line"]
        notes = [
            called and place(row["call_file"], row["call_line"]),
            row.get("kind") if row.get("kind") in ("call", "recursion") else "",
            row.get("inferred") and "inferred",
            row.get("status"),
        ]
        return joined([spans(name.cell(row, width)), *([(note, "dim")] for note in notes if note)])

    return replace(name, cell=cell)


@dataclass(frozen=True)
class SourceTables:
    analysis: ProfileAnalysis
    style: NumberStyle
    # A line of a file in colour, or None while it has not been lexed.
    coloured: Callable[[str, int], Spans | None]
    marks: Marks
    folded: Collection[int]  # rows of a tree

    def of(self, where: PaneLocation) -> TableSpec:
        rows = rows_of(self.analysis, where)
        if not rows.width:
            return TableSpec()
        match where.shows:
            case Listing.SOURCE:
                return self._source(rows)
            case Listing.MIXED:
                return self._mixed(rows)
            case Listing.SASS | instruction.VIEW:
                return self._instructions(rows)
            case line.VIEW:
                return self._ranked_lines(rows)
            case view:
                return self._declared(view, rows, is_whole=where.subset is None)

    def _spec(
        self,
        view: View[ProfileAnalysis],
        rows: pl.DataFrame,
        own: Sequence[TableColumn],
        scale: pl.DataFrame | None = None,
        more: Sequence[Column] = (),
    ) -> TableSpec:
        analysis, options = self.analysis, self.analysis.options
        compared = view.comparison.columns if view.comparison and analysis.baseline else ()
        gained = set(rows.columns) - {each.name for each in view.columns}
        declared = (*view.columns, *more, *(each for each in compared if each.name in gained))
        # Only a listing is scaled by other rows than its own.
        scale, is_listing = (rows, False) if scale is None else (scale, True)
        return TableSpec(
            rows,
            [*number_columns(analysis, self.style, view, rows.columns, scale, is_listing), *own],
            key=view.key,
            name=view.name if view.tree else f"{view.name}s",
            declared=declared,
            export=lambda chosen: identified(
                picked(chosen, declared, options), analysis.profile.results
            ),
        )

    def _in_order_of_export(self, view: View[ProfileAnalysis], spec: TableSpec) -> TableSpec:
        """The screen may order a view its own way. A file has the order of `ncutui export`."""
        key = list(view.key)

        def export(chosen: pl.DataFrame) -> pl.DataFrame:
            ranked = self.analysis.table(view)
            return spec.export(
                ranked.join(chosen, key, "semi", nulls_equal=True, maintain_order="left")
            )

        return replace(spec, export=export) if key else spec

    def _heat(self, rows: pl.DataFrame) -> str:
        return self.analysis.options.rank_column(rows.columns)

    def _mark(self) -> TableColumn:
        return TableColumn("", 1, partial(self.marks.note, self.analysis))

    def _text(self, row: Row, width: int) -> Spans:
        if row["source"] is None:
            return _stand_in(row)
        text = self.coloured(row["file"], row["line"]) or [(row["source"], "")]
        # Where room is short, indentation gives up half of its own.
        indent = len(row["source"]) - len(row["source"].lstrip())
        return without_first(text, indent // 2 if width < _CRAMPED else 0)

    def _instruction(self, row: Row, _: int) -> Spans:
        if row["sass"]:
            return _sass(row["sass"])
        if row["origin"] in (INTERNAL, UNATTRIBUTED):
            return [(row["function"], "dim")]
        code = self.analysis.code
        return [] if code.complete or code.problem else [("disassembling…", "dim")]

    def _line_number(self, rows: pl.DataFrame) -> TableColumn:
        def cell(row: Row, _: int) -> Spans:
            return [(str(row["line"]), "dim")] if row[ROW_KIND] == RowKind.LINE else []

        return TableColumn("Line", max(4, len(str(rows["line"].max()))), cell, right=True)

    def _source(self, rows: pl.DataFrame) -> TableSpec:
        own = [self._line_number(rows), self._mark(), _code_column("", self._text)]
        spec = self._spec(line.VIEW, rows, own, line.located_lines(self.analysis))
        return replace(spec, key=("line",), searched=("source",), heat=self._heat(rows))

    def _mixed(self, rows: pl.DataFrame) -> TableSpec:
        is_line = pl.col(ROW_KIND) == RowKind.LINE.value

        def cell(row: Row, width: int) -> Spans:
            if row[ROW_KIND] == RowKind.LINE:
                return self._text({**row, "hottest_sass": None}, width)
            link = fit(self.marks.link(row, 0), 3, right=True)
            return [
                *link,
                (f" {short_address(row['address'])}  ", "dim"),
                *self._instruction(row, width),
            ]

        def resolve(chosen: pl.DataFrame) -> pl.DataFrame:
            """A line stands for its instructions, if it has any."""
            whole = pl.col("line").is_in(chosen.filter(is_line)["line"].to_list())
            single = pl.col("address").is_in(chosen["address"].drop_nulls().to_list())
            stands_alone = ~is_line | (pl.len().over("line") == 1)
            with_text = rows.with_columns(pl.col("source").first().over("line"))
            return with_text.filter(stands_alone & (whole | single))

        own = [self._line_number(rows), self._mark(), _code_column("", cell)]
        scale = line.located_lines(self.analysis)
        return replace(
            self._spec(instruction.VIEW, rows, own, scale, more=[columns.SOURCE]),
            key=("line", "address"),
            searched=("source", "sass"),
            heat=self._heat(rows),
            resolve=resolve,
        )

    def _instructions(self, rows: pl.DataFrame) -> TableSpec:
        own = [
            *declared_columns([instruction.ADDRESS], rows, flexible=False),
            self._mark(),
            TableColumn("", 2, self.marks.link, right=True),
            _code_column(instruction.SASS.label, self._instruction, _SASS_WIDTHS),
            *([TableColumn("Line", 20, _where, optional=5)] if rows["line"].count() else []),
            _function_column(),
        ]
        spec = self._spec(instruction.VIEW, rows, own)
        if not self.analysis.baseline:
            spec = self._in_order_of_export(instruction.VIEW, spec)
        elif "removed" in rows["status"]:
            spec = replace(spec, key=(*spec.key, instruction.BEFORE_ADDRESS.name))
        return replace(spec, searched=("sass", "function"), heat=self._heat(rows))

    def _ranked_lines(self, rows: pl.DataFrame) -> TableSpec:
        def text(row: Row, _: int) -> Spans:
            return _stand_in(row) if row["source"] is None else [(row["source"].strip(), "")]

        files = rows["file"].drop_nulls().unique()
        longest = max((len(file_name(file)) for file in files), default=0)
        width = min(32, longest + 1 + len(str(rows["line"].max())))
        own = [
            TableColumn("Line", width, _where, narrow_width=min(width, 17)),
            self._mark(),
            _code_column("", text, _RANKED_WIDTHS),
            _function_column(),
            *declared_columns([columns.KERNELS], rows, flexible=False),
        ]
        key = (*line.LINE_KEY, "before_line") if self.analysis.baseline else line.LINE_KEY
        spec = self._spec(line.VIEW, rows, own)
        return replace(spec, key=key, searched=("source", "file", "function"))

    def _declared(
        self, view: View[ProfileAnalysis], rows: pl.DataFrame, is_whole: bool
    ) -> TableSpec:
        """Any other view of samples, from its declaration alone."""
        whole = self.analysis.total()[self.analysis.options.weight]
        *others, name = declared_columns(view.shown, rows, whole if self.style.percent else None)
        if view.tree:
            name = replace(name, width=_TREE_WIDTHS[0], narrow_width=_TREE_WIDTHS[1])
        kernels = declared_columns([columns.KERNELS], rows, flexible=False)
        spec = self._spec(
            view, rows, [*others, _annotated(name, self.analysis.profile.source), *kernels]
        )
        searched = [each.name for each in view.shown if rows.schema.get(each.name) == pl.String]
        spec = replace(spec, searched=searched)
        if view.tree:
            return as_tree(spec, self.folded)
        return self._in_order_of_export(view, spec) if is_whole else spec
