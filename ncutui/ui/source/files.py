"""The two keys that reach source files on this machine."""

import os
from pathlib import Path

from ncutui.analysis.profile.profile_analysis import ProfileAnalysis, is_generated
from ncutui.model.text import file_name
from ncutui.ui import messages
from ncutui.ui.source import calling, editor
from ncutui.ui.widgets.dialogs import Prompt
from ncutui.ui.widgets.table_pane import TablePane


def edit(pane: TablePane, analysis: ProfileAnalysis) -> None:
    """Opens the cursor's line. In the code of others, it opens the user's line that calls it."""
    row, profile = pane.table.row or {}, analysis.profile
    if not calling.is_calling_line(row) and calling.opens_on_them(analysis):
        row = calling.home(analysis)[0]
    elif not calling.is_calling_line(row) and is_generated(analysis.profile):
        pane.say("This code is generated, and the report has no line of yours for it.")
        return
    file, line = row.get("file"), row.get("line")
    if not file or not line:
        pane.say("This row has no line to open.")
        return
    text = profile.source(file)
    path = text.found_at or profile.results[0].report.source_path(file)
    pane.say(editor.edit(pane.app, path, file, text, line))


def locate(pane: TablePane) -> None:
    file = (pane.table.row or {}).get("file")
    if not file:
        pane.say("This row has no file.")
        return

    def point(text: str) -> None:
        location = os.path.expanduser(text.strip())
        if os.path.exists(location):
            pane.tell(messages.SourceLocated(file, Path(location)))
        else:
            pane.say(f"There is no file or folder {location}.", "warning")

    hint = f"The file, or a folder above it. Recorded as {file}"
    pane.ask(Prompt(f"Where is {file_name(file)}?", hint=hint), point)
