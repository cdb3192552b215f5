"""What all panes share: a table between two notes, with moving, searching and selecting."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message

from ncutui.analysis.aggregation import Row
from ncutui.model.text import counted, visible
from ncutui.ui import messages
from ncutui.ui.environment import environment
from ncutui.ui.widgets.dialogs import Dialog, Page, Picker, Prompt
from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.selection import Selection
from ncutui.ui.widgets.spans import Spans
from ncutui.ui.widgets.table import Table
from ncutui.ui.widgets.table_spec import containing

_SHIFT_CHARACTERS = 8


class Pane(Vertical):
    def __init__(self, pane_id: str, label: str, wraps_detail: bool = True) -> None:
        super().__init__(id=pane_id)
        self.notice = Note(classes="notice")
        self.table = Table()
        self.detail = Note(classes="detail", wraps=wraps_detail)
        self.search_text = ""
        self._label = self._title = label
        self._had_selection = False
        self.border_title = Content(label)
        self.table.when_moved = self._cursor_moved
        self.table.when_opened = self.do_enter

    def compose(self) -> ComposeResult:
        yield self.notice
        yield self.table
        yield self.detail

    # What a pane adds.

    def describe(self, row: Row) -> Sequence[Spans]:
        """The lines beneath the table."""
        return ()

    def describe_fully(self, row: Row) -> Sequence[Spans]:
        return self.describe(row)

    def total_of(self, rows: pl.DataFrame) -> Spans:
        """What follows the count of selected rows."""
        return ()

    def hints(self) -> Sequence[tuple[str, str]]:
        """Key ids for the status line, each with a word or two."""
        return ()

    def search(self) -> None:
        self.do_next_match()

    def go_back(self) -> None:
        self.tell(messages.BackedOut())

    def cursor_moved(self, row: Row) -> None:
        pass

    def claims(self, key_id: str) -> bool:
        return hasattr(self, f"do_{key_id}")

    def do_enter(self) -> None:
        pass

    def press(self, key_id: str) -> None:
        getattr(self, f"do_{key_id}")()

    # Services.

    @property
    def zoomed(self) -> bool:
        return self.has_class("-zoomed")

    def set_zoomed(self, zoomed: bool) -> None:
        self.set_class(zoomed, "-zoomed")

    def set_title(self, *parts: str) -> None:
        title = "   ".join(filter(None, [self._label, *parts]))
        if title != self._title:  # setting it repaints the whole pane
            self._title = title
            self.border_title = Content(title)

    def key(self, key_id: str) -> str:
        return environment(self).keymap.label(key_id)

    def tell(self, message: Message) -> None:
        self.screen.post_message(message)

    def say(self, text: str, role: str = "") -> None:
        self.tell(messages.Said(visible(text), role))

    def ask(self, dialog: Prompt | Picker, then: Callable[[str], None]) -> None:
        self.open(dialog, lambda answer: None if answer is None else then(answer))

    def open(self, dialog: Dialog[Any], then: Callable[[Any], None] | None = None) -> None:
        """A dialog that arrives from the background is dropped if another is open by then."""
        if self.screen.is_active:
            self.app.push_screen(dialog, then)

    def _cursor_moved(self) -> None:
        if row := self.table.row:
            self.cursor_moved(row)
        self.detail.show(self.describe(row) if row else ())
        self.report_selection()

    def report_selection(self) -> None:
        selection = self.table.selection
        if self.table.active and (selection or self._had_selection):
            total: Spans = ()
            if selection:
                count = counted(len(selection.rows(self.table.cursor)), "row")
                total = [(f"{count} selected", "accent"), *self.total_of(self.table.chosen_rows())]
            self.tell(messages.SelectionChanged(total))
        self._had_selection = bool(selection)

    def on_mouse_down(self) -> None:
        self.tell(messages.PaneChosen(self.id or ""))

    # Keys.

    def do_up(self) -> None:
        self.table.move_to(self.table.cursor - 1)

    def do_down(self) -> None:
        self.table.move_to(self.table.cursor + 1)

    def do_left(self) -> None:
        self.table.shift(-_SHIFT_CHARACTERS)

    def do_right(self) -> None:
        self.table.shift(_SHIFT_CHARACTERS)

    def do_page_up(self) -> None:
        self.table.turn_page(-1)

    def do_page_down(self) -> None:
        self.table.turn_page(1)

    def do_first(self) -> None:
        self.table.move_to(0)

    def do_last(self) -> None:
        self.table.move_to(self.table.spec.frame.height)

    def do_select_range(self) -> None:
        self._select(self.table.selection.toggle_range)

    def do_select_row(self) -> None:
        self._select(self.table.selection.toggle_row)

    def _select(self, toggle: Callable[[int], None]) -> None:
        if self.table.row:
            toggle(self.table.cursor)
            self.table.move_to(self.table.cursor)

    def do_back(self) -> None:
        if self.table.selection:
            self.table.selection = Selection()
            self.table.refresh()
            self.report_selection()
        else:
            self.go_back()

    def do_describe(self) -> None:
        if row := self.table.row:
            self.open(Page("This row", self.describe_fully(row)))

    def do_search(self) -> None:
        def start(text: str) -> None:
            self.search_text = text
            self.search()

        self.ask(Prompt("Search", self.search_text), start)

    def do_next_match(self) -> None:
        self._find_match(forward=True)

    def do_previous_match(self) -> None:
        self._find_match(forward=False)

    def _find_match(self, forward: bool) -> None:
        spec, cursor = self.table.spec, self.table.cursor
        if not self.search_text:
            return
        matches = containing(self.search_text, spec.searched)
        found = spec.frame.with_row_index("at").filter(matches)["at"]
        if found.is_empty():
            self.say(f"No match for '{self.search_text}' in this view.", "warning")
            return
        ahead = (found <= cursor).sum() if forward else (found < cursor).sum() - 1
        number = int(ahead) % len(found)
        self.table.move_to(found[number], centre=True)
        self.say(f"Match {number + 1:,} of {len(found):,} for '{self.search_text}'")


def filter_title(text: str) -> str:
    return f"filter: {visible(text)}" if text else ""
