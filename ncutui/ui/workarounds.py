"""Where Textual needs help."""

import asyncio
from contextlib import suppress

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.message_pump import MessagePump

_SETTLE_SECONDS = 0.5
_LOOKALIKES = {
    symbol: plain
    for symbols, plain in {
        "─━▔▁": "-",
        "│┃▊▎": "|",
        "┌┐└┘╭╮╰╯├┤▸±": "+",
        "█▉▋▌▐▓▇▆●": "#",
        "▍▏▒▅▄": ":",
        "░▃▂·…": ".",
        "▶→": ">",
        "▾↓": "v",
        "↑": "^",
    }.items()
    for symbol in symbols
}


class AsciiOnly(LineFilter):
    """One filter for all that is drawn: our symbols, Textual's borders and the report's text."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_plain(segment.text))
            for segment in segments
        ]


def _plain(text: str) -> str:
    return "".join(
        char if char.isascii() else _LOOKALIKES.get(char, "?" * cell_len(char)) for char in text
    )


async def settle(pump: MessagePump) -> None:
    """Wait until `pump` has handled what is in its queue.

    Each widget has a queue of its own, so of keys that arrive together, as they do over a slow
    link, a later one could overtake the effect of an earlier one.
    """
    done = asyncio.Event()
    if pump.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _SETTLE_SECONDS)
