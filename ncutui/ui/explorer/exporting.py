"""Taking a pane's rows out of the explorer. The selection stays, whatever happens."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

import polars as pl
from polars.exceptions import PanicException
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ncutui.export import files
from ncutui.export.formats import render, stream
from ncutui.model.text import counted, paragraph, visible
from ncutui.ui.widgets.dialogs import Confirm, Prompt, alternatives
from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.pane import Export, Pane
from ncutui.ui.widgets.spans import Spans

# Terminals commonly ignore a longer OSC 52 sequence, without a word.
MAX_COPIED_BYTES = 74_000

_FORMATS = "The extension chooses the format: .csv .json .md .txt .parquet"


class _ExportPrompt(Prompt):
    """Asks for the file's name. Tab chooses between all columns and those on screen."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab,shift+tab", "switch", priority=True)]

    def __init__(self, chosen: Export, suggestion: str) -> None:
        super().__init__(f"Export {counted(chosen.rows.height, 'row')} to", suggestion, _FORMATS)
        self._chosen, self._only_shown = chosen, False
        self._columns = Note(self._column_lines())

    @property
    def shown(self) -> pl.DataFrame | None:
        """The rows with the columns on screen, if the user wants those."""
        return self._chosen.shown if self._only_shown else None

    def content(self) -> ComposeResult:
        yield from super().content()
        yield self._columns

    def key_hints(self) -> str:
        switch = "" if self._chosen.shown is None else "Tab chooses the columns. "
        return f"{switch}Enter writes. Esc cancels."

    def action_switch(self) -> None:
        self._only_shown = not self._only_shown
        self._columns.show(self._column_lines())

    def _column_lines(self) -> list[Spans]:
        if (shown := self._chosen.shown) is None:
            return []
        choices = ["all", f"the {shown.width} on screen"]
        return [
            [],
            [("Columns  ", ""), *alternatives(choices, self._only_shown)],
            [(f"On screen: {', '.join(shown.columns)}", "dim")],
        ]


@contextmanager
def _failure_said(pane: Pane, outcome: str) -> Iterator[None]:
    """Show any failure as a message, so that the user keeps their place and selection."""
    try:
        yield
    except (Exception, PanicException) as error:
        pane.say(f"{outcome}: {paragraph(str(error)) or type(error).__name__}", "warning")


def _chosen(pane: Pane) -> Export | None:
    with _failure_said(pane, "Not exported"):
        if chosen := pane.exported():
            return chosen
        pane.say("There are no rows here.", "warning")
    return None


def export(pane: Pane, stem: str, reports: Sequence[Path]) -> None:
    if (chosen := _chosen(pane)) is None:
        return
    suggestion = re.sub(r"[^\w.-]+", "_", f"{stem}-{chosen.name}").lstrip("-.") + ".csv"
    prompt = _ExportPrompt(chosen, suggestion)

    def write(name: str) -> None:
        with _failure_said(pane, "Not exported"):
            path = files.file_path(name)
            table, only = chosen.rows, []
            rows = counted(table.height, "row")
            if prompt.shown is not None:
                table, only = prompt.shown, prompt.shown.columns
                rows += f" of {counted(len(only), 'column')}"
            chunks = stream([table], files.format_for(path), chosen.columns, only=only)
            files.write(path, chunks, reports)
            warning = files.format_warning(path)
            pane.say(f"Wrote {rows} to {path}  {warning}", "warning" if warning else "accent")

    def named(name: str) -> None:
        path = os.path.expanduser(name.strip())
        if not path:
            pane.say("Not exported: no file name.", "warning")
        elif os.path.lexists(path) and not os.path.isdir(path):
            question = Confirm("Overwrite?", visible(f"{path} exists. Replace it?"))
            pane.app.push_screen(
                question, lambda yes: write(path) if yes else pane.say("Not exported.")
            )
        else:
            write(path)

    pane.ask(prompt, named)


def copy(pane: Pane) -> None:
    if chosen := _chosen(pane):
        with _failure_said(pane, "Not copied"):
            _copy(pane, chosen)


def _copy(pane: Pane, chosen: Export) -> None:
    data = render(chosen.rows, "csv")
    if len(data) > MAX_COPIED_BYTES:
        pane.say(
            f"Too much for the clipboard: select fewer rows, or export with {pane.key('export')}.",
            "warning",
        )
    else:
        pane.app.copy_to_clipboard(data.decode())
        pane.say(
            f"{counted(chosen.rows.height, 'row')} sent to the terminal's clipboard, as CSV",
            "accent",
        )
