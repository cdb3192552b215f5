"""Help and the command palette, both made from the table of keys."""

from collections.abc import Iterator
from itertools import groupby

from ncutui.model.origins import INTERNAL, LIBRARY, ORIGIN_LABELS, UNATTRIBUTED, USER
from ncutui.model.stalls import REASONS, Reason
from ncutui.queries import explain
from ncutui.ui.keys import GROUPS, KEYS, Keymap
from ncutui.ui.widgets.spans import Spans

_ORIGINS = {
    USER: "your kernels, device functions and OptiX programs.",
    LIBRARY: "visible code that is not yours, inlined or not. Change it with --user and --library.",
    INTERNAL: f"the part of OptiX that NVIDIA does not expose. {explain.OPTIX_LAUNCH}",
    UNATTRIBUTED: "addresses that belong to no known function.",
}
_COLUMNS = {
    "Samples": "how often a warp was found at this code. More samples mean more time.",
    "Blamed": "scoreboard stalls, moved from the code that waits to the load that it waits for. "
    "This is an inference from the SASS.",
    "Incl": "a line's own samples, and those of all that is inlined into it.",
    "Not issued": "samples taken while the scheduler had nothing to issue: stalls that cost time.",
    "!": "one of NVIDIA's rules left a note on this line.",
    "~": "a change that is within sampling noise.",
}


def advice(reason: Reason) -> Iterator[Spans]:
    yield [("  Usual causes: ", "dim"), (reason.causes, "")]
    yield [("  Try: ", "dim"), (reason.remedy, "")]


def help_text(keymap: Keymap) -> Iterator[Spans]:
    yield [
        ("Keys, then whose code is whose, the columns, and what each stall reason means.", "dim")
    ]
    for title, keys in GROUPS.items():
        yield [(title, "strong")]
        for key in keys:
            yield [(f"  {' '.join(keymap.labels(key.id)):<11}", "accent"), (key.help, "")]
    yield []
    yield [("Whose code", "strong")]
    for origin, text in _ORIGINS.items():
        yield [(f"  {ORIGIN_LABELS[origin]}: ", origin), (text, "")]
    yield []
    yield [("Columns and marks", "strong")]
    for name, text in _COLUMNS.items():
        yield [(f"  {name}: ", "accent"), (text, "")]
    for family, reasons in groupby(REASONS.items(), key=lambda item: item[1].family):
        yield []
        yield [("█ ", family), (f"Stall reasons: {family}", "strong")]
        for reason, spellings in groupby(reasons, key=lambda item: item[1]):
            yield [(", ".join(name for name, _ in spellings), family), (f": {reason.waits}.", "")]
            yield from advice(reason)


def commands(keymap: Keymap) -> dict[str, str]:
    """Key ids by their line in the palette. Those that move by a row are of no use there."""
    skipped = {"palette", "up", "down", "left", "right"}
    ordered = sorted(KEYS, key=lambda key: key in GROUPS["Panes"] + GROUPS["Moving"])
    return {
        f"{''.join(keymap.labels(key.id)[:1]):<10}{key.help}": key.id
        for key in ordered
        if key.id not in skipped
    }
