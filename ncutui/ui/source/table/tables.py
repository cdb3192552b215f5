"""How each location of the source pane is drawn and exported."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from ncutui.analysis.profile import columns
from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.column import Column
from ncutui.analysis.profile.lines import LINE_KEY
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.profile.rows import ROW_KIND, RowKind
from ncutui.analysis.views import instruction, line, opcode, ptx
from ncutui.analysis.views.exported import identified, picked
from ncutui.analysis.views.view import View
from ncutui.model.names import short_name
from ncutui.model.origins import INTERNAL, UNATTRIBUTED
from ncutui.ui.source.code_text import ptx_text, sass_text
from ncutui.ui.source.frames import rows_of
from ncutui.ui.source.location import PTX_KEY, Listing, NumberStyle, PaneLocation
from ncutui.ui.source.table.calling_table import calling_table
from ncutui.ui.source.table.marks import ARROW_WIDTH, LINK_WIDTH, CursorColumn, Marks
from ncutui.ui.source.table.number_columns import number_columns
from ncutui.ui.source.table.text_columns import (
    annotated,
    code_column,
    function_column,
    place_column,
    stand_in,
    with_meaning,
)
from ncutui.ui.source.table.trees import as_tree
from ncutui.ui.widgets.cells import declared_column, declared_columns, short_address
from ncutui.ui.widgets.spans import Spans, without_first
from ncutui.ui.widgets.table_spec import TableColumn, TableSpec

# The least room that text wants, on a wide screen and on a narrow one.
_SOURCE_WIDTHS, _SASS_WIDTHS, _RANKED_WIDTHS, _TREE_WIDTHS = (70, 42), (52, 34), (40, 28), (56, 36)
_HOST_WIDTHS = (60, 44)
_CRAMPED = 60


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
                return self._instructions(rows, is_listing=not where.view)
            case Listing.PTX | ptx.VIEW:
                return self._ptx(rows)
            case Listing.CALLERS:
                return self._calling_lines(rows)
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
            return stand_in(row)
        text = self.coloured(row["file"], row["line"]) or [(row["source"], "")]
        # Where room is short, indentation gives up half of its own.
        indent = len(row["source"]) - len(row["source"].lstrip())
        return without_first(text, indent // 2 if width < _CRAMPED else 0)

    def _instruction(self, row: Row, _: int) -> Spans:
        return sass_text(row["sass"]) if row["sass"] else self._missing_code(row)

    def _missing_code(self, row: Row) -> Spans:
        if row["origin"] in (INTERNAL, UNATTRIBUTED):
            return [(row["function"], "dim")]
        code = self.analysis.code
        return [] if code.complete or code.problem else [("disassembling…", "dim")]

    def _line_number(self, rows: pl.DataFrame) -> TableColumn:
        """An instruction has no number, and shows how it is tied to the cursor's instead."""

        def cell(row: Row, width: int) -> Spans:
            is_line = row[ROW_KIND] in (RowKind.LINE, RowKind.CALLING_LINE)
            return [(str(row["line"]), "dim")] if is_line else self.marks.link(row, width)

        width = max(4, len(str(rows["line"].max())))
        return CursorColumn("Line", width, cell, right=True, exports=("line",))

    def _source(self, rows: pl.DataFrame) -> TableSpec:
        own = [
            self._line_number(rows),
            self._mark(),
            code_column("", self._text, ["source"], _SOURCE_WIDTHS),
        ]
        spec = self._spec(line.VIEW, rows, own, line.located_lines(self.analysis))
        return replace(spec, key=("line",), searched=("source",), heat=self._heat(rows))

    def _calling_lines(self, rows: pl.DataFrame) -> TableSpec:
        def text(row: Row, width: int) -> Spans:
            if row["source"] is None:
                return [(f"(in {short_name(row['caller'])})", "dim")]
            return self._text(row, width)

        own = [
            self._line_number(rows),
            self._mark(),
            code_column("", text, ["source"], _HOST_WIDTHS),
        ]
        return calling_table(self.analysis, rows, self.style.percent, own)

    def _mixed(self, rows: pl.DataFrame) -> TableSpec:
        is_line = pl.col(ROW_KIND) == RowKind.LINE.value

        def cell(row: Row, width: int) -> Spans:
            if row[ROW_KIND] == RowKind.LINE:
                return self._text({**row, "hottest_sass": None}, width)
            return [
                (f"    {short_address(row['address'])}  ", "dim"),
                *self._instruction(row, width),
            ]

        def resolve(chosen: pl.DataFrame) -> pl.DataFrame:
            """Replace each line among the rows by its instructions, if it has any."""
            whole = pl.col("line").is_in(chosen.filter(is_line)["line"].to_list())
            single = pl.col("address").is_in(chosen["address"].drop_nulls().to_list())
            stands_alone = ~is_line | (pl.len().over("line") == 1)
            with_text = rows.with_columns(pl.col("source").first().over("line"))
            return with_text.filter(stands_alone & (whole | single))

        own = [
            self._line_number(rows),
            self._mark(),
            code_column("", cell, ["address", "source", "sass"], _SOURCE_WIDTHS),
        ]
        scale = line.located_lines(self.analysis)
        return replace(
            self._spec(instruction.VIEW, rows, own, scale, more=[columns.SOURCE]),
            key=("line", "address"),
            searched=("source", "sass"),
            heat=self._heat(rows),
            resolve=resolve,
        )

    def _instructions(self, rows: pl.DataFrame, is_listing: bool) -> TableSpec:
        own = [
            *declared_columns([instruction.ADDRESS], rows, flexible=False),
            self._mark(),
            # Arrows make sense only where the rows come in the order of their addresses.
            CursorColumn("", LINK_WIDTH + ARROW_WIDTH, self.marks.link_and_arrow)
            if is_listing
            else CursorColumn("", LINK_WIDTH, self.marks.link, right=True),
            code_column(instruction.SASS.label, self._instruction, ["sass"], _SASS_WIDTHS),
            *([place_column(rows, 20, optional=5)] if rows["line"].count() else []),
            function_column(rows),
        ]
        spec = self._spec(instruction.VIEW, rows, own)
        if not self.analysis.baseline:
            spec = self._in_order_of_export(instruction.VIEW, spec)
        elif "removed" in rows["status"]:
            spec = replace(spec, key=(*spec.key, instruction.BEFORE_ADDRESS.name))
        return replace(spec, searched=("sass", "function"), heat=self._heat(rows))

    def _ptx_cell(self, row: Row, _: int) -> Spans:
        if row["ptx"]:
            return ptx_text(row["ptx"])
        if row["opcodes"]:
            return [("(SASS that has no PTX)", "dim")]
        return self._missing_code(row)

    def _ptx(self, rows: pl.DataFrame) -> TableSpec:
        opcodes = declared_column(ptx.OPCODES, 18, optional=4)
        own = [
            self._mark(),
            code_column(ptx.PTX.label, self._ptx_cell, ["ptx"], _SASS_WIDTHS),
            opcodes,
            *([place_column(rows, 13, optional=1)] if rows["line"].count() else []),
            function_column(rows),
        ]
        spec = self._in_order_of_export(ptx.VIEW, self._spec(ptx.VIEW, rows, own))
        searched = ("ptx", "opcodes", "function")
        return replace(spec, key=PTX_KEY, searched=searched, heat=self._heat(rows), name="ptx")

    def _ranked_lines(self, rows: pl.DataFrame) -> TableSpec:
        def text(row: Row, _: int) -> Spans:
            return stand_in(row) if row["source"] is None else [(row["source"].strip(), "")]

        own = [
            place_column(rows, 17),
            self._mark(),
            code_column("", text, ["source"], _RANKED_WIDTHS),
            function_column(rows),
            *self._kernels_column(rows),
        ]
        key = (*LINE_KEY, "before_line") if self.analysis.baseline else LINE_KEY
        spec = self._spec(line.VIEW, rows, own)
        return replace(spec, key=key, searched=("source", "file", "function"))

    def _kernels_column(self, rows: pl.DataFrame) -> list[TableColumn]:
        """The column that names each row's kernels, only if different kernels are merged."""
        names = {result.name for result in self.analysis.profile.results}
        return declared_columns([columns.KERNELS] * (len(names) > 1), rows, flexible=False)

    def _declared(
        self, view: View[ProfileAnalysis], rows: pl.DataFrame, is_whole: bool
    ) -> TableSpec:
        """Any other view of samples, from its declaration alone."""
        whole = self.analysis.total()[self.analysis.options.weight]
        *others, name = declared_columns(view.shown, rows, whole if self.style.percent else None)
        if view.tree:
            name = replace(name, width=_TREE_WIDTHS[0], narrow_width=_TREE_WIDTHS[1])
        if view is opcode.VIEW:
            name = with_meaning(name, rows["opcode"])
        if view.rows is RowKind.LOOP:
            name = replace(name, exports=("function", "file", "line", "last_line"))
        kernels = self._kernels_column(rows)
        spec = self._spec(
            view, rows, [*others, annotated(name, self.analysis.profile.source), *kernels]
        )
        searched = [each.name for each in view.shown if rows.schema.get(each.name) == pl.String]
        spec = replace(spec, searched=searched)
        if view.tree:
            return as_tree(spec, self.folded)
        return self._in_order_of_export(view, spec) if is_whole else spec
