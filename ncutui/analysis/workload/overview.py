"""Where all of a run's time goes, and what to do about its launches as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ncutui.analysis.findings.product_times import Capability
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.remedies.remedy import Remedy
from ncutui.analysis.hardware.architectures import capability_by_name, compute_capability
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.families import family_of
from ncutui.analysis.launches.steady import Steady, changes_shape, real_work, steady_of
from ncutui.analysis.launches.times import grouped, total_duration
from ncutui.analysis.workload.findings import (
    WorkloadFinding,
    changes,
    findings_of_chosen_kernels,
    ranked,
    workload_findings,
)
from ncutui.analysis.workload.pace import Pace, pace_of
from ncutui.analysis.workload.stretch import Captured, Stretch, job_of
from ncutui.model.libraries import Family
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.report import Result, Survey
from ncutui.model.survey import kernel_of, survey_of
from ncutui.model.text import counted
from ncutui.model.trace import Trace

# A report with fewer launches than this gets no overview, since they can be read one by one.
_MANY_LAUNCHES = 10
# Where the user's own kernels take this share of the time, the list of kernels says it all.
_MOSTLY_OWN_PCT = 90
# Launches count as neighbours if at most this share of them follow a gap in the IDs. Choosing NVTX
# ranges leaves gaps only at their ends, while choosing by name leaves far more.
_MOST_SKIPS = 0.1
# With these flags ncu passes over launches and leaves no gap in the IDs.
_FILTERS = ("--kernel-name", "--kernel-regex", "--kernel-id")
# The steps of a long run are alike, so its findings are drawn from about so many launches.
_JUDGED_LAUNCHES = 10_000
# Kernels are what to speed up if they run for this percentage of the time.
BUSY_PCT = 80


@dataclass(frozen=True)
class FamilyTime:
    family: Family
    launches: int
    total_ns: int | None
    share_pct: float | None


@dataclass(frozen=True)
class Workload:
    """A run's time by family, the family with the most time first, and its findings."""

    families: tuple[FamilyTime, ...] = ()
    findings: tuple[WorkloadFinding, ...] = ()
    is_surveyed: bool = False  # whether these are the survey's launches, and not the report's
    has_cold_caches: bool = False
    kernel_count: int = 0
    steady: Steady | None = None  # if there is one, all else here is of that part
    pace: Pace | None = None  # only a trace has one
    judged_steps: int | None = None  # if `findings` are drawn from only so many of the steps

    @property
    def all_findings(self) -> tuple[WorkloadFinding, ...]:
        """Those about the host and those about the kernels, the one that is worth most first."""
        return ranked([*(self.pace.findings if self.pace else ()), *self.findings])

    @property
    def prices_the_step(self) -> bool:
        """Whether the savings are shown as shares of a step."""
        return any(each.step_pct is not None for each in self.findings)

    def shortened(self, most: int) -> "Workload":
        """Keeps the findings that are worth most."""
        kept = self.all_findings[:most]
        pace = self.pace and replace(
            self.pace, findings=tuple(it for it in kept if it.is_about_host)
        )
        return replace(self, pace=pace, findings=tuple(it for it in kept if not it.is_about_host))

    @property
    def timed_families(self) -> list[FamilyTime]:
        return [each for each in self.families if each.total_ns]

    @property
    def is_worth_telling(self) -> bool:
        """Whether it says more than a list of the kernels does."""
        others = (each for each in self.families if each.family is not Family.USER)
        is_mixed = sum(each.share_pct or 0 for each in others) > 100 - _MOSTLY_OWN_PCT
        are_many = sum(each.launches for each in self.families) >= _MANY_LAUNCHES
        return bool(self.findings) or (are_many and is_mixed and self.kernel_count > 1)

    @property
    def caveat(self) -> str:
        """What the estimates leave out."""
        caches = ", with cold caches," * self.has_cold_caches
        gaps = f"ncu runs launches one by one{caches} and sees no gaps between them."
        if self.pace:
            gaps = "" if self.prices_the_step else "The gaps between kernels are left out."
        steps = self.judged_steps
        return (
            f"{gaps} Only the last {counted(steps, 'step')} were judged.".strip() if steps else gaps
        )


def _family_times(launches: Sequence[Result]) -> tuple[FamilyTime, ...]:
    whole, times = total_duration(launches), []
    for family, members in grouped(launches, family_of).items():
        time = total_duration(members)
        share = 100 * time / whole if whole and time is not None else None
        times.append(FamilyTime(family, len(members), time, share))
    return tuple(sorted(times, key=lambda each: -(each.total_ns or 0)))


def _surveyed_families(survey: Survey) -> tuple[FamilyTime, ...]:
    """Gives what `_family_times` would from the sums by kernel, which is far quicker."""
    whole, times = survey.nanoseconds.total(), []
    one_of_each = {kernel_of(launch): launch for launch in survey.results}
    for family, kernels in grouped(one_of_each, lambda it: family_of(one_of_each[it])).items():
        time = sum(map(survey.nanoseconds.__getitem__, kernels))
        launches = sum(map(survey.launches.__getitem__, kernels))
        times.append(FamilyTime(family, launches, time, 100 * time / whole if whole else None))
    return tuple(sorted(times, key=lambda each: -(each.total_ns or 0)))


def _is_unbroken(launches: Sequence[Result]) -> bool:
    skips = sum(later.id != earlier.id + 1 for earlier, later in pairwise(launches))
    return skips <= _MOST_SKIPS * len(launches)


def _was_filtered(kernel_count: int, command: NcuCommand) -> bool:
    """Whether ncu captured only chosen kernels.

    Old reports lack the command line. If one of those holds a single kernel, that was probably
    picked out.
    """
    if command:
        return command.has(*_FILTERS) or command.value("--filter-mode") == "per-launch-config"
    return kernel_count == 1


def _gpu(trace: Trace | None, launches: Sequence[Result]) -> Capability:
    if not launches:
        return None
    if trace:
        return capability_by_name(trace.compute_major, launches[0].device)
    return compute_capability(Readings(launches[0].metrics))


def workload_of(launches: Sequence[Result], command: NcuCommand) -> Workload:
    """Sums up launches of one report. `command` is that of the ncu which wrote it.

    Most findings need each launch's neighbours, which a capture or a choice of only some kernels
    lacks.
    """
    launches = sorted(launches, key=lambda launch: launch.id)
    kernel_count = len({launch.name for launch in launches})
    is_judged = len(launches) >= _MANY_LAUNCHES and _is_unbroken(launches)
    is_judged = is_judged and not _was_filtered(kernel_count, command)
    stretch = Stretch(launches, _gpu(None, launches))
    findings = workload_findings(stretch, {}) if is_judged else findings_of_chosen_kernels(stretch)
    is_cold = command.value("--cache-control") != "none"
    return Workload(_family_times(launches), findings, False, is_cold, kernel_count)


def _of_the_whole(found: WorkloadFinding, whole_ns: int) -> WorkloadFinding:
    share = found.finding.saving_pct
    return replace(
        found, finding=replace(found.finding, saving_ns=share and share * whole_ns / 100)
    )


def _step_savings(survey: Survey, pace: Pace | None, judged: Stretch) -> dict[Remedy, float]:
    """Prices each kind of edit for the steps that the model of the host replays."""
    if not (pace and pace.model):
        return {}
    launches = survey.results[pace.modelled[0].start : pace.modelled[-1].stop + 1]
    stretch = replace(judged, launches=launches, step_starts=_starts(pace.modelled))
    savings = {}
    for change in changes(stretch):
        savings[change.remedy] = pace.model.saving_pct(change, stretch)
        if change.remedy is calls.COMPILE:
            savings[calls.COMPILE_TO_GRAPH] = pace.model.saving_pct(change, stretch, in_graphs=True)
    return savings


def _starts(steps: Sequence[slice]) -> frozenset[int]:
    return frozenset(step.start for step in steps)


def surveyed_workload(
    survey: Survey, chosen: Sequence[Result] | None = None, captured: Sequence[Captured] = ()
) -> Workload:
    """Sums up a survey's real work, or those of its launches that the user has chosen."""
    steady, pace, work = steady_of(survey), pace_of(survey), real_work(survey)
    work = work if chosen is None else survey_of(chosen, None)
    judged, steps = work.results, None
    if steady and len(judged) > 2 * _JUDGED_LAUNCHES and judged[-1].id in steady.ids:
        begun = [step for step in steady.loop.steps if step.start <= judged[-1].id]
        steps = min(len(begun), 1 + _JUDGED_LAUNCHES // steady.launches)
        last_steps = survey.results[begun[-steps].start : begun[-1].stop]
        first = last_steps[0].id
        judged = last_steps if chosen is None else tuple(it for it in judged if it.id >= first)
    is_judged = len(judged) >= _MANY_LAUNCHES and _is_unbroken(judged)
    stretch = Stretch(
        judged,
        _gpu(survey.trace, judged),
        {job_of(each.launch): each for each in captured},
        _starts(steady.loop.steps[-(steps or 0) :] if steady and chosen is None else ()),
        changes_shape(survey),
    )
    in_steps = _step_savings(survey, pace, stretch) if is_judged and chosen is None else {}
    findings = (
        workload_findings(stretch, in_steps) if is_judged else findings_of_chosen_kernels(stretch)
    )
    # A trace shows whether the GPU waits, so short kernels alone prove nothing there.
    has_calls = bool(steady and survey.trace and survey.trace.calls.height)
    if pace and (has_calls or pace.kernels_pct >= BUSY_PCT):
        findings = tuple(each for each in findings if each.finding.kind != "tiny_launches")
    if steps:
        findings = tuple(_of_the_whole(each, work.nanoseconds.total()) for each in findings)
    families = _surveyed_families(work)
    return Workload(families, findings, True, False, len(work.launches), steady, pace, steps)
