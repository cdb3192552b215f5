"""Styled text as plain pairs. It is never parsed as markup, so a report's text stays text."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from ncutui.ui.theme import Palette

Span = tuple[str, str]  # text, role
Spans = Sequence[Span]


def spans(text: str | Spans) -> Spans:
    return [(text, "")] if isinstance(text, str) else text


def width_of(line: Spans) -> int:
    return sum(cell_len(text) for text, _ in line)


def joined(parts: Iterable[Spans], separator: str = "  ") -> list[Span]:
    line: list[Span] = []
    for part in parts:
        if width_of(part):
            line += [(separator, "dim"), *part] if line else part
    return line


def without_first(line: Spans, characters: int) -> Spans:
    kept = []
    for text, role in line:
        kept.append((text[characters:], role))
        characters = max(0, characters - len(text))
    return kept


def fit(line: Spans, width: int, right: bool = False) -> list[Span]:
    """Exactly `width` cells."""
    fitted: list[Span] = []
    room = width
    for text, role in line:
        if cell_len(text) > room:
            whole = [*fitted, (text, role)]
            return [*_head(whole, width - 1), ("…", "dim")] if width else []
        fitted.append((text, role))
        room -= cell_len(text)
    padding = (" " * room, "")
    return [padding, *fitted] if right else [*fitted, padding]


def _head(line: Spans, width: int) -> Iterable[Span]:
    for text, role in line:
        size = min(width, cell_len(text))
        yield set_cell_size(text, size), role
        width -= size


def shortened(text: str, width: int) -> str:
    """Cut in the middle: the end of a kernel's name is often what tells it apart."""
    if len(text) <= width or width < 3:
        return text
    last_word = text.rpartition(" ")[2]
    if last_word.isidentifier() and len(last_word) < width:
        return f"{text[: width - len(last_word) - 1]}…{last_word}"
    head = (width - 1) * 2 // 5
    return f"{text[:head]}…{text[head + 1 - width :]}"


def shortened_apart(texts: Iterable[str], width: int) -> dict[str, str]:
    """Each text cut to `width`, so that those which differ still do, where the width allows."""
    lookalikes = defaultdict(list)
    for text in set(texts):
        lookalikes[shortened(text, width)].append(text)
    cut = {}
    for label, family in lookalikes.items():
        # Keep the start, then a window that opens just before the first difference.
        start = len(os.path.commonprefix(family)) - 1  # noqa: RUF071 (not paths)
        for text in family:
            if len(family) == 1 or len(text) <= width:
                cut[text] = label
            elif start < width - 3:
                cut[text] = text[: width - 1] + "…"
            else:
                cut[text] = f"{text[: width // 3]}…" + shortened_end(
                    text[start:], width - width // 3 - 1
                )
    return cut


def shortened_end(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(0, width - 1)] + "…"


def strip(line: Iterable[Span], palette: Palette, row: str = "page") -> Strip:
    """Blanks join the span before them, because each change of style costs bytes on the wire."""
    segments: list[Segment] = []
    for text, role in line:
        style = palette.style(role, row)
        if segments and (style == segments[-1].style or not text.strip()):
            segments[-1] = segments[-1]._replace(text=segments[-1].text + text)
        elif text:
            segments.append(Segment(text, style))
    return Strip(segments)
