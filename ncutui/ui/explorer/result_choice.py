"""Which results are on screen, and what they are compared with."""

from collections.abc import Mapping
from pathlib import Path

from ncutui.analysis.diff.pairing import baselines_of
from ncutui.analysis.launches import most_relevant
from ncutui.model.errors import NcutuiError, ReportError
from ncutui.model.names import bare
from ncutui.model.report import Report, Result
from ncutui.model.selector import matcher, no_match
from ncutui.ui.explorer.scanning import Scan


class ResultChoice:
    def __init__(self, selector: str | None) -> None:
        self.scan = Scan()
        self.chosen: tuple[Result, ...] = ()
        self._selector = selector
        self._suggested: Result | None = None
        self._marked: Result | None = None  # by the user; it wins over the baseline report
        self._paired: Mapping[Result, Result] = {}

    def update(self, scan: Scan) -> Result | None:
        """Returns the result to open, if that changes.

        The first suggestion is a guess. It is made again at the end, unless the user has moved on.
        """
        self.scan = scan
        self._paired = baselines_of(scan.results, scan.baseline) if scan.baseline else {}
        matching = list(filter(matcher(self._selector), scan.results))
        candidates = [result for result in matching if result in self._paired] or matching
        moved_on = self.chosen not in ((), (self._suggested,))
        if not candidates or moved_on or (self._suggested and not scan.done):
            return None
        previous, self._suggested = self._suggested, most_relevant(candidates)
        return None if self._suggested is previous else self._suggested

    @property
    def failure(self) -> NcutuiError | None:
        """Why there is nothing to open."""
        if not self.scan.done or self._suggested:
            return None
        if self.scan.results:
            return no_match(self.scan.results, self._selector)
        return ReportError("; ".join(self.scan.warnings))

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.scan.warnings)
        if self.scan.baseline and not self._paired:
            name = self.scan.baseline[0].report.name
            warnings.append(f"No kernel in common with the baseline, {name}.")
        return warnings

    @property
    def reports(self) -> set[Report]:
        return {*self.scan.reports, *(result.report for result in self.scan.baseline)}

    @property
    def paths(self) -> list[Path]:
        return [report.path for report in self.reports]

    def toggle_mark(self, result: Result) -> bool:
        self._marked = None if result is self._marked else result
        return self._marked is not None

    @property
    def baselines(self) -> Mapping[Result, Result]:
        return dict.fromkeys(self.scan.results, self._marked) if self._marked else self._paired

    @property
    def before(self) -> list[Result]:
        """What the chosen results are compared with."""
        if self._marked:
            return [] if self.chosen == (self._marked,) else [self._marked]
        return [self._paired[result] for result in self.chosen if result in self._paired]

    @property
    def baseline_name(self) -> str:
        if self._marked:
            return f"{self._marked.id} {bare(self._marked.name)}"
        return self.scan.baseline[0].report.name if self._paired else ""
