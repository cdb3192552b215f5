"""The top and bottom lines of the screen."""

from collections.abc import Sequence

from ncutui.model.text import counted
from ncutui.model.view_options import ViewOptions
from ncutui.ui.environment import environment
from ncutui.ui.explorer.result_choice import ResultChoice
from ncutui.ui.widgets.graphics import progress_bar
from ncutui.ui.widgets.note import Note
from ncutui.ui.widgets.spans import Spans, fit, joined, width_of

_PROGRESS_WIDTH = 10


class Header(Note):
    def __init__(self) -> None:
        super().__init__(id="header", wraps=False)
        self._left: Spans = ()
        self._modes: Spans = ()
        self._progress: dict[str, Spans] = {}
        self._changed = False

    def show_facts(self, choice: ResultChoice, options: ViewOptions) -> None:
        reports, results = choice.scan.reports, choice.scan.results
        if not results:
            return
        ranks = choice.scan.ranks
        several = counted(len(reports), "rank" if ranks else "report")
        facts = [
            (reports[0].name if len(reports) == 1 else several, "strong"),
            (f"slowest {ranks.slowest.name}" if ranks else "", "warning"),
            (choice.baseline_name and f"vs {choice.baseline_name}", "warning"),
            ("this result is only in the baseline" * choice.is_removed, "warning"),
            (", ".join(dict.fromkeys(result.device for result in choice.chosen)), "dim"),
            (counted(len(results), "result"), "dim"),
        ]
        modes = [
            ("your code only" * options.user_only, "warning"),
            ("library folded" * options.fold_library, "warning"),
            ("not-issued samples", "warning") if options.not_issued else ("all samples", "dim"),
        ]
        self._left = joined(([span] for span in facts), "   ")
        self._modes = joined(([span] for span in modes), "   ")
        self.on_resize()

    def show_progress(self, slot: str, label: str, fraction: float | None) -> None:
        """None ends it. Of several slots, the one that began first shows."""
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
        right = joined([activity, self._modes, help_key], "   ")
        room = max(0, self.size.width - width_of(right) - 2)
        self.show([[*fit(self._left, room), ("  ", ""), *right]])


class Status(Note):
    """A message if there is one, or else the selection's total, or else the keys."""

    def __init__(self) -> None:
        super().__init__(id="status")
        self.message: Spans = ()
        self.total: Spans = ()
        self.hints: Sequence[tuple[str, str]] = ()

    def update(self) -> None:
        width = self.size.width
        self.show([self.message or fit(self.total or self._hints(width), width)])

    def _hints(self, width: int) -> Spans:
        keymap = environment(self).keymap
        hints = [
            [(keymap.label(key_id), "accent"), (f" {text}", "dim")]
            for key_id, text in (*self.hints, ("quit", "quit"))
            if keymap.keys[key_id]
        ]
        while len(hints) > 1 and width_of(joined(hints)) > width:
            del hints[-2]
        return joined(hints)

    def on_resize(self) -> None:
        self.update()
