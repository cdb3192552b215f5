"""Help and the command palette, both made from the table of keys."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import ClassVar

from textual.binding import Binding, BindingType

from ncutui.ui.glossary import glossary
from ncutui.ui.keys import GROUPS, KEYS, Key, Keymap
from ncutui.ui.widgets.dialogs import Page
from ncutui.ui.widgets.note import entry, wrap
from ncutui.ui.widgets.spans import Spans, fit

_KEYS_WIDTH, _LEAST_COLUMN, _BETWEEN_COLUMNS = 14, 56, 2
_GLOSSARY_WIDTH, _WIDEST = 110, 160
# The border, the padding and the scrollbar.
_FRAME = 5
# Keys that belong together share a line.
_TOGETHER = {
    ("next_finding", "previous_finding"): "Next, previous finding: its line, evidence and advice",
    ("next_hot", "previous_hot"): "Next, previous hot line, chart or heading",
    ("previous_tab", "next_tab"): "Previous, next tab of the lower pane",
    ("select_range", "select_row"): "Select a range, or one row",
    ("kernels", "metrics", "source"): "Kernel list, metrics pane, source pane",
    ("next_pane", "previous_pane"): "Next, previous pane",
    ("up", "down"): "Up, down",
    ("left", "right"): "Scroll sideways; fold, unfold a row of a tree",
    ("page_up", "page_down"): "A page up, down",
    ("first", "last"): "First, last row",
    ("next_match", "previous_match"): "Next, previous match; in the charts, launch",
}


def _key_lines(keys: Sequence[Key], keymap: Keymap, width: int) -> Iterator[Spans]:
    """The lines of the help for some keys.

    Actions share a line only if each has a key, so that none is taken for another.
    """
    ids = [key.id for key in keys]
    for key in keys:
        alone = (key.id,)
        together = next((each for each in _TOGETHER if key.id in each), alone)
        together = together if all(keymap.keys[each] for each in together) else alone
        if key.id != min(together, key=ids.index):
            continue
        # An action's second keys, such as j and k, follow the first keys of all of the line.
        ranks = zip_longest(*map(keymap.labels, together), fillvalue="")
        labels = " ".join(filter(None, (label for rank in ranks for label in rank)))
        term = (f"  {labels}", "accent") if labels else ("  (palette)", "dim")
        yield from entry([term], _TOGETHER.get(together, key.help), _KEYS_WIDTH + 4, width)


def key_help(keymap: Keymap, width: int) -> list[Spans]:
    """Lay out the keys by group, in two columns if there is room for them."""
    half = (width - _BETWEEN_COLUMNS) // 2
    column_width = half if half >= _LEAST_COLUMN else width
    lines: list[Spans] = []
    starts = []
    for title, keys in GROUPS.items():
        starts.append(len(lines))
        lines += [*wrap([(title, "strong")], column_width), *_key_lines(keys, keymap, column_width)]
        lines.append([])
    if column_width == width:
        return lines[:-1]
    middle = min(starts[1:], key=lambda start: max(start, len(lines) - start))
    rows = zip_longest(lines[: middle - 1], lines[middle:-1], fillvalue=())
    return [[*fit(left, half + _BETWEEN_COLUMNS), *right] for left, right in rows]


class Help(Page):
    """The page lists the keys, and Tab turns it to the glossary."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab,shift+tab", "turn", priority=True)]

    def __init__(self, keymap: Keymap) -> None:
        super().__init__("", ())
        self._keymap, self._shows_glossary, self._has_more = keymap, False, False

    def key_hints(self) -> str:
        other = "the keys" if self._shows_glossary else "what words, marks and colours mean"
        return f"{'↓ more. ' * self._has_more}Tab: {other}. {super().key_hints()}"

    def action_turn(self) -> None:
        self._shows_glossary = not self._shows_glossary
        self.on_resize()
        self.scroller.scroll_home(animate=False)

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        width = min(self.app.size.width, _GLOSSARY_WIDTH if self._shows_glossary else _WIDEST)
        self.box.styles.width = width
        room = width - _FRAME
        lines = list(glossary(room)) if self._shows_glossary else key_help(self._keymap, room)
        self.text.show(lines)
        self._has_more = len(lines) > self.app.size.height - 2
        self.retitle("Help: glossary" if self._shows_glossary else "Help: keys")


def commands(keymap: Keymap) -> dict[str, str]:
    """The palette's lines, each with its key's ID. Keys that only move by a row are left out."""
    skipped = {"palette", "up", "down", "left", "right"}
    return {
        f"{''.join(keymap.labels(key.id)[:1]):<10}{key.help}": key.id
        for key in KEYS
        if key.id not in skipped
    }
