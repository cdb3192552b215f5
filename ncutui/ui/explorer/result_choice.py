"""Which results are on screen, and what they are compared with.

This is the one owner of that choice. The kernel list shows it and reports the user's moves, and the
screen loads whatever it says, so the order in which events arrive cannot matter.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ncutui.analysis.diff.pairing import NamedPairs, Pair, pair_up, renamings
from ncutui.analysis.launches.families import role_of
from ncutui.analysis.launches.times import by_report, most_relevant
from ncutui.model.errors import NcutuiError, ReportError, UsageError
from ncutui.model.names import short_name
from ncutui.model.report import Report, Result
from ncutui.model.selector import matcher, no_match, no_range, range_matcher
from ncutui.ui.explorer.scanning import Scan

# A longer list does not fit a tall terminal, even zoomed.
_MOST_UNGROUPED = 50
# Each merged launch must be read, so a kernel with more opens on its longest one.
_MOST_MERGED = 32


def _succeeds(old: Result, new: Result) -> bool:
    """Whether a new kernel does an old one's work. One that fuses operators does more than that."""
    return old.has_user_code or new.has_user_code or role_of(old) == role_of(new)


class ResultChoice:
    def __init__(
        self,
        selector: str | None,
        named_pairs: NamedPairs,
        has_baseline: bool,
        nvtx: str | None = None,
    ) -> None:
        self.scan = Scan()
        self.chosen: tuple[Result, ...] = ()
        self.opens_grouped = False  # whether the kernel list begins with its launches by name
        self.earlier_run: Mapping[Result, Result] = {}
        # For a report that holds one kernel profiled again: the report of the whole program.
        self.first_runs: Mapping[Report, Report] = {}
        self._selector, self._named_pairs = selector, named_pairs
        self._has_baseline, self._nvtx = has_baseline, nvtx
        self._marked: Result | None = None  # by the user; it wins over the baseline report
        self._paired: dict[Result, Result] = {}
        self._pairing_error: UsageError | None = None

    def update(self, scan: Scan) -> None:
        """Once the list is whole, choose the kernel with most time, unless the user has chosen."""
        self._pair(scan)
        if scan.done and not self.chosen:
            self.chosen = self._suggestion()
            self.opens_grouped = bool(self.chosen) and self._is_workload()
            if self.opens_grouped:
                (first,) = self.chosen
                launches = tuple(
                    each
                    for each in self._in_range
                    if each.name == first.name and (scan.ranks or each.report is first.report)
                )
                self.chosen = launches if len(launches) <= _MOST_MERGED else self.chosen

    @property
    def _in_range(self) -> list[Result]:
        return list(filter(range_matcher(self._nvtx, self.scan.results), self.scan.results))

    def _is_workload(self) -> bool:
        """Whether the list is too long to read, and is mostly repeats of the same kernels."""
        results, ranks = self._in_range, self.scan.ranks
        if self._selector or self._has_baseline or len(results) <= _MOST_UNGROUPED:
            return False
        groups = {(result.name, None if ranks else result.report) for result in results}
        return 2 * len(groups) <= len(results)

    def choose(self, results: Sequence[Result]) -> None:
        self.chosen = tuple(results)

    def follow_rerun(self, scan: Scan) -> None:
        """Carry the choice and the marked baseline over to reports that were read again."""
        olds = by_report([*self.scan.results, *self.scan.baseline])
        news = by_report([*scan.results, *scan.baseline])
        successors = {
            before: after
            for old, new in zip(self.scan.all_reports, scan.all_reports, strict=True)
            for before, after in pair_up(olds[old], news[new])
            if before and after
        }
        renewed = dict(zip(self.scan.all_reports, scan.all_reports, strict=True))
        self.first_runs = {
            renewed.get(later, later): renewed.get(first, first)
            for later, first in self.first_runs.items()
        }
        self._pair(scan)
        self.earlier_run = {new: old for old, new in successors.items() if new is not old}
        self._marked = self._marked and successors.get(self._marked)
        kept = tuple(successors[result] for result in self.chosen if result in successors)
        self.chosen = kept or self._suggestion() or (most_relevant(scan.results),)

    def follow_new_run(self, launches: Sequence[Result]) -> None:
        """Put new launches in place of the chosen kernel's, and compare them with those."""
        names = {result.name for result in (self.chosen[0], *launches)}
        olds = [result for result in self.scan.results if result.name in names]
        results = [result for result in self.scan.results if result not in olds]
        place = self.scan.results.index(olds[0])
        results[place:place] = launches
        self.scan = replace(self.scan, results=tuple(results))
        first = self.first_runs.get(olds[0].report, olds[0].report)
        runs = {**self.first_runs, launches[0].report: first}
        self.first_runs = {later: runs[later] for later in runs if later in self.scan.reports}
        pairs = pair_up(olds, launches)
        self.earlier_run = {new: old for old, new in pairs if old and new and _succeeds(old, new)}
        others = {new: old for new, old in self._paired.items() if new not in olds}
        self._paired, self._marked = {**others, **self.earlier_run}, None
        kept = tuple(new for new, old in self.earlier_run.items() if old in self.chosen)
        self.chosen = kept or (most_relevant(launches),)

    @property
    def last_surveyed(self) -> Result | None:
        """Once a kernel was profiled again: a listed result of the newest report with a survey."""
        listed = by_report(self.scan.results) if self.first_runs else {}
        by_age = [*self.first_runs.values(), *self.first_runs]
        return next((listed[it][0] for it in reversed(by_age) if it.survey and it in listed), None)

    def current(self, result: Result) -> Result | None:
        """The result itself, its successor if its report was read again, or None if it is gone."""
        if result in self.scan.results or result in self.scan.baseline:
            return result
        return next((new for new, old in self.earlier_run.items() if old is result), None)

    def toggle_mark(self, result: Result) -> bool:
        self._marked = None if result is self._marked else result
        return self._marked is not None

    def _pair(self, scan: Scan) -> None:
        """Each report is paired with the baseline on its own."""
        self.scan, self._paired, self._pairing_error = scan, {}, None
        for own in by_report(scan.results).values() if scan.baseline else ():
            try:
                pairs = pair_up(scan.baseline, own, self._named_pairs)
            except UsageError as error:
                self._pairing_error, pairs = error, pair_up(scan.baseline, own)
            self._paired |= {after: before for before, after in pairs if before and after}

    def _suggestion(self) -> tuple[Result, ...]:
        matching = list(filter(matcher(self._selector, self.scan.results), self._in_range))
        if ranks := self.scan.ranks:
            matching = by_report(matching).get(ranks.slowest, matching)
        paired = [Pair(self._paired[each], each) for each in matching if each in self._paired]
        largest = max((abs(pair.change_ns or 0) for pair in paired), default=0)
        changed = [pair.either for pair in paired if abs(pair.change_ns or 0) == largest]
        return (most_relevant(changed or matching),) if matching else ()

    @property
    def failure(self) -> NcutuiError | None:
        """Why the explorer cannot start."""
        if not self.scan.done:
            return None
        if not self.scan.results:
            return ReportError("; ".join(text for _, text in self.scan.warnings))
        if not self._in_range:
            return no_range(self.scan.results, self._nvtx)
        if not self.chosen:
            return no_match(self._in_range, self._selector, self._nvtx)
        return self._pairing_error if len(self.scan.reports) == 1 else None

    @property
    def warnings(self) -> list[str]:
        warnings = [text for _, text in self.scan.warnings]
        if self._pairing_error:
            warnings.append(str(self._pairing_error))
        if self.scan.baseline and not self._paired:
            name = self.scan.baseline[0].report.name
            warnings.append(f"No kernel in common with the baseline, {name}. Use --pair OLD=NEW.")
        return [*warnings, *(() if self._marked else renamings(self.pairs))]

    @property
    def reports_in_use(self) -> set[Report]:
        return {*self.scan.all_reports, *(result.report for result in self._paired.values())}

    @property
    def has_unrelated_runs(self) -> bool:
        runs = {self.first_runs.get(report, report) for report in self.scan.reports}
        return len(runs) > 1 and not self.scan.ranks

    @property
    def is_removed(self) -> bool:
        """Whether the chosen result is one that only the baseline has."""
        return bool(self.chosen) and self.chosen[0] in self.scan.baseline

    @property
    def is_comparing(self) -> bool:
        return bool(self._marked or self._paired)

    @property
    def pairs(self) -> list[Pair]:
        """The rows of the kernel list: each result, and then those that only the baseline has."""
        earlier = self._paired or self.earlier_run
        pairs = [Pair(self._marked or earlier.get(each), each) for each in self.scan.results]
        if self._marked or not self._paired:
            return pairs
        partners = set(self._paired.values())
        return pairs + [Pair(each, None) for each in self.scan.baseline if each not in partners]

    @property
    def on_screen(self) -> tuple[tuple[Result, ...], tuple[Result, ...]]:
        """The results to show, and the partner of each if they are compared.

        Both sides must sum the same launches, so chosen ones without a partner are left out.
        """
        if self._marked:
            others = tuple(each for each in self.chosen if each is not self._marked)
            return others or self.chosen, (self._marked,) * len(others)
        paired = tuple(each for each in self.chosen if each in self._paired)
        return paired or self.chosen, tuple(self._paired[each] for each in paired)

    @property
    def before(self) -> tuple[Result, ...]:
        return self.on_screen[1]

    @property
    def baseline_name(self) -> str:
        if self._marked:
            return f"{self._marked.id} {short_name(self._marked.name)}"
        earlier = self.scan.baseline if self._paired else ()
        return next((result.report.name for result in (*self.before, *earlier)), "")
