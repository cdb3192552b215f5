"""The key that builds the program and profiles a kernel again."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ncutui.model.errors import CaptureError, InterruptError, NcutuiError
from ncutui.model.report import Result
from ncutui.model.text import visible
from ncutui.queries.record_command import record_command
from ncutui.ui.startup import RecordAgain
from ncutui.ui.widgets.dialogs import Confirm, Page
from ncutui.ui.widgets.pane import Pane

# A compiler's first error is the one to mend, and the terminal has the rest.
_MOST_OUTPUT_LINES = 2000


@contextmanager
def _signals_kept_from_the_explorer() -> Iterator[None]:
    """The event loop would hear of a Ctrl+C that was meant for the capture, and quit."""
    wakeup = signal.set_wakeup_fd(-1)
    try:
        yield
    finally:
        signal.set_wakeup_fd(wakeup)


def offer_command(pane: Pane, result: Result) -> None:
    """Show a command to copy. A report can come from anyone, so its command is never run."""
    command = record_command(result)

    def copy(agreed: bool | None) -> None:
        if agreed:
            pane.app.copy_to_clipboard(command)
            pane.say("The command was sent to the terminal's clipboard.", "accent")

    question = Confirm(
        "Profile again",
        "This works after `ncutui record`, since ncutui never runs a command from a report. "
        "Read this one before you run it:",
        "",
        [(command, "strong")],
        "",
        "Copy it?",
    )
    pane.open(question, copy)


def _show_failure(pane: Pane, error: NcutuiError) -> None:
    if isinstance(error, InterruptError):
        if error.signal_number != signal.SIGINT:
            signal.raise_signal(error.signal_number)
        pane.say(f"Not profiled again: {error}", "warning")
        return
    output = error.output[:_MOST_OUTPUT_LINES] if isinstance(error, CaptureError) else ()
    reason = visible(str(error))
    rest = output or ["What the program printed is in the terminal: Ctrl+Z shows it, `fg` returns."]
    heading = [(reason[:1].upper() + reason[1:], "warning")]
    pane.open(Page("Not profiled again", [heading, "", *rest]))


def profile_again(
    pane: Pane, record: RecordAgain, result: Result, arrived: Callable[[list[Result]], None]
) -> None:
    """The build and the program get the terminal. If either fails, the screen stays as it was."""
    outcome: list[Result] | NcutuiError
    with pane.app.suspend(), _signals_kept_from_the_explorer():
        # Textual does not resume after an exception, so none may leave this block.
        try:
            outcome = record(result)
        except NcutuiError as error:
            outcome = error
    if isinstance(outcome, NcutuiError):
        _show_failure(pane, outcome)
    else:
        arrived(outcome)
