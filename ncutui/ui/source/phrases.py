"""Fitting whole phrases into a few lines, so that none has to be cut short."""

from collections.abc import Iterable, Sequence

from ncutui.ui.widgets.spans import Span, Spans, width_of

# The ways to say one thing, the fullest first.
Phrase = Sequence[Spans]


def packed(
    phrases: Iterable[Phrase], width: int, lines: int = 1, separator: str = "  "
) -> list[Spans]:
    """The phrases come by priority. Each gets its fullest wording that fits, or is left out."""
    filled: list[list[Span]] = []
    for phrase in phrases:
        for wording in filter(width_of, phrase):
            if filled and width_of(filled[-1]) + len(separator) + width_of(wording) <= width:
                filled[-1] += [(separator, "dim"), *wording]
                break
            if len(filled) < lines and width_of(wording) <= width:
                filled.append(list(wording))
                break
    return list(filled)
