"""Gathering the records that the tracer writes, in bounded memory.

A run that is too long to keep is kept in windows at even distances, the first among them. Whenever
there are too many, every second one goes. So each phase of the run keeps about its share.
"""

from enum import StrEnum
from pathlib import Path

import polars as pl

# A window holds about 50,000 launches of a framework, with their calls. This is its size as JSON.
WINDOW_BYTES = 40_000_000
MOST_WINDOWS = 6

_BYTES_BESIDES_THE_NAME = 170
_FILES_AT_ONCE = 8
SHAPE = tuple(f"{size}_{axis}" for size in ("grid", "block") for axis in "xyz")
_NUMBERS = ("process", "start", "end", "id", "device", "lane", "size", "registers", *SHAPE)
# `id` is the correlation or a range's ID, `lane` the stream or thread, and `size` the bytes copied
# or shared. A GPU has its compute capability in `id` and `lane`, and its number of SMs in `size`.
_SCHEMA = pl.Schema({"kind": pl.String, **dict.fromkeys(_NUMBERS, pl.Int64), "name": pl.String})


class Kind(StrEnum):
    KERNEL, COPY, FILL = "K", "C", "F"
    RUNTIME_CALL, DRIVER_CALL = "R", "D"
    RANGE_START, RANGE_END = "(", ")"
    GPU, PROBLEM = "G", "!"


_KIND, _WINDOW = pl.col("kind"), pl.col("window")


class Records:
    """What the traced processes have written so far. Each file is deleted once it is read."""

    def __init__(self, folder: Path) -> None:
        self.processes: set[int] = set()
        self.launches = 0  # also those that were not kept
        self.latest_kernel = ""
        self.problems: list[str] = []
        self.gpus = pl.DataFrame(schema=_SCHEMA)
        self.folder = folder
        self._kept = [pl.DataFrame(schema=_SCHEMA).with_columns(window=pl.lit(0, pl.Int64))]
        self._open_ranges = self._kept[0]
        self._bytes, self._stride = 0, 1

    @property
    def has_lost_some(self) -> bool:
        return any(self.folder.glob("*.lost"))

    def events(self) -> pl.DataFrame:
        """Gives the kept events. A range is one row, of the kind of its start."""
        events = pl.concat(self._kept)
        last = events["end"].max() or 0
        unended = self._open_ranges.filter(pl.col("start") <= last)
        return pl.concat([events, unended.with_columns(end=pl.lit(last, pl.Int64))])

    def read_more(self) -> None:
        files = sorted(self.folder.glob("*.tsv"))
        for first in range(0, len(files), _FILES_AT_ONCE):
            batch = files[first : first + _FILES_AT_ONCE]
            self.processes.update(int(file.stem.partition("-")[2]) for file in batch)
            if data := b"".join(map(Path.read_bytes, batch)):
                self._add(
                    pl.read_csv(
                        data,
                        has_header=False,
                        separator="\t",
                        quote_char=None,
                        schema=_SCHEMA,
                        encoding="utf8-lossy",
                    )
                )
            for file in batch:
                file.unlink()

    def _add(self, rows: pl.DataFrame) -> None:
        self.problems += rows.filter(_KIND == Kind.PROBLEM)["name"].to_list()
        gpus = pl.concat([self.gpus, rows.filter(_KIND == Kind.GPU)])
        self.gpus = gpus.unique("device", keep="first").sort("device")
        # Work that had not ended when its process did has no times.
        rows = rows.filter(pl.col("start") > 0, pl.col("end") >= pl.col("start"))
        window = self._bytes // WINDOW_BYTES
        rows = rows.with_columns(pl.col("name").fill_null(""), window=pl.lit(window, pl.Int64))
        self._bytes += _BYTES_BESIDES_THE_NAME * len(rows) + int(rows["name"].str.len_bytes().sum())
        kernels = rows.filter(_KIND == Kind.KERNEL)["name"]
        self.launches += len(kernels)
        self.latest_kernel = str(kernels.last() or self.latest_kernel)

        is_kept = _WINDOW % self._stride == 0
        is_marker = _KIND.is_in([Kind.RANGE_START, Kind.RANGE_END])
        # A range that began in an earlier window may lie around one that is kept.
        ranges = self._ended_ranges(rows).with_columns(
            window=pl.when(window > _WINDOW).then(0).otherwise(_WINDOW)
        )
        if len(kept := pl.concat([rows.filter(~is_marker), ranges]).filter(is_kept)):
            self._kept.append(kept)
        if window >= MOST_WINDOWS * self._stride:
            self._stride *= 2
            self._kept = [pl.concat(self._kept).filter(_WINDOW % self._stride == 0)]

    def _ended_ranges(self, rows: pl.DataFrame) -> pl.DataFrame:
        key = ["process", "id"]
        begun = pl.concat([self._open_ranges, rows.filter(_KIND == Kind.RANGE_START)])
        ends = rows.filter(_KIND == Kind.RANGE_END).select(*key, "end")
        self._open_ranges = begun.join(ends, key, "anti")
        return begun.drop("end").join(ends, key).select(begun.columns)
