"""The top and bottom lines of the screen."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ncutui.model.text import counted
from ncutui.model.view_options import ViewOptions
from ncutui.ui.environment import environment
from ncutui.ui.explorer.result_choice import ResultChoice
from ncutui.ui.widgets.graphics import progress_bar
from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.spans import Spans, fit, joined, whole_parts, width_of

_PROGRESS_WIDTH = 10


class _Item(NamedTuple):
    text: str
    role: str
    # When room is short, the highest of these goes first. Items with 0 stay.
    optional: int = 0


def _line(items: Iterable[_Item], above: int) -> Spans:
    return joined(([(each.text, each.role)] for each in items if each.optional <= above), "   ")


class Header(Note):
    def __init__(self) -> None:
        super().__init__(id="header", wraps=False)
        self._facts: Sequence[_Item] = ()
        self._modes: Sequence[_Item] = ()
        self._progress: dict[str, Spans] = {}
        self._changed = False

    def show_facts(self, choice: ResultChoice, options: ViewOptions) -> None:
        reports, results = choice.scan.reports, choice.scan.results
        if not results:
            return
        ranks = choice.scan.ranks
        several = counted(len(reports), "rank" if ranks else "report")
        self._facts = [
            _Item(reports[0].name if len(reports) == 1 else several, "strong"),
            _Item(f"slowest {ranks.slowest.name}" if ranks else "", "warning", 1),
            _Item(choice.baseline_name and f"vs {choice.baseline_name}", "warning"),
            _Item("this result is only in the baseline" * choice.is_removed, "warning"),
            _Item(", ".join(dict.fromkeys(result.device for result in choice.chosen)), "dim", 2),
            _Item(counted(len(results), "result"), "dim", 3),
        ]
        self._modes = [
            _Item("your code only" * options.user_only, "warning"),
            _Item("library folded" * options.fold_library, "warning"),
            _Item("not-issued samples" * options.not_issued, "warning"),
            _Item("all samples" * (not options.not_issued), "dim", 4),
        ]
        self.on_resize()

    def show_progress(self, slot: str, label: str, fraction: float | None) -> None:
        """Update a progress bar, or end it with None. Of several bars, the oldest is shown."""
        if fraction is None:
            self._progress.pop(slot, None)
        else:
            self._progress[slot] = [(f"{label} ", "dim"), *progress_bar(fraction, _PROGRESS_WIDTH)]
        self.on_resize()

    def shows_progress(self, slot: str) -> bool:
        return slot in self._progress

    def show_change(self, changed: bool) -> None:
        self._changed = changed
        self.on_resize()

    def on_resize(self) -> None:
        reload = environment(self).keymap.label("reload")
        change = [(f"file changed: {reload} reads it again" * self._changed, "warning")]
        help_key = [(environment(self).keymap.label("help"), "accent"), (" help", "dim")]
        activity = next(iter(self._progress.values()), change)
        most = max((item.optional for item in (*self._facts, *self._modes)), default=0)
        for above in range(most, -1, -1):
            left = _line(self._facts, above)
            right = joined([activity, _line(self._modes, above), help_key], "   ")
            room = max(0, self.size.width - width_of(right) - 2)
            if width_of(left) <= room:
                break
        self.show([[*fit(left, room), ("  ", ""), *right]])


class Status(Note):
    """The bottom line shows a message, or else the selection's total, or else the keys."""

    def __init__(self) -> None:
        super().__init__(id="status")
        self.message: Spans = ()
        self.total: Spans = ()
        self.hints: Sequence[tuple[str, str]] = ()
        self.offers_menu = True

    def update(self) -> None:
        width = self.size.width
        total = whole_parts(self.total, width)
        self.show([self.message or fit(total or self._hints(width), width)])

    def _hints(self, width: int) -> Spans:
        """The keys for the bottom line.

        If room is short, the pane's last hints are dropped. The menu and the way out stay.
        """
        own = self._labelled(self.hints)
        lasting = self._labelled([*[("rank", "options")] * self.offers_menu, ("quit", "quit")])
        while own and width_of(joined([*own, *lasting])) > width:
            own.pop()
        return joined([*own, *lasting])

    def _labelled(self, hints: Iterable[tuple[str, str]]) -> list[Spans]:
        keymap = environment(self).keymap
        return [
            [(keymap.label(key_id), "accent"), (f" {text}", "dim")]
            for key_id, text in hints
            if keymap.keys[key_id] and text
        ]

    def on_resize(self) -> None:
        self.update()
