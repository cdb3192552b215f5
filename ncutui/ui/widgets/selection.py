"""The chosen rows of a table."""

from collections.abc import Mapping


class Selection:
    """Single rows, and at most one open range, which runs from its anchor to the cursor."""

    def __init__(self) -> None:
        self._rows: set[int] = set()
        self.anchor: int | None = None

    def __bool__(self) -> bool:
        return bool(self._rows) or self.anchor is not None

    def _range(self, cursor: int) -> range:
        if self.anchor is None:
            return range(0)
        return range(min(self.anchor, cursor), max(self.anchor, cursor) + 1)

    def has(self, row: int, cursor: int) -> bool:
        return row in self._rows or row in self._range(cursor)

    def rows(self, cursor: int) -> list[int]:
        return sorted(self._rows.union(self._range(cursor)))

    def _close_range(self, cursor: int) -> None:
        self._rows.update(self._range(cursor))
        self.anchor = None

    def toggle_range(self, cursor: int) -> None:
        if self.anchor is None:
            self.anchor = cursor
        else:
            self._close_range(cursor)

    def toggle_row(self, cursor: int) -> None:
        self._close_range(cursor)
        self._rows ^= {cursor}

    def renumber(self, new_numbers: Mapping[int, int], cursor: int) -> None:
        """Keep the same rows selected after they were reordered. An open range is closed first."""
        self._close_range(cursor)
        self._rows = {new_numbers[row] for row in self._rows if row in new_numbers}
