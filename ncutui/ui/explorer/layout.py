"""Which pane is active, and which has the whole screen."""

from collections.abc import Sequence

from textual.widget import Widget

from ncutui.ui.widgets.pane import Pane


class PaneLayout:
    """The upper panes sit side by side, above the source pane or the active page."""

    def __init__(self, screen: Widget, upper: Sequence[Pane], lower: Sequence[Pane]) -> None:
        self._screen, self._upper = screen, upper
        self.all = (*upper, *lower)
        self.active = self.home = lower[0]

    def named(self, pane_id: str) -> Pane:
        return next(pane for pane in self.all if pane.id == pane_id)

    def activate(self, active: Pane) -> None:
        """Make a pane active. That ends any zoom, so `2` `z` means the same from every pane."""
        if active.active:
            return
        self.active = active
        self.zoom(False)
        self._screen.set_class(active.is_page, "-page")
        for pane in self.all:
            if pane is not active:
                pane.set_active(False)
        active.set_active(True)

    def cycle(self, step: int) -> None:
        panes = [pane for pane in self.all if pane is self.active or not pane.is_page]
        self.activate(panes[(panes.index(self.active) + step) % len(panes)])

    def zoom(self, zoom: bool) -> None:
        self._screen.set_class(zoom, "-zoom")
        self._screen.query_one("#upper").set_class(zoom and self.active in self._upper, "-zoomed")
        for pane in self.all:
            pane.set_zoomed(zoom and pane is self.active)

    def back_out(self) -> None:
        if self.active.zoomed:
            self.zoom(False)
        elif self.active.is_page:
            self.activate(self.home)
