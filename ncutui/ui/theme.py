"""Colours by role. Every value is in xterm's 256-colour table, so 256 colours lose nothing."""

import os
from dataclasses import dataclass, replace
from functools import cache

from rich.style import Style
from textual.theme import BUILTIN_THEMES, Theme

from ncutui.model.origins import INTERNAL, LIBRARY, UNATTRIBUTED, USER
from ncutui.model.stalls import Family

_NAMES = ("dark", "light", "terminal")
_ROLES: dict[str, tuple[str, str, str]] = {
    "": ("#d0d0d0", "#262626", ""),
    "dim": ("#8a8a8a", "#6c6c6c", "dim"),
    "faint": ("#4e4e4e", "#bcbcbc", "dim"),
    "strong": ("bold #eeeeee", "bold #121212", "bold"),
    "accent": ("bold #87d75f", "bold #005f00", "bold green"),
    "warning": ("#ffd75f", "#af5f00", "bold"),
    "finding": ("bold #ffaf5f", "bold #af5f00", "bold yellow"),
    "advice": ("#afd7ff", "#005f87", ""),
    "worse": ("#ff8787", "#d70000", "red"),
    "better": ("#87d787", "#008700", "green"),
    "heat": ("#ff875f", "#d75f00", "red"),
    USER: ("#87d75f", "#008700", "green"),
    LIBRARY: ("#5fafff", "#005fd7", "blue"),
    INTERNAL: ("#8a8a8a", "#6c6c6c", "dim"),
    UNATTRIBUTED: ("#d7af87", "#875f00", "yellow"),
    # The bars of the flame graph.
    f"{USER} bar": ("#121212 on #87d75f", "#121212 on #afd787", "reverse green"),
    f"{LIBRARY} bar": ("#121212 on #5fafff", "#121212 on #afd7ff", "reverse blue"),
    f"{INTERNAL} bar": ("#d0d0d0 on #4e4e4e", "#262626 on #d0d0d0", "reverse dim"),
    f"{UNATTRIBUTED} bar": ("#121212 on #d7af87", "#121212 on #d7af87", "reverse yellow"),
    "chosen bar": ("bold #121212 on #eeeeee", "bold #ffffff on #444444", "bold underline"),
    Family.MEMORY: ("#ff875f", "#d70000", "red"),
    Family.QUEUE: ("#ffd75f", "#af8700", "yellow"),
    Family.COMPUTE: ("#5fafff", "#005fd7", "blue"),
    Family.SYNC: ("#d787ff", "#8700af", "magenta"),
    Family.FETCH: ("#5fd7d7", "#008787", "cyan"),
    Family.HEALTHY: ("#87d787", "#008700", "green"),
    Family.OTHER: ("#a8a8a8", "#6c6c6c", ""),
    "keyword": ("#d787d7", "#8700af", "magenta"),
    "type": ("#87afd7", "#005faf", "blue"),
    "function": ("#d7d787", "#875f00", "bold"),
    "literal": ("#d7af87", "#af5f00", "cyan"),
    "comment": ("#808080", "#808080", "dim"),
    "page": ("on #1c1c1c", "on #ffffff", ""),
    "cursor": ("on #444444", "on #d7d7ff", "reverse"),
    "resting cursor": ("on #303030", "on #eeeeee", "bold"),
    "selected": ("on #00005f", "on #d7ffd7", "underline"),
}


@dataclass(frozen=True)
class Palette:
    name: str

    def style(self, role: str, row: str = "page") -> Style:
        """`row` is the role of the background."""
        return _style(self.name, role, row)

    def textual_theme(self) -> Theme:
        if self.name == "terminal":
            base = BUILTIN_THEMES["ansi-dark"]
            borders = {"border": "ansi_green", "border-blurred": "ansi_default"}
            return replace(base, name=self.name, variables=base.variables | borders)

        def colour(role: str) -> str:
            return _ROLES[role][_NAMES.index(self.name)].split()[-1]

        return Theme(
            self.name,
            primary=colour("accent"),
            accent=colour("accent"),
            foreground=colour(""),
            background=colour("page"),
            surface=colour("resting cursor"),
            panel=colour("resting cursor"),
            dark=self.name == "dark",
            variables={"border": colour("accent"), "border-blurred": colour("faint")},
        )


@cache
def _style(palette: str, role: str, row: str) -> Style:
    column = _NAMES.index(palette)
    background = Style.parse(_ROLES[row][column] or "none")
    # In reverse video each colour would become a patch of background.
    return background + Style.parse((not background.reverse and _ROLES[role][column]) or "none")


def choose_palette(theme: str) -> Palette:
    if "NO_COLOR" in os.environ:
        return Palette("terminal")
    if theme != "auto":
        return Palette(theme)
    if "256color" not in os.getenv("TERM", "") and not os.getenv("COLORTERM"):
        return Palette("terminal")
    return Palette("light" if os.getenv("COLORFGBG", "").endswith((";7", ";15")) else "dark")
