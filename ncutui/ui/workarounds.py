"""Where Textual needs help."""

import asyncio
import codecs
import io
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from rich.cells import cell_len
from rich.segment import Segment
from textual import constants
from textual._styles_cache import StylesCache
from textual.app import App
from textual.color import Color
from textual.drivers import linux_driver
from textual.events import Resize
from textual.filter import LineFilter
from textual.geometry import Size
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.widget import Widget

from ncutui.model.ascii_symbols import with_ascii_symbols

_SETTLE_SECONDS = 0.5
_ESCAPE_SECONDS = 0.025


class AsciiOnly(LineFilter):
    """One filter for all that is drawn: our symbols, Textual's borders and the report's text."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_plain(segment.text))
            for segment in segments
        ]


def _plain(text: str) -> str:
    return "".join(
        char if char.isascii() else "?" * cell_len(char) for char in with_ascii_symbols(text)
    )


async def settle(app: App[Any]) -> None:
    """Wait until the last key has had its effect.

    Each widget has a queue of its own, so of keys that arrive together, as they do over a slow
    link, a later one could overtake an earlier one, or reach a dialog that is not ready.
    """
    for screen in app.screen_stack[:0:-1]:
        if screen.focused and screen.is_active:
            await _drain(screen.focused)
        await _drain(screen)
    if app.screen_stack:
        await app.screen._mounted_event.wait()


async def _drain(pump: MessagePump) -> None:
    done = asyncio.Event()
    if pump.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _SETTLE_SECONDS)


def release_closed_dialogs() -> None:
    """A cache on one of Textual's methods keeps the drawn lines of a thousand closed widgets."""
    StylesCache.get_inner_outer.cache_clear()


def announce_every_resize(screen: Screen[None]) -> None:
    """Textual finds resized widgets by comparing a new layout with its last map of the screen.

    If a repaint has rebuilt that map since the styles changed, it sees no difference and sends no
    `Resize`. A zoomed table would then keep the columns of its narrow pane.
    """
    sizes: WeakKeyDictionary[Widget, Size] = WeakKeyDictionary()

    def after_layout(_: object) -> None:
        for widget in screen.walk_children(Widget):
            size = widget.outer_size
            # Where Textual has just sent a `Resize` of its own, this one replaces it in the queue.
            if sizes.get(widget, size) != size:
                widget.post_message(Resize(size, widget.virtual_size, widget.container_size))
            sizes[widget] = size

    screen.screen_layout_refresh_signal.subscribe(screen, after_layout, immediate=True)


class _Hangup(io.FileIO):
    """A terminal that may go away. From then on, writes succeed and go nowhere."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            signal.raise_signal(signal.SIGHUP)
            return len(data)


def harden_terminal() -> None:
    """Textual's output thread dies of a dropped connection, after which exiting blocks for ever.

    Its input thread dies of a byte that is not UTF-8, such as an accent from a Latin-1 terminal.
    """
    output = io.BufferedWriter(_Hangup(sys.stderr.fileno(), "w", closefd=False))
    vars(sys)["__stderr__"] = io.TextIOWrapper(output, encoding="utf-8", errors="replace")
    # A key within this time after Esc makes both an Alt combination. The default is 0.1 s.
    if "ESCDELAY" not in os.environ:
        vars(constants)["ESCAPE_DELAY"] = _ESCAPE_SECONDS
    lenient = partial(codecs.getincrementaldecoder("utf-8"), errors="replace")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient
