"""NVIDIA's source markers, found by row."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from ncutui.analysis.aggregation import Row
from ncutui.model.report import Marker


class Markers:
    """A line has the markers of its instructions, which say more than its own, and then its own."""

    def __init__(self, markers: Sequence[Marker], frame: pl.DataFrame) -> None:
        self._texts: dict[object, dict[str, None]] = defaultdict(dict)
        addresses = pl.Series([marker.address for marker in markers], dtype=pl.UInt64)
        marked = frame.select("address", "file", "line").filter(
            pl.col("address").is_in(addresses.implode())
        )
        lines = {address: (file, line) for address, file, line in marked.iter_rows()}
        for marker in sorted(markers, key=lambda marker: marker.address is None):
            if marker.address is None:
                self._texts[marker.file, marker.line][marker.text] = None
            elif marker.address in lines:
                self._texts[marker.address][marker.text] = None
                self._texts[lines[marker.address]][marker.text] = None

    def of(self, row: Row) -> list[str]:
        if row.get("address") is not None:
            return list(self._texts.get(row["address"], ()))
        is_line = row.get("line") and "depth" not in row
        return list(self._texts.get((row["file"], row["line"]), ())) if is_line else []
