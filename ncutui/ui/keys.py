"""The one table behind bindings, help, the palette and the settings file. Imports no textual.

A key with the id `name` calls the method `do_name` of the screen or of a pane.
"""

import re
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, TypeVar

_Choice = TypeVar("_Choice", bound=Enum)

THEMES = ("auto", "dark", "light", "terminal")


class Key(NamedTuple):
    id: str
    keys: str  # separated by spaces
    help: str
    view: str = ""  # the view that it opens, in which case it needs no method


GROUPS = {
    "What limits this kernel, and what should I change?": (
        Key("next_finding", "w", "Next finding: its line, evidence and advice"),
        Key("previous_finding", "W", "Previous finding"),
        Key("charts", "4", "Charts; on a finding, the one that shows it"),
        Key("describe", "d", "Explain this row: its stalls, what to try, its opcode"),
    ),
    "Where does the time go?": (
        Key("hottest", "H", "Hottest line"),
        Key("next_hot", "]", "Next hottest line; next chart or heading"),
        Key("previous_hot", "[", "Previous hottest line; previous chart or heading"),
        Key("cause", "b", "Jump to the cause of this stall"),
        Key("previous_tab", "<", "Previous tab of the lower pane"),
        Key("next_tab", ">", "Next tab of the lower pane"),
        Key("ranked", "r", "Ranked lines", view="line"),
        Key("functions", "f", "Functions", view="function"),
        Key("inline", "i", "Call tree, of inlined and real calls", view="call"),
        Key("loops", "L", "Loops", view="loop"),
        Key("mix", "I", "Instruction mix, also of a function or selection", "opcode"),
        Key("sass", "s", "Source, source with SASS, SASS, PTX, calling lines"),
    ),
    "How should it be counted?": (
        Key("rank", "m", "Menu of these, and what to rank lines by; sort kernels"),
        Key("user_only", "u", "Your code only, with percentages of your code"),
        Key("fold_library", "F", "Charge library lines to the lines that call them"),
        Key("not_issued", "a", "All or not-issued samples"),
        Key("percent", "t", "Percent or count"),
        Key("columns", "c", "Column set: stalls, execution, memory"),
    ),
    "Which launches matter?": (
        Key("group", "x", "Group by name, NVTX range, call site or family, or not"),
        Key("merge_all", "A", "All listed results as one profile"),
        Key("add_metric", "+", "Add or remove a metric as a column"),
    ),
    "Did my change help?": (
        Key("edit", "o", "Open the line in $EDITOR"),
        Key("profile_again", "P", "Build, profile this kernel again, and compare"),
        Key("reload", "R", "Read the report again, keeping the kernel and the line"),
        Key("baseline", "B", "Make this result the baseline, or clear it"),
    ),
    "How do I take it with me?": (
        Key("select_range", "v", "Start or end a range"),
        Key("select_row", "space", "Toggle one row"),
        Key("export", "e", "Export the selection, or the whole view"),
        Key("copy", "y", "Copy the selection, or the whole view, as CSV"),
    ),
    "How do I get around?": (
        Key("kernels", "1", "Kernel list"),
        Key("metrics", "2", "Metrics pane"),
        Key("source", "3", "Source pane"),
        Key("next_pane", "tab", "Next pane"),
        Key("previous_pane", "shift+tab", "Previous pane"),
        Key("zoom", "z", "Zoom the pane; for metrics, show all details"),
        Key("up", "up k", "Up"),
        Key("down", "down j", "Down"),
        Key("left", "left h", "Scroll left; fold a row of a tree"),
        Key("right", "right l", "Scroll right; unfold a row of a tree"),
        Key("page_up", "pageup", "Page up"),
        Key("page_down", "pagedown", "Page down"),
        Key("first", "g home", "First row"),
        Key("last", "G end", "Last row"),
        Key("go_to", ":", "Go to a line, an address or an ID"),
        Key("enter", "enter", "Go into the row; follow a branch or a link"),
        Key("back", "escape", "Drop the selection or filter; go back"),
        Key("search", "/", "Search or filter the pane"),
        Key("next_match", "n", "Next match; in the charts, next launch"),
        Key("previous_match", "N", "Previous match; in the charts, previous launch"),
        Key("locate", "p", "Point to a source file that was not found"),
        Key("help", "?", "Help"),
        Key("palette", "ctrl+p", "Command palette, with every view"),
        Key("quit", "q", "Quit"),
    ),
}
KEYS = tuple(key for group in GROUPS.values() for key in group)
VIEW_KEYS = {key.id: key.view for key in KEYS if key.view}

_NO_KEY = "(no key)"
_LABELS = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}
_KEY = re.compile(
    r"[!-~]|((ctrl|shift|alt)\+)*([a-z0-9]|f\d\d?|up|down|left|right|home|end|page(up|down)"
    r"|tab|enter|escape|space|backspace|delete|insert)"
)


def is_key(name: str) -> bool:
    return _KEY.fullmatch(name) is not None


class Keymap:
    """The table with the user's own keys, which replace an action's and win over any other's."""

    def __init__(self, overrides: Mapping[str, str]) -> None:
        taken = {name for names in overrides.values() for name in names.split()}
        self.keys = {
            key.id: [name for name in key.keys.split() if name not in taken] for key in KEYS
        } | {key_id: names.split() for key_id, names in overrides.items()}

    def labels(self, key_id: str) -> list[str]:
        names = self.keys[key_id]
        return [_LABELS.get(name, name.title() if len(name) > 1 else name) for name in names]

    def label(self, key_id: str) -> str:
        """The key of an action, as the screen writes it. One without a key is in the palette."""
        return (self.labels(key_id) or self.labels("palette") or [_NO_KEY])[0]


def following(choice: _Choice) -> _Choice:
    """What a key that cycles through an enumeration chooses next."""
    choices = list(type(choice))
    return choices[(choices.index(choice) + 1) % len(choices)]
