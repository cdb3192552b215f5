"""Columns and phrases that more than one pane uses."""

from collections.abc import Callable, Mapping

from ncutui.analysis.aggregation import Row
from ncutui.model import units
from ncutui.model.origins import ORIGIN_LABELS
from ncutui.model.view_options import CHANGE
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Spans, joined
from ncutui.ui.widgets.table_spec import Column

_LARGEST_SPELLED_OUT = 9_999_999


def count(value: int | None) -> str:
    """Blank for zero, so that what is hot stands out."""
    if not value:
        return ""
    return units.number(value) if abs(value) <= _LARGEST_SPELLED_OUT else units.compact(value)


def short_address(address: int) -> str:
    """The last five digits, which are enough to find an instruction in a function."""
    return f"{address & 0xFFFFF:05x}"


def number_column(
    title: str, name: str, width: int, show: Callable[..., str], optional: int = 0
) -> Column:
    return Column(
        title, width, lambda row, _: show(row[name]), right=True, optional=optional, sorts_by=name
    )


def text_column(title: str, name: str, width: int, optional: int = 0, role: str = "dim") -> Column:
    return Column(
        title, width, lambda row, _: [(row[name] or "", role)], optional=optional, sorts_by=name
    )


def origin_split(split: Mapping[str, int], labels: Mapping[str, str] = ORIGIN_LABELS) -> Spans:
    whole = sum(split.values())
    return joined(
        [(f"{label} {units.share(split[origin], whole)}".replace(" ", KEEP), origin)]
        for origin, label in labels.items()
        if split.get(origin)
    )


def change(row: Row) -> Spans:
    """A change in cost, marked with `~` when it is within sampling noise."""
    percent, cycles = row["change_pct"], row.get("change_cycles")
    direction = cycles if cycles is not None else percent
    if percent is None:
        text = row.get("status") or ("new" if cycles else "")
    else:
        text = units.change(percent) if row.get("before_samples", 1) else ""
    if row.get("within_noise"):
        return [(f"~{text}" if text and percent is not None else text, "dim")]
    return [(text, "dim" if not direction else "worse" if direction > 0 else "better")]


def change_column(sorts_by: str = CHANGE, width: int = 8) -> Column:
    return Column("Change", width, lambda row, _: change(row), right=True, sorts_by=sorts_by)
