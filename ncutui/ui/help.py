"""Help and the command palette, both made from the table of keys."""

from collections.abc import Iterator
from itertools import groupby

from ncutui.analysis.advice.stalls import REASONS, Reason
from ncutui.analysis.views import columns
from ncutui.model.origins import INTERNAL, LIBRARY, ORIGIN_LABELS, UNATTRIBUTED, USER
from ncutui.model.stalls import family_of
from ncutui.queries import explain
from ncutui.ui.keys import GROUPS, KEYS, Keymap
from ncutui.ui.widgets.spans import Spans

_ORIGINS = {
    USER: "your kernels, device functions and OptiX programs.",
    LIBRARY: "visible code that is not yours, inlined or not. Change it with --user and --library.",
    INTERNAL: f"the part of OptiX that NVIDIA does not expose. {explain.OPTIX_LAUNCH}",
    UNATTRIBUTED: "addresses that belong to no known function.",
}
_COLUMNS = (
    *(columns.SAMPLES, columns.NOT_ISSUED, columns.CAUSED, columns.INCLUSIVE),
    *(columns.AVG_THREADS, columns.LIVE_REGISTERS),
    *(columns.GLOBAL_SECTORS_RATIO, columns.SHARED_WAVEFRONTS_RATIO),
)
_MARKS = {
    "①": "a finding is about this line. Its saving is a rough estimate.",
    "!": "one of NVIDIA's rules left a note on this line.",
    "w r": "in SASS, this writes an operand of the cursor's instruction, or reads its result.",
    "+ - * ^": "added, removed, edited or moved since the baseline.",
    "~": "before a change, it is within sampling noise.",
}


def advice(reason: Reason) -> Iterator[Spans]:
    yield [("  Usual causes: ", "dim"), (reason.causes, "")]
    yield [("  Try: ", "dim"), (reason.remedy, "")]


def help_text(keymap: Keymap) -> Iterator[Spans]:
    for title, keys in GROUPS.items():
        yield [(title, "strong")]
        for key in keys:
            yield [(f"  {' '.join(keymap.labels(key.id)):<11}", "accent"), (key.help, "")]
        yield []
    yield [("Whose code is it?", "strong")]
    for origin, text in _ORIGINS.items():
        yield [(f"  {ORIGIN_LABELS[origin]}: ", origin), (text, "")]
    yield []
    yield [("What do the columns and marks mean?", "strong")]
    meanings = [(each.label, each.help.removesuffix(columns.NEEDS_SASS) + ".") for each in _COLUMNS]
    for name, text in (*meanings, *_MARKS.items()):
        yield [(f"  {name}: ", "accent"), (text, "")]
    for family, reasons in groupby(REASONS.items(), key=lambda item: family_of(item[0])):
        yield []
        yield [("█ ", family), (f"Stall reasons: {family}", "strong")]
        for reason, spellings in groupby(reasons, key=lambda item: item[1]):
            yield [(", ".join(name for name, _ in spellings), family), (f": {reason.waits}.", "")]
            yield from advice(reason)


def commands(keymap: Keymap) -> dict[str, str]:
    """Key ids by their line in the palette. Those that move by a row are of no use there."""
    skipped = {"palette", "up", "down", "left", "right"}
    return {
        f"{''.join(keymap.labels(key.id)[:1]):<10}{key.help}": key.id
        for key in KEYS
        if key.id not in skipped
    }
