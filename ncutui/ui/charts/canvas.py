"""The widget that shows a chart, and repaints only the lines that change."""

from collections.abc import Callable, Sequence
from itertools import groupby, zip_longest

from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from ncutui.ui.environment import environment
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Spans, fit, strip

Painter = Callable[[int, int], Sequence[Spans]]


class Canvas(Widget):
    """A widget that shows the lines that its `paint` function draws for its width and height."""

    def __init__(self, paint: Painter) -> None:
        super().__init__()
        self._paint = paint
        self._lines: Sequence[Spans] = ()
        self._painted_at: Size | None = None

    def repaint(self) -> None:
        old, (width, height) = self._lines, self.size
        if self._painted_at != self.size:
            self.refresh()
            return
        self._lines = self._paint(width, height)
        for y, (before, after) in enumerate(zip_longest(old, self._lines)):
            if before != after:
                self.refresh(Region(0, y, width, 1))

    def on_hide(self) -> None:
        self._painted_at = None

    def render_line(self, y: int) -> Strip:
        if self._painted_at != self.size:
            self._lines, self._painted_at = self._paint(*self.size), self.size
        line = self._lines[y] if y < len(self._lines) else []
        fitted = fit([(text.replace(KEEP, " "), role) for text, role in line], self.size.width)
        palette = environment(self).palette
        # A strip gives blanks the style before them, which must not prolong a bar's background.
        runs = groupby(fitted, lambda span: span[1].endswith(" bar"))
        return Strip.join(strip(run, palette) for _, run in runs)
