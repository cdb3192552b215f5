"""Small modal screens. Esc leaves each of them."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.spans import Spans, joined
from ncutui.ui.widgets.table import TableWidget
from ncutui.ui.widgets.table_spec import TableColumn, TableSpec, containing
from ncutui.ui.workarounds import release_closed_dialogs

_Answer = TypeVar("_Answer")
_PICKER_ROWS = 14


class Dialog(ModalScreen[_Answer | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", priority=True)]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self.box = Vertical(classes="box")

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def key_hints(self) -> str:
        """What the bottom border says."""
        return ""

    def retitle(self, title: str) -> None:
        self.box.border_title = Content(title)
        self.box.border_subtitle = Content(self.key_hints())

    def compose(self) -> ComposeResult:
        self.retitle(self._heading)
        with self.box:
            yield from self.content()

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.query("Input, VerticalScroll")), None))

    def on_unmount(self) -> None:
        release_closed_dialogs()

    def action_leave(self) -> None:
        self.dismiss(None)


def alternatives(values: Sequence[str], chosen: int | None) -> Spans:
    """Values side by side, of which one is marked."""
    return joined(
        [(f"● {value}", "strong") if index == chosen else (f"○ {value}", "dim")]
        for index, value in enumerate(values)
    )


def _input(value: str = "", placeholder: str = "") -> Input:
    field = Input(value, placeholder)
    field.cursor_blink = False  # an idle explorer sends nothing
    return field


class Prompt(Dialog[str]):
    """Asks for a line of text. Typing replaces the suggestion."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", priority=True)]

    def __init__(self, title: str, suggestion: str = "", hint: str = "") -> None:
        super().__init__(title)
        self._field, self._hint = _input(suggestion), hint

    def content(self) -> ComposeResult:
        yield self._field
        if self._hint:
            yield Note([[(self._hint, "dim")]])

    def action_accept(self) -> None:
        self.dismiss(self._field.value)


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,Y", "agree", priority=True),
        Binding("n,N,enter", "leave", priority=True),
    ]

    def __init__(self, title: str, *question: str | Spans) -> None:
        super().__init__(title)
        self._question = question

    def content(self) -> ComposeResult:
        yield Note(
            [*self._question, [("y", "accent"), (" yes   ", ""), ("n", "accent"), (" no", "")]]
        )

    def action_agree(self) -> None:
        self.dismiss(True)


class Picker(Dialog[str]):
    """One of several choices. Typing narrows them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", priority=True),
        Binding("up", "move(-1)", priority=True),
        Binding("down,tab", "move(1)", priority=True),
        Binding("pageup", f"move(-{_PICKER_ROWS})", priority=True),
        Binding("pagedown", f"move({_PICKER_ROWS})", priority=True),
    ]

    def __init__(self, title: str, choices: Sequence[str], current: str | None = None) -> None:
        super().__init__(title)
        self._choices = pl.DataFrame({"choice": list(choices)}, {"choice": pl.String})
        self._start = choices.index(current) if current in choices else 0
        self._field, self.table = _input(placeholder="type to filter"), TableWidget()
        self._filter: str | None = None

    @property
    def typed(self) -> str:
        return self._field.value

    @property
    def offered(self) -> pl.Series:
        return self.table.spec.frame["choice"]

    def label(self, choice: str) -> str | Spans:
        return choice

    def best_first(self, typed: str) -> list[pl.Expr]:
        """What the matching choices are sorted by."""
        return [pl.col("choice").str.to_lowercase() != typed.lower()]

    def content(self) -> ComposeResult:
        self.table.styles.height = max(1, min(_PICKER_ROWS, self._choices.height))
        self.table.active = True
        self.table.when_opened = self.action_accept
        yield self._field
        yield self.table

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if self._filter == self._field.value:
            return
        self._filter = self._field.value
        column = TableColumn("", 10, lambda row, _: self.label(row["choice"]), flexible=True)
        matching = containing(self._filter, ["choice"])
        frame = self._choices.filter(matching)
        if self._filter:
            frame = frame.sort(self.best_first(self._filter), maintain_order=True)
        spec = TableSpec(frame, [column], header=False, when_empty="Nothing matches.")
        self.table.show(spec, 0 if self._filter else self._start)

    def action_move(self, rows: int) -> None:
        self.on_input_changed()
        self.table.move_to(self.table.cursor + rows)

    def action_accept(self) -> None:
        self.on_input_changed()
        if row := self.table.row:
            self.dismiss(row["choice"])


class Page(Dialog[None]):
    """A dialog of text that scrolls."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,enter,d,question_mark", "leave", priority=True),
        Binding("j,down", "scroll(3)", priority=True),
        Binding("k,up", "scroll(-3)", priority=True),
        Binding("g", "scroll(-10000)", priority=True),
        Binding("G", "scroll(10000)", priority=True),
    ]

    def __init__(self, title: str, paragraphs: Sequence[str | Spans]) -> None:
        super().__init__(title)
        self.text = Note(paragraphs)
        self.scroller = VerticalScroll(self.text)

    def content(self) -> ComposeResult:
        yield self.scroller

    def key_hints(self) -> str:
        return "Esc closes."

    def action_scroll(self, lines: int) -> None:
        self.scroller.scroll_relative(y=lines, animate=False)
