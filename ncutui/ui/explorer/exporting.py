"""Taking a pane's rows out of the explorer. The selection stays, whatever happens."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ncutui.export import files
from ncutui.export.formats import render
from ncutui.model.errors import WriteError
from ncutui.model.text import counted, visible
from ncutui.ui.widgets.dialogs import Confirm, Prompt
from ncutui.ui.widgets.pane import Pane

# Terminals commonly ignore a longer OSC 52 sequence, without a word.
MAX_COPIED_BYTES = 74_000

_FORMATS = "The extension chooses the format: .csv .json .md .txt .parquet"


def _chosen(pane: Pane) -> pl.DataFrame | None:
    if pane.table.row is None:
        pane.say("There are no rows here.", "warning")
        return None
    return pane.table.spec.export(pane.table.chosen_rows())


def export(pane: Pane, stem: str, reports: Sequence[Path]) -> None:
    if (table := _chosen(pane)) is None:
        return
    rows = counted(table.height, "row")

    def write(path: Path) -> None:
        try:
            files.write(path, render(table, files.format_for(path)), reports)
        except (WriteError, BrokenPipeError) as error:
            pane.say(f"Not exported: {error}", "warning")
        else:
            pane.say(f"Wrote {rows} to {path}", "accent")

    def named(name: str) -> None:
        path = Path(os.path.expanduser(name.strip()))
        if not name.strip():
            pane.say("Not exported: no file name.", "warning")
        elif os.path.lexists(path) and not path.is_dir():
            question = Confirm("Overwrite?", visible(f"{path} exists. Replace it?"))
            pane.app.push_screen(
                question, lambda yes: write(path) if yes else pane.say("Not exported.")
            )
        else:
            write(path)

    suggestion = re.sub(r"[^\w.-]+", "_", f"{stem}-{pane.table.spec.name}").lstrip("-.") + ".csv"
    pane.ask(Prompt(f"Export {rows} to", suggestion, _FORMATS), named)


def copy(pane: Pane) -> None:
    if (table := _chosen(pane)) is None:
        return
    data = render(table, "csv")
    if len(data) > MAX_COPIED_BYTES:
        pane.say(
            f"Too much for the clipboard: select fewer rows, or export with {pane.key('export')}.",
            "warning",
        )
    else:
        pane.app.copy_to_clipboard(data.decode())
        pane.say(
            f"{counted(table.height, 'row')} sent to the terminal's clipboard, as CSV", "accent"
        )
