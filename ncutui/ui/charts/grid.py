"""A rectangle of character cells to draw on."""

from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len

from ncutui.ui.widgets.spans import Span, Spans

_BLANK: Span = (" ", "")


class Grid:
    """A rectangle of character cells, which cuts off whatever is drawn outside it.

    Each character is taken to fill one cell, so names, which can be wider, do not go here.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._rows = [[_BLANK] * width for _ in range(height)]

    def write(self, x: int, y: int, text: str, role: str = "") -> None:
        if 0 <= y < self.height:
            for at, character in enumerate(text, x):
                if 0 <= at < self.width:
                    self._rows[y][at] = (character, role)

    def centre(self, x: int, y: int, width: int, text: str, role: str = "") -> None:
        self.write(x + (width - cell_len(text)) // 2, y, text, role)

    def is_blank(self, x: int, y: int, width: int, but_for: str = "") -> bool:
        """Whether so many cells from a place are inside, and blank but for some characters."""
        inside = 0 <= y < self.height and x >= 0 and x + width <= self.width
        return inside and all(
            cell == _BLANK or cell[0] in but_for for cell in self._rows[y][x : x + width]
        )

    def box(self, x: int, y: int, width: int, height: int, role: str) -> None:
        self.write(x, y, f"╭{'─' * (width - 2)}╮", role)
        self.write(x, y + height - 1, f"╰{'─' * (width - 2)}╯", role)
        for row in range(y + 1, y + height - 1):
            self.write(x, row, "│", role)
            self.write(x + width - 1, row, "│", role)

    def lines(self) -> list[Spans]:
        return [
            [("".join(map(itemgetter(0), run)), role) for role, run in groupby(row, itemgetter(1))]
            for row in self._rows
        ]
