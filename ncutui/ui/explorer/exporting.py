"""Taking a pane's rows out of the explorer. The selection stays, whatever happens."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ncutui.export import files
from ncutui.export.formats import render, stream
from ncutui.model.errors import NcutuiError
from ncutui.model.text import counted, visible
from ncutui.ui.widgets.dialogs import Confirm, Prompt
from ncutui.ui.widgets.pane import Export, Pane

# Terminals commonly ignore a longer OSC 52 sequence, without a word.
MAX_COPIED_BYTES = 74_000

_FORMATS = "The extension chooses the format: .csv .json .md .txt .parquet"


def _chosen(pane: Pane) -> Export | None:
    chosen = pane.exported()
    if chosen is None:
        pane.say("There are no rows here.", "warning")
    return chosen


def export(pane: Pane, stem: str, reports: Sequence[Path]) -> None:
    if (chosen := _chosen(pane)) is None:
        return
    rows = counted(chosen.rows.height, "row")

    def write(name: str) -> None:
        try:
            path = files.file_path(name)
            files.write(
                path, stream([chosen.rows], files.format_for(path), chosen.columns), reports
            )
        except (NcutuiError, BrokenPipeError) as error:
            pane.say(f"Not exported: {error}", "warning")
        else:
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
    if (chosen := _chosen(pane)) is None:
        return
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
