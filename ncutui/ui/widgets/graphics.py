"""Bars and small plots made of block characters."""

from collections.abc import Sequence
from itertools import accumulate

from ncutui.ui.widgets.spans import Span

_EIGHTHS = " ▏▏▍▍▌▋▉"
_LEVELS = "▁▂▃▄▅▆▇█"
_HEAT = "░▒▓█"


def stacked_bar(parts: Sequence[tuple[float, str]], full: float, width: int) -> list[Span]:
    """`parts` are sizes with their roles, and a total of `full` fills `width` cells."""
    total = sum(size for size, _ in parts)
    if total <= 0 or full <= 0:
        return []
    cells, eighths = divmod(max(1, round(8 * width * min(1, total / full))), 8)
    ends = [round(end * (cells + bool(eighths)) / total) for end in accumulate(s for s, _ in parts)]
    text = "█" * cells + _EIGHTHS[eighths].strip()
    pieces = zip([0, *ends], ends, parts, strict=False)
    if len(text) == 1:
        return [(text, max(parts)[1])]
    return [(text[start:end], role) for start, end, (_, role) in pieces if end > start]


def progress_bar(fraction: float, width: int) -> list[Span]:
    done = round(fraction * width)
    return [("█" * done, "accent"), ("░" * (width - done), "faint")]


def sparkline(values: Sequence[float | None], width: int) -> str:
    """Bars of one line. A cell shows the largest of its values, so that outliers stay visible."""
    sizes = [value or 0 for value in values]
    cells = min(width, len(sizes))
    peak = max(sizes, default=0) or 1
    buckets = (sizes[n * len(sizes) // cells : (n + 1) * len(sizes) // cells] for n in range(cells))
    return "".join(_LEVELS[round(max(bucket) / peak * (len(_LEVELS) - 1))] for bucket in buckets)


def heat_cell(fraction: float) -> Span:
    if fraction < 0.01:
        return (" ", "")
    return (_HEAT[min(len(_HEAT) - 1, int(fraction * len(_HEAT)))], "heat")
