"""The summary of a report: the kernels that matter, each with its verdict and findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ncutui.analysis.findings.assessment import Assessment
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.verdict import Verdict
from ncutui.analysis.launches.provenance import Provenance
from ncutui.analysis.launches.ranks import Ranks
from ncutui.analysis.launches.steady import has_shares
from ncutui.analysis.launches.times import cost, duration_of, grouped, kernel_cost
from ncutui.analysis.optix.overview import LaunchOverview
from ncutui.analysis.workload.overview import Workload
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.ncu_versions import NcuVersion
from ncutui.model.report import Result, Survey

# How many kernels, and findings of each, to try until a summary is small enough.
_SIZES = ((8, 3), (6, 3), (6, 2), (5, 2), (4, 2), (5, 1), (4, 1), (3, 1), (2, 1), (1, 1))
# No more than this many reports fit in a shortened summary, each with a kernel.
_MOST_REPORTS = 20
# A shortened summary has room for about this many OptiX programs in place of each finding.
_PROGRAMS_FOR_A_FINDING = 4
# A pipeline with one or two programs of each kind is shown whole, as long as any finding is.
_PROGRAMS_OF_A_SMALL_PIPELINE = 8


@dataclass(frozen=True)
class KernelSummary:
    """All launches of one kernel. The verdict and the findings are those of `result`."""

    result: Result
    short_name: str
    launches: int
    total_ns: int | None
    verdict: Verdict | None
    assessment: Assessment
    findings: tuple[tuple[Finding, str | None], ...]  # those to show, with the text of each line
    findings_left_out: int = 0
    optix: LaunchOverview | None = None
    # Of a graph or a range: the short name of each of its heaviest kernels, and its share.
    members: tuple[tuple[str, float], ...] = ()
    provenance: Provenance = field(default_factory=Provenance)
    calling_source: str | None = None  # the text of the user's line that launches it
    lack_of_caller: str = ""  # how a capture would have that line


@dataclass(frozen=True)
class Summary:
    """The counts and the time are those of the selected results."""

    report: str
    device: str
    results: int
    results_in_report: int
    kernel_count: int
    has_only_kernels: bool
    total_ns: int | None
    kernels: tuple[KernelSummary, ...]
    workload: Workload
    ncu_version: NcuVersion
    command: NcuCommand
    survey: Survey | None = None
    # If the report is itself a survey: the command that captures its heaviest kernels.
    record_command: str | None = None

    @property
    def kernels_left_out(self) -> int:
        return self.kernel_count - len(self.kernels)

    @property
    def left_out_ns(self) -> int | None:
        told = sum(kernel.total_ns or 0 for kernel in self.kernels)
        return None if self.total_ns is None else self.total_ns - told

    @property
    def capture_hints(self) -> list[str]:
        """What the kernels' captures lack, and one sentence for each kind of condition."""
        assessments = [kernel.assessment for kernel in self.kernels]
        hints = [each.fuller_capture for each in assessments if each.fuller_capture]
        hints += [kernel.lack_of_caller for kernel in self.kernels if kernel.lack_of_caller]
        kinds: dict[str, str] = {}
        for kind, text in (condition for each in assessments for condition in each.conditions):
            kinds.setdefault(kind, text)
        return [*dict.fromkeys(hints), *kinds.values()]

    @property
    def has_shares(self) -> bool:
        """Beside a survey that does not stand for its run, any share would pass for the run's."""
        return has_shares(self.survey)

    def share_pct(self, nanoseconds: int | None) -> float | None:
        if nanoseconds is None or not self.total_ns or not self.has_shares:
            return None
        return 100 * nanoseconds / self.total_ns

    def shortened(self, kernels: int, findings: int) -> "Summary":
        """At most so many kernels, with at most so many findings each."""
        ranked = list(self.kernels)
        if self.workload.is_worth_telling:
            # The families cover the time, so after the first kernel one with a finding says more.
            ranked[1:] = sorted(ranked[1:], key=lambda kernel: not kernel.findings)
        wanted = _wanted([kernel.result for kernel in ranked], kernels)
        programs = findings and max(
            _PROGRAMS_OF_A_SMALL_PIPELINE, _PROGRAMS_FOR_A_FINDING * findings
        )
        kept = (
            replace(
                kernel,
                findings=kernel.findings[:findings],
                findings_left_out=kernel.findings_left_out + len(kernel.findings[findings:]),
                optix=kernel.optix and kernel.optix.shortened(programs),
            )
            for kernel in self.kernels
            if kernel.result in wanted
        )
        workload = self.workload if findings else self.workload.shortened(1)
        return replace(self, kernels=tuple(kept), workload=workload)


@dataclass(frozen=True)
class Summaries:
    """The summaries of the reports that were opened together. Nothing is summed across them."""

    reports: Sequence[Summary]
    ranks: Ranks | None = None
    are_several: bool = False  # whether several were opened, however many have chosen results
    left_out: int = 0

    @property
    def slowest(self) -> Summary | None:
        name = self.ranks and self.ranks.slowest.name
        return next((summary for summary in self.reports if summary.report == name), None)

    def ever_shorter(self) -> Iterator["Summaries"]:
        """Yields versions with fewer findings and kernels, and then with fewer reports.

        The last reports stay, since among numbered runs those are the newest.
        """
        fewer = range(min(len(self.reports) - 1, _MOST_REPORTS), 0, -1)
        steps = [(len(self.reports), size) for size in _SIZES]
        steps += [(count, _SIZES[-1]) for count in fewer] + [(1, (1, 0)), (1, (0, 0))]
        for count, size in steps:
            reports = [summary.shortened(*size) for summary in self.reports[-count:]]
            yield replace(self, reports=reports, left_out=len(self.reports) - count)


def _wanted(ranked: Sequence[Result], count: int) -> list[Result]:
    """The first few kernels. One of the user's own is among them, if there is any."""
    first = list(ranked[:count])
    own = next((result for result in ranked if result.has_user_code), None)
    if own and count > 1 and own not in first:
        first[-1] = own
    return first


def kernels_that_matter(results: Sequence[Result], count: int) -> dict[Result, list[Result]]:
    """The longest launch of each, with all of its launches. The most time comes first."""
    by_name = grouped(results, lambda result: result.name)
    # Of a survey's own launches the user may have chosen a range, and then only that counts.
    weight = cost if results[0].report.is_survey else kernel_cost
    kernels = sorted(by_name.values(), key=weight, reverse=True)
    longest = {max(same, key=lambda each: duration_of(each) or 0): same for same in kernels}
    return {result: longest[result] for result in _wanted(list(longest), count)}
