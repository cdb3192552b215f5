"""Where the user is among a result's findings."""

from dataclasses import dataclass

from ncutui.ui.source.location import PaneLocation


@dataclass
class FindingTour:
    shown: int | None = None  # the finding whose evidence is beneath the table
    last: int | None = None  # the one that was last gone to
    awaited: int = 0  # a step that was asked for before the findings were known
    _shown_at: tuple[PaneLocation, int] | None = None

    def following(self, step: int, count: int) -> int:
        return min(step, 0) % count if self.last is None else (self.last + step) % count

    def show(self, index: int | None, place: PaneLocation, cursor: int) -> None:
        self.shown, self._shown_at = index, (place, cursor)

    def leave(self, place: PaneLocation, cursor: int) -> bool:
        """Whether the cursor has moved away from the finding that is shown."""
        return self.shown is not None and self._shown_at != (place, cursor)

    def title(self, count: int) -> str:
        return "" if self.shown is None else f"finding {self.shown + 1} of {count}"
