"""Each view of the lower pane as a sheet."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.views import columns
from ncutui.analysis.views.line import LINE_KEY
from ncutui.model import units
from ncutui.model.origins import INTERNAL, ORIGIN_LABELS, UNATTRIBUTED
from ncutui.model.text import file_name, place
from ncutui.ui.source.number_columns import measures
from ncutui.ui.source.place import Look, Place, View
from ncutui.ui.widgets.cells import count, short_address
from ncutui.ui.widgets.highlight import sass_spans
from ncutui.ui.widgets.spans import Spans, joined, shortened, without_first
from ncutui.ui.widgets.table_spec import Column, TableSpec

_CODE_WIDTH, _NARROW_CODE_WIDTH = 70, 44
_CRAMPED = 60
_STATUS_MARKS = {"added": ("+", "worse"), "removed": ("-", "better"), "edited": ("*", "warning")}


def _code_column(title: str, cell: Callable[[Row, int], Spans], width: int = _CODE_WIDTH) -> Column:
    return Column(title, width, cell, flexible=True, narrow_width=min(width, _NARROW_CODE_WIDTH))


def _stand_in(row: Row) -> Spans:
    """For a line without text: whose it is, and its hottest instruction."""
    if row["origin"] in (INTERNAL, UNATTRIBUTED):
        return [(row["function"], "dim")]
    owner = [(f"(in {row['function']})", "dim")] if row["function"] else []
    return joined([sass_spans(row["hottest_sass"] or "") if row["line"] else [], owner])


def _where(row: Row, width: int) -> Spans:
    line = row["line"] or row.get("before_line")
    if row["file"] and line:
        return [(shortened(place(row["file"], line), width), "dim")]
    return []


@dataclass(frozen=True)
class SourceTables:
    analysis: ProfileAnalysis
    look: Look
    # A line of a file in colour, or None while it has not been lexed.
    coloured: Callable[[str, int], Spans | None]
    folded: Collection[int]  # rows of the inline tree

    def of(self, where: Place) -> TableSpec:
        match where.view:
            case View.SOURCE:
                return self._source(where.file or "")
            case View.MIXED:
                return self._mixed(where.file or "")
            case View.SASS:
                return self._sass()
            case View.RANKED:
                return self._ranked(where.function)
            case View.FUNCTIONS:
                return self._functions()
            case View.INLINE:
                return self._inline()

    def _table_spec(
        self, by: str, frame: pl.DataFrame, own: list[Column], scale: pl.DataFrame | None = None
    ) -> TableSpec:
        analysis = self.analysis
        scale = frame if scale is None else scale
        return TableSpec(
            frame,
            [*measures(analysis, self.look, frame.columns, scale), *own],
            heat=analysis.options.rank_column(frame.columns),
            name=by if by == "inline" else f"{by}s",
            export=lambda rows: columns.finished(
                rows, by, analysis.profile.results, analysis.options
            ),
        )

    def _mark(self) -> Column:
        markers = self.analysis.markers()

        def cell(row: Row, _: int) -> Spans:
            if row.get("status") in _STATUS_MARKS:
                return [_STATUS_MARKS[row["status"]]]
            return [("!", "warning")] if markers.of(row) else []

        return Column("", 1, cell)

    def _text(self, row: Row, width: int) -> Spans:
        if row["source"] is None:
            return _stand_in(row)
        line = self.coloured(row["file"], row["line"]) or [(row["source"], "")]
        # Where room is short, indentation gives up half of its own.
        indent = len(row["source"]) - len(row["source"].lstrip())
        return without_first(line, indent // 2 if width < _CRAMPED else 0)

    def _instruction(self, row: Row, _: int) -> Spans:
        if row["sass"]:
            return sass_spans(row["sass"])
        hidden = row["origin"] in (INTERNAL, UNATTRIBUTED)
        waiting = not (hidden or self.analysis.code.complete or self.analysis.code.problem)
        return [("disassembling…" if waiting else row["function"], "dim")]

    def _line_number(self, frame: pl.DataFrame) -> Column:
        def cell(row: Row, _: int) -> Spans:
            return [] if row.get("address") is not None else [(str(row["line"]), "dim")]

        return Column("Line", max(4, len(str(frame["line"].max()))), cell, right=True)

    def _source(self, file: str) -> TableSpec:
        frame = self.analysis.listing(file)
        own = [self._line_number(frame), self._mark(), _code_column("", self._text)]
        spec = self._table_spec("line", frame, own, self.analysis.located_lines())
        return replace(spec, key=("line",), searched=("source",))

    def _mixed(self, file: str) -> TableSpec:
        analysis = self.analysis
        lines = analysis.listing(file)
        code = analysis.instructions().filter(file=file)
        if analysis.baseline:
            code = code.with_columns(after_samples=analysis.options.weight)
        frame = pl.concat([lines, code], how="diagonal").sort("line", "address")

        def cell(row: Row, width: int) -> Spans:
            if row["address"] is None:
                return self._text({**row, "hottest_sass": None}, width)
            return [
                (f"    {short_address(row['address'])}  ", "dim"),
                *self._instruction(row, width),
            ]

        def resolve(rows: pl.DataFrame) -> pl.DataFrame:
            """A line stands for its instructions, if it has any."""
            whole = rows.filter(pl.col("address").is_null())["line"].to_list()
            single = rows["address"].drop_nulls().to_list()
            chosen = pl.col("line").is_in(whole) | pl.col("address").is_in(single)
            stands_alone = pl.col("address").is_not_null() | (pl.len().over("line") == 1)
            return frame.with_columns(pl.col("source").first().over("line")).filter(
                stands_alone & chosen
            )

        own = [self._line_number(frame), self._mark(), _code_column("", cell)]
        spec = self._table_spec("instruction", frame, own, analysis.located_lines())
        return replace(spec, key=("line", "address"), searched=("source", "sass"), resolve=resolve)

    def _sass(self) -> TableSpec:
        frame = self.analysis.instructions()
        own = [
            Column("Addr", 5, lambda row, _: [(short_address(row["address"]), "dim")]),
            self._mark(),
            _code_column("SASS", self._instruction, 52),
        ]
        if frame["line"].count():
            own.append(Column("Line", 20, _where, optional=5))
        own.append(
            Column("Function", 24, lambda r, w: [(shortened(r["function"], w), "dim")], optional=6)
        )
        spec = self._table_spec("instruction", frame, own)
        return replace(spec, key=("function", "address"), searched=("sass", "function"))

    def _ranked(self, function: str | None) -> TableSpec:
        def text(row: Row, _: int) -> Spans:
            if row["source"] is not None:
                return [(row["source"].strip(), "")]
            return _stand_in(row)

        analysis = self.analysis
        frame = analysis.lines() if function is None else analysis.lines_of(function)
        longest = max(
            (len(file_name(file)) for file in frame["file"].drop_nulls().unique()), default=0
        )
        width = min(32, longest + 1 + len(str(frame["line"].max())))
        own = [
            Column("Line", width, _where, narrow_width=min(width, 17)),
            self._mark(),
            _code_column("", text, 40),
            Column(
                "Function",
                24,
                lambda r, w: [(shortened(r["function"], w), r["origin"])],
                optional=6,
            ),
        ]
        key = (*LINE_KEY, "before_line") if analysis.baseline else LINE_KEY
        spec = self._table_spec("line", frame, own)
        return replace(spec, key=key, searched=("source", "file", "function"), heat=None)

    def _functions(self) -> TableSpec:
        frame, weight = self.analysis.functions(), self.analysis.options.weight
        if not self.analysis.baseline:
            order = {origin: rank for rank, origin in enumerate(ORIGIN_LABELS)}
            frame = frame.sort(
                pl.col("origin").replace_strict(order, default=0), maintain_order=True
            )

        def inlined(row: Row, _: int) -> Spans:
            part = row["inlined_library"] or None
            return [
                (units.share(part, row[weight]) if self.look.percent else count(part), "library")
            ]

        def name(row: Row, _: int) -> Spans:
            return [(row["function"], ""), (f"  {row.get('status') or ''}", "dim")]

        own = [
            Column("Origin", 12, lambda row, _: [(row["origin"], row["origin"])], narrow_width=8),
            _code_column("Function", name, 32),
        ]
        if frame["inlined_library"].sum():
            own.insert(1, Column("Inlined lib", 11, inlined, right=True))
        spec = self._table_spec("function", frame, own)
        return replace(spec, key=("function",), searched=("function",), heat=None)

    def _inline(self) -> TableSpec:
        tree = self.analysis.inline_tree().with_row_index("node")
        depths = tree["depth"].to_list()
        ends = subtree_ends(depths)
        hidden = {row for node in self.folded for row in range(node + 1, ends[node])}

        def name(row: Row, _: int) -> Spans:
            node = row["node"]
            fold = "  " if ends[node] == node + 1 else "▸ " if node in self.folded else "▾ "
            site = (
                f"  {place(row['call_file'], row['call_line'])}"
                if row["call_file"] and row["call_line"]
                else ""
            )
            role = "" if row["depth"] else "strong"
            return [
                ("  " * row["depth"] + fold, "dim"),
                (row["function"] or "(unnamed)", role),
                (site, "dim"),
            ]

        def resolve(rows: pl.DataFrame) -> pl.DataFrame:
            """A folded row stands for all that it hides."""
            nodes = {
                row
                for node in rows["node"]
                for row in range(node, ends[node] if node in self.folded else node + 1)
            }
            return tree[sorted(nodes)]

        frame = tree.with_columns(
            has_children=pl.Series([end > at + 1 for at, end in enumerate(ends)], dtype=pl.Boolean)
        )
        frame = frame.filter(~pl.col("node").is_in(list(hidden)))
        spec = self._table_spec("inline", frame, [_code_column("Call", name, 40)])
        return replace(spec, key=("node",), searched=("function",), heat=None, resolve=resolve)


def subtree_ends(depths: list[int]) -> list[int]:
    """For each row of a depth-first list, the first row after its descendants."""
    ends = [len(depths)] * len(depths)
    open_rows: list[int] = []
    for row, depth in enumerate(depths):
        while open_rows and depths[open_rows[-1]] >= depth:
            ends[open_rows.pop()] = row
        open_rows.append(row)
    return ends
