"""The application: it paints a first frame, and loads the explorer behind it."""

import asyncio
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.filter import LineFilter

from ncutui.model.errors import EXIT_BY_SIGNAL, NcutuiError
from ncutui.ui.jobs import Job, KeysFirst, LatestJobWorker
from ncutui.ui.keys import Keymap
from ncutui.ui.startup import Startup
from ncutui.ui.theme import choose_palette
from ncutui.ui.widgets.graphics import progress_bar
from ncutui.ui.widgets.note import Note
from ncutui.ui.workarounds import AsciiOnly, harden_terminal, settle

_SECONDS_THAT_A_KEY_WAITS = 5


class Ncutui(App[NcutuiError]):
    """If nothing can be shown, the application exits and returns the error that says why."""

    CSS_PATH = "styles.tcss"
    TITLE = "ncutui"
    ENABLE_COMMAND_PALETTE = False  # the explorer opens it, by a key that can be changed
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", f"stop({signal.SIGINT})", priority=True),
        Binding("ctrl+z", "suspend_process"),
        Binding("q", "leave_splash"),
    ]

    def __init__(self, startup: Startup) -> None:
        self.palette = choose_palette(startup.theme)
        self.keymap = Keymap(startup.keys)
        self._startup = startup
        self._ascii = [AsciiOnly()] if startup.ascii else []
        self._job_workers: list[LatestJobWorker] = []
        self._keys_first = KeysFirst()
        super().__init__(ansi_color=self.palette.name == "terminal")
        self.animation_level = "none"
        self.register_theme(self.palette.textual_theme())
        self.theme = self.palette.name

    def new_worker(self, owner: DOMNode) -> LatestJobWorker:
        self._job_workers.append(LatestJobWorker(owner, self._keys_first))
        return self._job_workers[-1]

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def compose(self) -> ComposeResult:
        opening = "this folder" if self._startup.ask_which else ", ".join(self._startup.reports)
        yield Note(
            [[("ncutui", "accent"), (f"  opening {opening}", "")], progress_bar(0, 30)], id="splash"
        )

    def on_mount(self) -> None:
        self.call_after_refresh(self.new_worker(self).start, self._import_explorer)

    def on_unmount(self) -> None:
        for worker in self._job_workers:
            worker.cancel()

    def _import_explorer(self, job: Job) -> None:
        from ncutui.ui.explorer.screen import Explorer
        from ncutui.ui.widgets.dialogs import Picker

        startup = self._startup
        everything = f"All {len(startup.reports)} reports in one list"

        def open_chosen(name: str | None) -> None:
            if name is None:
                self.exit()
                return
            chosen = startup.reports if name == everything else {name: startup.reports[name]}
            self.push_screen(Explorer(replace(startup, reports=chosen)))

        if startup.ask_which:
            names = [*startup.reports, *([everything] if len(startup.reports) > 1 else [])]
            job.deliver(lambda: self.push_screen(Picker("Open a report", names), open_chosen))
        else:
            job.deliver(lambda: open_chosen(everything))

    @property
    def is_computing(self) -> bool:
        """Whether a key's effect is still being worked out in the background."""
        return not all(worker.keys_may_pass.is_set() for worker in self._job_workers)

    async def _earlier_keys_done(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_THAT_A_KEY_WAITS):
                while self.is_computing:
                    for worker in self._job_workers:
                        await worker.keys_may_pass.wait()
                    await settle(self)

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key) and not event.is_forwarded
        if typed and getattr(event, "key", "") != "ctrl+c":
            self._keys_first.key_pressed()
            await self._earlier_keys_done()
        await super().on_event(event)
        if typed:
            await settle(self)

    def action_leave_splash(self) -> None:
        if len(self.screen_stack) == 1:
            self.exit()

    def action_stop(self, signal_number: int) -> None:
        self.exit(return_code=EXIT_BY_SIGNAL + signal_number)


def run(startup: Startup) -> int:
    """Run the explorer, and return the exit code."""
    harden_terminal()
    app = Ncutui(startup)

    async def until_exit() -> NcutuiError | None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, app.action_stop, number)
        return await app.run_async()

    if error := asyncio.run(until_exit()):
        raise error
    return app.return_code or 0
