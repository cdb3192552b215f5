"""What the source pane can show, and in which way."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from ncutui.analysis.profile.aggregation import Row
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.views.view import View


class Listing(StrEnum):
    """The ways to show the code itself, in its own order."""

    SOURCE = "source"
    MIXED = "source with SASS"
    SASS = "SASS"
    PTX = "PTX"
    CALLERS = "calling lines"  # a file of the host, with the launches that each line makes

    @property
    def is_of_file(self) -> bool:
        """Whether it lists one file of the kernel. The SASS and the PTX list all of its code."""
        return self in (Listing.SOURCE, Listing.MIXED)


# What tells the rows of the PTX listing apart, even while its text is still being read.
PTX_KEY = ("function", "last_address")


class ColumnSet(StrEnum):
    STALLS = "stalls"
    EXECUTION = "execution"
    MEMORY = "memory"


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of the instructions, by function and address."""

    title: str
    instructions: pl.DataFrame


@dataclass(frozen=True)
class PaneLocation:
    shows: Listing | View[ProfileAnalysis]
    file: str | None = None  # of a listing
    function: str | None = None  # the one function whose lines are ranked
    subset: Subset | None = None  # the instructions that a mix is made of

    @property
    def view(self) -> View[ProfileAnalysis] | None:
        return self.shows if isinstance(self.shows, View) else None


class JumpTarget(NamedTuple):
    """A location, and the values that mark a row in it."""

    location: PaneLocation
    row: Mapping[str, object] = {}


@dataclass(frozen=True)
class NumberStyle:
    percent: bool = True
    columns: ColumnSet = ColumnSet.STALLS


def device_function(row: Row) -> str | None:
    """The compiled function that holds a row. In a tree of calls, `function` may be inlined."""
    name: str | None = row.get("device_function") or row.get("function")
    return name
