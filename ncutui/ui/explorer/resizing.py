"""Telling each widget of every change of its size.

Textual compares a new layout with its last map of the screen. If a repaint has rebuilt that map
since the styles changed, it sees no difference and sends no `Resize`. A zoomed table would then
keep the columns of its narrow pane.
"""

from weakref import WeakKeyDictionary

from textual.events import Resize
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget


def announce_every_resize(screen: Screen[None]) -> None:
    sizes: WeakKeyDictionary[Widget, Size] = WeakKeyDictionary()

    def after_layout(_: object) -> None:
        for widget in screen.walk_children(Widget):
            size = widget.outer_size
            # Where Textual has just sent a `Resize` of its own, this one replaces it in the queue.
            if sizes.get(widget, size) != size:
                widget.post_message(Resize(size, widget.virtual_size, widget.container_size))
            sizes[widget] = size

    screen.screen_layout_refresh_signal.subscribe(screen, after_layout, immediate=True)
