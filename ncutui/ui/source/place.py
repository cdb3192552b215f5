"""Where the user is in the lower pane."""

from dataclasses import dataclass
from enum import StrEnum

from ncutui.analysis.aggregation import Row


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


def device_function(row: Row) -> str | None:
    """In the inline tree, `function` is the inlined callee."""
    name: str | None = row.get("device_function") or row["function"]
    return name
