"""Driving the explorer without a terminal: press keys, read the screen, wait on conditions."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from textual import events
from textual._context import visible_screen_stack
from textual.keys import _character_to_key

from ncutui.model.origins import OriginRules
from ncutui.model.source import SourceSearch
from ncutui.reader.open_reports import OpenReports
from ncutui.ui.app import Ncutui
from ncutui.ui.startup import Startup
from tests.support.commands import csv_rows
from tests.support.reports import sample

PATIENCE_SECONDS = float(os.getenv("NCUTUI_TEST_PATIENCE", "120"))
# Text also changes a moment before it is displayed.
_SECONDS_BETWEEN_LOOKS = 0.25
_BUSY = ("Loading…", "Reading", "opening ", "loading ", "reading ", "disassembling", "Looking for")


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot
        self._seen, self._seen_until = [], 0
        self._is_waiting = False
        app.post_display_hook = self._look_again

    def _look_again(self):
        self._seen_until = 0

    @property
    def lines(self):
        """Drawing is slow, so while a test waits it is repeated only when the screen changes."""
        if not self._is_waiting or time.monotonic() > self._seen_until:
            self._seen, self._seen_until = self._draw(), time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return self._seen

    def _draw(self):
        # Textual sets this before it draws, so that a dialog can show what is behind it.
        visible_screen_stack.set(self.app._background_screens)
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def words(self):
        """The screen with each run of blanks as one."""
        return " ".join(self.text.split())

    @property
    def cursor(self):
        """The last row on screen that has a cursor: the lower pane's, unless another is zoomed."""
        return " ".join([line for line in self.lines if "▶" in line][-1].split())

    @property
    def cursor_text(self):
        """The cursor's row without the heat strip and scrollbar, which follow the pane's height."""
        return self.cursor.rstrip("│┃░▒▓█ ")

    async def until(self, condition):
        holds = condition if callable(condition) else lambda: condition in self.text
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._look_again()
        self._is_waiting = True
        try:
            while not holds():
                assert self.app.is_running, self.app.return_value
                assert time.monotonic() < deadline, f"waited for {condition!r} on\n{self.text}"
                await asyncio.sleep(0.005)
        finally:
            self._is_waiting = False

    async def loaded(self):
        await self.until(lambda: not any(word in self.text for word in _BUSY))

    async def judged(self):
        """Until every launch has its saving, after which the screen is still."""
        controller = self.app.screen_stack[1].controller
        await self.until(lambda: controller.state.judged.keys() >= set(controller.state.listed))
        await self.loaded()
        await self.until(lambda: "judging" not in self.text)
        await self.laid_out()

    async def press(self, *keys):
        """All at once, as keys arrive over a slow link."""
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, character))
        await self.pilot._wait_for_screen()
        while self.app.is_computing:
            await self.until(lambda: not self.app.is_computing)
            await self.pilot._wait_for_screen()
        await self.laid_out()

    async def laid_out(self):
        """Textual lays out on a timer, and a widget's new size can change its text in turn."""
        while True:
            await self.pilot.pause(0)
            resizing = self._is_resizing()
            await self.pilot._wait_for_screen()
            if not (resizing or self._is_resizing()):
                return

    def _is_resizing(self):
        widgets = self.app.screen.walk_children(with_self=True)
        return any(widget._layout_required or widget.message_queue_size for widget in widgets)

    async def fill_in(self, key, text):
        """Open a dialog, and paste the text into it, which is much quicker than typing it."""
        await self.press(key)
        self.app.post_message(events.Paste(text))
        await self.laid_out()
        await self.press("enter")

    async def command(self, words):
        """Run the palette's first command that contains the words."""
        await self.fill_in("ctrl+p", words)
        await self.loaded()

    async def export(self, name="out.csv"):
        Path(name).unlink(missing_ok=True)
        await self.fill_in("e", name)
        await self.until("Wrote ")
        return csv_rows(Path(name).read_text(encoding="utf-8"))


@asynccontextmanager
async def explore(*names, size=(160, 45), baseline=None, folders=(), wait=True, **options):
    with OpenReports(OriginRules(), SourceSearch(folders=tuple(folders))) as reports:
        openers = {sample(name).name: partial(reports.open, sample(name)) for name in names}
        before = baseline and partial(reports.open, sample(baseline))
        app = Ncutui(Startup(openers, reports.reopen, reports.release, baseline=before, **options))
        async with app.run_test(size=size) as pilot:
            driver = Driver(app, pilot)
            if wait:
                await driver.until("3 Source")
                await driver.loaded()
            yield driver


async def visit_every_view(ui):
    """Of the result that is loaded. Returns how many tables were exported."""
    exported = 0
    for keys in ("3H", "s", "s", "s", "r", "f", "i", "c", "c", "cH", "2", "z", "z1"):
        await ui.press(*keys)
        await ui.until(lambda: "Reading the details" not in ui.text)
        if ui.app.screen.panes.active.exported():
            assert await ui.export()
            exported += 1
    return exported
