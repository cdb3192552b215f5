"""Taking a pane's rows out of the explorer. The selection stays, whatever happens."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from polars.exceptions import PanicException

from ncutui.export import files
from ncutui.export.formats import render, stream
from ncutui.model.text import counted, paragraph, visible
from ncutui.ui.widgets.dialogs import Confirm, Prompt
from ncutui.ui.widgets.pane import Export, Pane

# Terminals commonly ignore a longer OSC 52 sequence, without a word.
MAX_COPIED_BYTES = 74_000

_FORMATS = "The extension chooses the format: .csv .json .md .txt .parquet"


@contextmanager
def _failure_said(pane: Pane, outcome: str) -> Iterator[None]:
    """Whatever the cause, a failed export must not cost the user their place and selection."""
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
    rows = counted(chosen.rows.height, "row")

    def write(name: str) -> None:
        with _failure_said(pane, "Not exported"):
            path = files.file_path(name)
            files.write(
                path, stream([chosen.rows], files.format_for(path), chosen.columns), reports
            )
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

    suggestion = re.sub(r"[^\w.-]+", "_", f"{stem}-{chosen.name}").lstrip("-.") + ".csv"
    pane.ask(Prompt(f"Export {rows} to", suggestion, _FORMATS), named)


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
