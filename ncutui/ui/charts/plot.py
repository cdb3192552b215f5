"""Lines, markers and labels between two axes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import plotille

from ncutui.ui.charts.chart import clamped
from ncutui.ui.charts.grid import Grid

Point = tuple[float, float]
Tick = tuple[float, str]

# A braille character is this many dots across and down.
_DOTS_ACROSS, _DOTS_DOWN = 2, 4
_ALL_DOTS = "".join(map(chr, range(0x2800, 0x2900)))
_NO_DOTS = _ALL_DOTS[0]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[Tick]

    def dot(self, value: float, dots: int) -> int:
        """The index of the dot that is nearest to a value, among the dots along this axis."""
        share = (value - self.low) / ((self.high - self.low) or 1)
        return clamped(round(share * (dots - 1)), 0, dots - 1)


@lru_cache(maxsize=32)
def _braille(width: int, height: int, lines: tuple[tuple[Point, ...], ...]) -> list[str]:
    """Rows of text, with lines through the given dots. A cursor move finds them in the cache."""
    canvas = plotille.Canvas(width, height, xmax=width * _DOTS_ACROSS, ymax=height * _DOTS_DOWN)
    for line in lines:
        for start, end in pairwise(line):
            canvas.line(*start, *end)
    return list(canvas.plot("\n").split("\n"))


class Plot:
    """Draws into a part of a grid. The y labels take its first columns, the x axis two rows."""

    def __init__(
        self, grid: Grid, left: int, top: int, width: int, height: int, x: Axis, y: Axis
    ) -> None:
        margin = max((len(label) for _, label in y.ticks), default=0) + 1
        self._grid, self._x, self._y = grid, x, y
        self._left, self._top = left + margin, top
        self._width, self._height = max(1, width - margin), max(1, height - 2)
        self._draw_axes()

    def _dot(self, point: Point) -> tuple[int, int]:
        across, down = self._width * _DOTS_ACROSS, self._height * _DOTS_DOWN
        return self._x.dot(point[0], across), self._y.dot(point[1], down)

    def _cell(self, point: Point) -> tuple[int, int]:
        x, y = self._dot(point)
        return self._left + x // _DOTS_ACROSS, self._top + self._height - 1 - y // _DOTS_DOWN

    def _draw_axes(self) -> None:
        grid, edge, bottom = self._grid, self._left - 1, self._top + self._height
        for row in range(self._top, bottom):
            grid.write(edge, row, "│", "faint")
        grid.write(edge, bottom, "└" + "─" * self._width, "faint")
        for value, label in self._y.ticks:
            _, row = self._cell((self._x.low, value))
            if grid.is_blank(edge - 1, row, 1):
                grid.write(edge - len(label), row, label, "dim")
                grid.write(edge, row, "┤", "faint")
        for value, label in self._x.ticks:
            column, _ = self._cell((value, self._y.low))
            start = min(column - len(label) // 2, self._left + self._width - len(label))
            if grid.is_blank(start - 1, bottom + 1, len(label) + 1):
                grid.write(start, bottom + 1, label, "dim")
                grid.write(column, bottom, "┬", "faint")

    def lines(self, lines: Iterable[Sequence[Point]], role: str) -> None:
        dots = tuple(tuple(map(self._dot, line)) for line in lines)
        for y, row in enumerate(_braille(self._width, self._height, dots) if dots else ()):
            for x, character in enumerate(row):
                if character != _NO_DOTS:
                    self._grid.write(self._left + x, self._top + y, character, role)

    def mark(self, point: Point, marker: str, role: str) -> None:
        self._grid.write(*self._cell(point), marker, role)

    def drop_line(self, point: Point) -> None:
        """A faint line from a point down to the x axis."""
        x, y = self._cell(point)
        for row in range(y + 1, self._top + self._height):
            if self._grid.is_blank(x, row, 1):
                self._grid.write(x, row, "┊", "faint")

    def label_beside(self, point: Point, text: str, role: str) -> None:
        """Put text in a free place next to a point, if there is one."""
        x, y = self._cell(point)
        size = len(text) + 2
        offsets = [(1, 0), (-size, 0), (0, 1), (1 - size, 1), (0, -1), (1 - size, -1)]
        self._label([(x + right, y + down) for right, down in offsets], f" {text} ", role, "")

    def label_line(self, points: Iterable[Point], text: str, role: str) -> None:
        """Write text across a line, around the first of its points at which it covers only dots."""
        cells = map(self._cell, points)
        self._label([(x - len(text) // 2, y) for x, y in cells], f" {text} ", role, _ALL_DOTS)

    def _label(self, places: Iterable[tuple[int, int]], text: str, role: str, over: str) -> None:
        for x, y in places:
            within_columns = self._left <= x <= self._left + self._width - len(text)
            within_rows = self._top <= y < self._top + self._height
            if within_columns and within_rows and self._grid.is_blank(x, y, len(text), over):
                self._grid.write(x, y, text, role)
                return
