"""Where the user is in the lower pane."""

from dataclasses import dataclass
from enum import StrEnum


class View(StrEnum):
    SOURCE = "source"
    MIXED = "source with SASS"
    SASS = "SASS"
    RANKED = "ranked lines"
    FUNCTIONS = "functions"
    INLINE = "inline tree"


LISTINGS = (View.SOURCE, View.MIXED, View.SASS)


class ColumnSet(StrEnum):
    STALLS = "stalls"
    EXECUTION = "execution"
    MEMORY = "memory"


@dataclass(frozen=True)
class Place:
    view: View
    file: str | None = None  # of a listing
    function: str | None = None  # whose lines alone are ranked


@dataclass(frozen=True)
class Look:
    percent: bool = True
    columns: ColumnSet = ColumnSet.STALLS
