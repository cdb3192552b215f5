"""A strip of tabs in the top border of a pane, where it takes no row from what the pane shows."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.style import Style

from ncutui.ui.environment import environment
from ncutui.ui.theme import Palette
from ncutui.ui.widgets.pane import Pane
from ncutui.ui.widgets.spans import Spans, width_of

# A border's corner, one stroke and a blank come before its text, and again after it.
BORDER_MARGIN = 3
# In a narrower pane most titles would not fit beside the tabs, and so they never stand there.
_SHARES_WITH_TITLE = 140
_LEAST_RULE = 3


class Tab(NamedTuple):
    name: str
    title: str
    key_id: str = ""  # of the key that leads straight to it


class _Button(NamedTuple):
    spans: Spans
    tab: str | None = None  # the name of the tab that a click on it opens


def border_text(line: Spans, palette: Palette) -> Content:
    """Turn spans into a border's title, without the bold that the active pane gives it."""
    plain = Style(bold=False)
    return Content.assemble(
        *((text, plain + Style.from_rich_style(palette.style(role))) for text, role in line)
    )


def stepped(names: Sequence[str], current: str | None, step: int) -> str:
    """The tab that is `step` tabs away, wrapping around. An unknown tab counts as the first."""
    position = names.index(current) if current in names else 0
    return names[(position + step) % len(names)]


class TabStrip:
    """The pane passes on its resizes, clicks and changes of focus.

    `show_aside` gets the pane's title whenever the tabs leave no room for it, and else "".
    """

    def __init__(
        self, pane: Pane, label: str, tabs: Sequence[Tab], show_aside: Callable[[Content], None]
    ) -> None:
        self._pane, self._label, self._tabs, self._show_aside = pane, label, tabs, show_aside
        self._current: str | None = None
        self._title = ""
        self._drawn: object = None

    def show(self, current: str | None, *title: str) -> None:
        self._current, self._title = current, "   ".join(filter(None, title))
        self.redraw()

    def _wordings(self) -> Iterator[list[_Button]]:
        """With less room the shortcuts go, and then all tabs but the current one."""
        keymap, names = environment(self._pane).keymap, [tab.name for tab in self._tabs]

        def key(key_id: str) -> str:
            return "".join(keymap.labels(key_id)[:1]) if key_id else ""

        def button(tab: Tab, shortcut: str) -> _Button:
            shortcut += " " * bool(shortcut)
            if tab.name == self._current:
                return _Button([(f"[{shortcut}{tab.title}]", "accent")], tab.name)
            return _Button([(f" {shortcut}", "strong"), (f"{tab.title} ", "dim")], tab.name)

        back = _Button([(key("previous_tab"), "strong")], stepped(names, self._current, -1))
        forth = _Button([(key("next_tab"), "strong")], stepped(names, self._current, 1))
        blank = _Button([(" ", "")])
        for tabs in (
            [button(tab, key(tab.key_id)) for tab in self._tabs],
            [button(tab, "") for tab in self._tabs],
            [button(tab, "") for tab in self._tabs if tab.name == self._current],
        ):
            yield [back, blank, *tabs, blank, forth]

    def _buttons(self, room: int) -> list[_Button]:
        spare = room - len(self._label) - _LEAST_RULE
        fitting = (each for each in self._wordings() if width_of(_spans(each)) <= spare)
        return next(fitting, [])

    def redraw(self) -> None:
        pane, width = self._pane, self._pane.outer_size.width
        # Setting a border's text repaints the whole pane, so it is set only when it changes.
        if self._drawn == (drawn := (self._current, self._title, width, pane.active)):
            return
        self._drawn, room = drawn, width - 2 * BORDER_MARGIN
        strip = border_text(_spans(self._buttons(room)), environment(pane).palette)
        start = Content("   ".join(filter(None, [self._label, self._title])))
        spare = room - strip.cell_length
        shares = width >= _SHARES_WITH_TITLE and start.cell_length + _LEAST_RULE <= spare
        start = start if shares else Content(self._label)
        rule = f" {'─' * (spare - start.cell_length - 2)} " if strip else ""
        colour = "$border" if pane.active else "$border-blurred"
        pane.border_title = Content.assemble(start, (rule, f"not bold {colour}"), strip)
        self._show_aside(Content("" if shares else self._title))

    def clicked(self, event: events.Click) -> str | None:
        """The name of the tab that a click asks for, if it does."""
        region = self._pane.region
        if event.screen_y != region.y:
            return None
        end = region.right - BORDER_MARGIN
        for button in reversed(self._buttons(region.width - 2 * BORDER_MARGIN)):
            if end - width_of(button.spans) <= event.screen_x < end:
                return button.tab
            end -= width_of(button.spans)
        return None


def _spans(buttons: Sequence[_Button]) -> Spans:
    return [span for button in buttons for span in button.spans]
