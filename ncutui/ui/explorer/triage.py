"""Working out findings in the background: the chosen result's first, then the other launches'."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from threading import Event

from ncutui.analysis.findings.assessment import Assessment, Outcome
from ncutui.analysis.launches.times import longest_first
from ncutui.model.errors import ReportError
from ncutui.model.report import Result
from ncutui.ui.jobs import Job, LatestJobWorker

# Beyond the longest of a report's launches there is little to save. Choosing one still judges it.
MOST_LAUNCHES = 300
_SECONDS_BETWEEN_UPDATES = 1.0


def _read(result: Result, compared: bool) -> Assessment:
    # The rules are many modules, which the first rows should not wait for.
    from ncutui.queries.findings import read_assessment

    try:
        return read_assessment(result, compared)
    except ReportError as error:
        return Assessment(Outcome.CANNOT_TELL, note=f"Cannot tell what to change: {error}.")


class Triage:
    """Assesses results in the background.

    `known` is replaced, never changed, and only on the screen's thread.
    """

    def __init__(
        self,
        worker: LatestJobWorker,
        arrived: Callable[[], None],
        progressed: Callable[[float | None], None],
    ) -> None:
        self.known: Mapping[Result, Assessment] = {}
        self._worker, self._arrived, self._progressed = worker, arrived, progressed
        self._request: tuple[Result, ...] = ()
        # Clear while the findings of the result on screen are being worked out.
        self.first_is_known = Event()

    def forget_all_but(self, results: Sequence[Result]) -> None:
        self.known = {result: self.known[result] for result in results if result in self.known}

    def forget_those_without_findings(self) -> None:
        """Such a result's code may have been left unread, and a comparison needs its causes."""
        self.known = {result: found for result, found in self.known.items() if found.findings}
        self._request = ()

    def judge(self, first: Result | None, others: Sequence[Result], compared: bool) -> None:
        """Assess these results in order. Work that is under way on them is not started again."""
        (self.first_is_known.clear if first else self.first_is_known.set)()
        captured = [each for each in others if not each.report.is_survey]
        wanted = [*([first] if first else []), *longest_first(captured)[:MOST_LAUNCHES]]
        waiting = tuple(each for each in dict.fromkeys(wanted) if each not in self.known)
        if waiting != tuple(each for each in self._request if each not in self.known):
            self._request = waiting
            self._progressed(0 if len(waiting) > 1 else None)
            self._worker.start(partial(self._work, waiting, compared))

    def _work(self, waiting: Sequence[Result], compared: bool, job: Job) -> None:
        found: dict[Result, Assessment] = {}
        due = 0.0
        for done, result in enumerate(waiting, 1):
            found[result] = _read(result, compared)
            if time.monotonic() >= due or done == len(waiting):
                progress = done / len(waiting) if done < len(waiting) else None
                job.deliver(partial(self._add, found, progress))
                found, due = {}, time.monotonic() + _SECONDS_BETWEEN_UPDATES
            job.give_way()

    def _add(self, found: Mapping[Result, Assessment], progress: float | None) -> None:
        self.known = {**self.known, **found}
        self._progressed(progress)
        self._arrived()
