"""The line above the panes that says where all of the time goes, and the workload's findings."""

from collections.abc import Sequence

from ncutui.analysis.launches.steady import has_shares
from ncutui.analysis.workload.overview import Workload
from ncutui.model.report import Result
from ncutui.model.text import counted
from ncutui.model.units import duration
from ncutui.prose.workload import host_caveat
from ncutui.queries.workload import read_workload
from ncutui.ui import finding_text
from ncutui.ui.environment import environment
from ncutui.ui.state import ScreenState
from ncutui.ui.widgets.note import KEEP, Note
from ncutui.ui.widgets.spans import Spans, joined, width_of

_STEPS = {"next_finding": 1, "previous_finding": -1}
_NO_SHARES = "No step repeats in the part of the run that was surveyed, so it has no shares."


class WorkloadBar(Note):
    """The bar describes the listed results, and takes no room if they are few."""

    def __init__(self) -> None:
        super().__init__(id="workload")
        self._workload = Workload()
        self._whole: Sequence[Result] = ()
        self._listed: Sequence[Result] = ()
        self._last_surveyed: Result | None = None
        self._all_are_chosen = False
        self._shown: int | None = None
        self.when_resized = self._draw

    def show_report(self, results: Sequence[Result], last_surveyed: Result | None) -> None:
        """Take all of the report's results, without which no share can be worked out.

        Once they come from several runs of a program, the newest survey speaks for all.
        """
        if results is not self._whole:
            self._whole, self._last_surveyed = results, last_surveyed
            self._work_out()

    def show_state(self, state: ScreenState) -> None:
        self._all_are_chosen = state.results == state.listed
        if state.listed is not self._listed:
            is_reordered = set(state.listed) == set(self._listed)
            self._listed = state.listed
            if not is_reordered:
                self._work_out()
        if not self._all_are_chosen:
            self._shown = None
        self._draw()

    def _work_out(self) -> None:
        listed = self._listed if self._whole else ()
        is_whole = len(listed) == len(self._whole)
        listed = [self._last_surveyed] if is_whole and self._last_surveyed else listed
        self._workload, self._shown = read_workload(listed, is_whole), None
        self._draw()

    def claims(self, key_id: str) -> bool:
        if key_id == "back":
            return self._shown is not None
        return key_id in _STEPS and self._can_visit

    @property
    def _can_visit(self) -> bool:
        """Whether the keys for findings visit those of the workload.

        With a survey, the report itself can be one launch, whose own findings come first.
        """
        return self._all_are_chosen and len(self._listed) > 1 and bool(self._workload.all_findings)

    def press(self, key_id: str) -> None:
        if step := _STEPS.get(key_id):
            index = min(step, 0) if self._shown is None else self._shown + step
            self._shown = index % len(self._workload.all_findings)
        else:
            self._shown = None
        self._draw()

    def _hint(self) -> Spans:
        count, keymap = len(self._workload.all_findings), environment(self).keymap
        if not count or len(self._listed) <= 1:
            return []
        if self._shown is not None:
            return [(f"finding {self._shown + 1} of {count}".replace(" ", KEEP), "finding")]
        keys = [*([] if self._all_are_chosen else ["merge_all"]), "next_finding"]
        if not all(keymap.keys[key_id] for key_id in keys):
            how = f"in the palette ({keymap.label('palette')})"
        else:
            how = " then ".join(map(keymap.label, keys))
        return [(f"{counted(count, 'finding')}: {how}".replace(" ", KEEP), "finding")]

    def _shares(self, in_full: bool, most: int | None = None) -> Spans:
        workload = self._workload
        shares: list[Spans] = [
            [
                (f"{each.family.label if in_full else each.family} ".replace(" ", KEEP), "dim"),
                (f"{pct:.0f}%" if (pct := each.share_pct or 0) >= 1 else "<1%", "strong"),
            ]
            for each in workload.timed_families[:most]
        ]
        start = "Steady:" if workload.steady else "Surveyed:" if workload.is_surveyed else "Time:"
        if workload.steady and (pace := workload.pace):
            start = f"Kernels run {pace.kernels_pct:.0f}% of a {duration(pace.step_ns)} step:"
        return joined([[(start, "")], *shares, self._hint()])

    def _one_line(self) -> Spans:
        """The shares on one line. To fit, families get short names, and then the smallest go."""
        fewer = range(len(self._workload.timed_families), 0, -1)
        lines = [self._shares(in_full=True), *(self._shares(False, most) for most in fewer)]
        return next((line for line in lines if width_of(line) <= self.size.width), lines[-1])

    def _draw(self) -> None:
        self.screen.set_class(self._shown is not None, "-workload-finding")
        workload = self._workload
        if not (workload.is_worth_telling or (workload.steady and workload.pace)):
            survey = self._whole[0].report.survey if self._whole else None
            self.show(() if has_shares(survey) else [[(_NO_SHARES, "warning")]])
            return
        lines = [self._one_line()]
        if self._shown is not None:
            found = workload.all_findings[self._shown]
            lines += finding_text.paragraphs(self._shown, found.with_places)
            caveat = workload.caveat if found in workload.findings else host_caveat(workload)
            lines.append([(caveat, "dim")])
        self.show(lines)
