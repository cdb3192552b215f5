"""What the page of charts holds, and how it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ncutui.ui.charts.chart import Chart
from ncutui.ui.charts.names import TITLES
from ncutui.ui.widgets.note import wrap
from ncutui.ui.widgets.pane import Export
from ncutui.ui.widgets.spans import Span, Spans

# From this many lines on, blank ones set the text apart from the chart.
_ROOMY = 24
_LONGEST_LINE = 150


@dataclass(frozen=True)
class ChartPage:
    """Without a chart, the notes say why."""

    chart: Chart | None = None
    notes: Sequence[str] = ()
    export: Export | None = None

    def lines(self, name: str, width: int, height: int) -> list[Spans]:
        gap: list[Spans] = [[]] * (height >= _ROOMY or self.chart is None)
        texts = [(self.chart.sentence(), "")] if self.chart else []
        texts += [(note, "dim" if self.chart else "") for note in self.notes]
        words = [line for text in texts for line in wrap([text], min(width, _LONGEST_LINE))]
        lines = [_tabs(name), *gap, *words, *gap]
        room = max(1, height - len(lines))
        drawn = self.chart.draw(width, room) if self.chart else []
        return [*lines, *[[]] * (not gap and len(drawn) < room), *drawn]


def _tabs(current: str) -> list[Span]:
    return [
        (f"[{title}] ", "accent") if name == current else (f" {title}  ", "dim")
        for name, title in TITLES.items()
    ]
