"""Findings that are about many launches, and that no single one shows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ncutui.analysis.findings.finding import Finding, rough
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.remedies.remedy import WORTH_OF_A_LARGE_EDIT, Remedy
from ncutui.analysis.hardware import traffic
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.times import grouped
from ncutui.analysis.workload import advice, attention, fusing, layouts, products, small_products
from ncutui.analysis.workload.advice import Framework
from ncutui.analysis.workload.operators import Operation, operator_of
from ncutui.analysis.workload.stretch import Change, Job, Stretch, job_of, total_ns, uses_pytorch
from ncutui.model.libraries import Family
from ncutui.model.report import Kind, Result
from ncutui.model.survey import time_of
from ncutui.model.text import counted, cut
from ncutui.model.units import with_prefix

# The host needs about this long to launch a kernel, so the GPU waits after a shorter one.
_TINY_NS = 5000
# A CUDA graph is advised from this many tiny launches on, if they are at least this share of all
# launches.
_LEAST_TINY, _LEAST_TINY_SHARE = 20, 1 / 3
# Tiny launches with less than this percentage of the time are queued while the large ones run, and
# leave no gaps.
_LEAST_TINY_PCT = 5
# Copies are worth telling from this share of the time on.
_LEAST_COPIES_PCT = 5
# An edit that spares the host calls is worth telling if it saves this share of a step.
_LEAST_STEP_PCT = 10
# Graphs need fixed shapes, so the compiler is asked for them only if they save this much more.
_WORTH_A_GRAPH_PCT = 15
# The host holds a step up if that gains less than this share of what its kernels do.
_HELD_UP = 0.6
# The step decides which edit is first. But the host's pace is known less well than the kernels',
# and what they gain shows once the host is faster, so that counts for this share too.
_WORTH_OF_KERNELS = 0.2
# The evidence names at most this many places, and cuts each name to this length.
_MOST_PLACES, LONGEST_PLACE = 2, 60
# torch.profiler opens a range of this name for each step, which is no place in the program.
PROFILER_STEP = "ProfilerStep#"

_FILE_AND_LINE = re.compile(r"(?:^| )(\S+):(\d{1,9})$")


@dataclass(frozen=True)
class WorkloadFinding:
    """A finding whose line is in host code.

    Its own saving is a share of the kernels' time, or of a step if it is about the host.
    """

    finding: Finding
    nvtx: str | None
    places: str  # a sentence on where most of its launches come from, or nothing
    step_pct: float | None = None  # the share of a step that it saves, which only a trace tells
    is_about_host: bool = False
    is_large: bool = False
    # The share of their time that it saves, for each kind of launch that shows its cause.
    saved_by_job: Mapping[Job, float] = field(default_factory=dict, repr=False)

    @property
    def worth(self) -> float:
        """What findings are ranked by."""
        kernels_pct = 0 if self.is_about_host else self.finding.saving_pct or 0
        pct = (self.step_pct or 0) + _WORTH_OF_KERNELS * kernels_pct
        return pct * (WORTH_OF_A_LARGE_EDIT if self.is_large else 1)

    @property
    def _of_the_kernels(self) -> str:
        pct = self.finding.saving_pct
        if self.is_about_host or self.step_pct is None or pct is None:
            return ""
        but = ", but the step waits for the host" * (self.step_pct < _HELD_UP * pct)
        spares_host = self.finding.remedy == calls.COMPILE_TO_GRAPH.name or (
            pct < _HELD_UP * self.step_pct
        )
        also = ", and the GPU would wait less for the host" * spares_host
        return f"The kernels would take {rough(pct)} less{also or but}."

    @property
    def with_places(self) -> Finding:
        """The finding as it is shown, with its saving as a share of a step if that is known."""
        parts = self.finding.evidence, self._of_the_kernels, self.places
        shown = replace(self.finding, evidence=" ".join(filter(None, parts)))
        if self.step_pct is None or self.is_about_host:
            return shown
        return replace(shown, saving_pct=self.step_pct, saving_ns=None)


def ranked(findings: Sequence[WorkloadFinding]) -> tuple[WorkloadFinding, ...]:
    return tuple(sorted(findings, key=lambda each: each.worth, reverse=True))


def _line_of(call_site: str) -> tuple[str | None, int | None]:
    found = _FILE_AND_LINE.search(call_site)
    return (cut(found[1], LONGEST_PLACE), int(found[2])) if found else (None, None)


def _costliest_places(launches: Sequence[Result]) -> list[tuple[str, str]]:
    """The places that launch the most time, each as its innermost NVTX range and its call site.

    One of the two can be blank.
    """
    times: Counter[tuple[str, str]] = Counter()
    for launch in launches:
        inner = "".join(launch.nvtx[-1:])
        times["" if inner.startswith(PROFILER_STEP) else inner, launch.call_site] += time_of(launch)
    return [place for place, _ in times.most_common(_MOST_PLACES) if any(place)]


def _captured_site(stretch: Stretch, launches: Sequence[Result]) -> str:
    """Finds the call site with the most time among those of launches that were also captured."""
    times: Counter[str] = Counter()
    for launch in launches if stretch.captured else ():
        if (twin := stretch.twin(launch)) and all(_line_of(twin.launch.call_site)):
            times[twin.launch.call_site] += time_of(launch)
    return max(times, key=times.__getitem__, default="")


def _in_words(nvtx: str, call_site: str) -> str:
    file, line = _line_of(call_site)
    site = f"{file}:{line}" if file else cut(call_site, LONGEST_PLACE)
    return " ".join(
        filter(None, [nvtx and f"in `{cut(nvtx, LONGEST_PLACE)}`", site and f"at {site}"])
    )


def _finding(
    stretch: Stretch, kind: str, title: str, launches: Sequence[Result], cause: str, cure: str
) -> WorkloadFinding:
    """Builds a finding without a saving. `cause` is as in a `Change`."""
    places = _costliest_places(launches)
    where = f"Chiefly {', then '.join(_in_words(*place) for place in places)}." if places else ""
    # A backward pass runs in a thread without Python, so the costliest place can lack a line.
    nvtx, call_site = max(places, key=lambda place: all(_line_of(place[1])), default=("", ""))
    if not call_site and (call_site := _captured_site(stretch, launches)):
        where = f"{where} One is launched {_in_words('', call_site)}.".strip()
    count = counted(len(launches), "launch")
    if stretch.steps and len(launches) >= stretch.steps:
        count = f"{counted(round(len(launches) / stretch.steps), 'launch')} in a step"
    whole = "kernels' time" if stretch.steps else "time"
    evidence = f"{100 * total_ns(launches) / stretch.whole_ns:.0f}% of the {whole} is in {count}"
    finding = Finding(
        *(kind, title, None, *_line_of(call_site), None, None, None),
        *(f"{evidence}: {cause}.", cure),
        dialect=stretch.dialect,
    )
    return WorkloadFinding(finding, cut(nvtx, LONGEST_PLACE) or None, where)


def _saved_by_job(change: Change) -> dict[Job, float]:
    return {
        job: 1 - sum(change.times[it.id] for it in launches) / total_ns(launches)
        for job, launches in grouped(change.launches, job_of).items()
        if total_ns(launches)
    }


def _priced(stretch: Stretch, change: Change, step_pct: float | None) -> WorkloadFinding | None:
    saving_ns = stretch.saved_ns(change.times)
    saving_pct = 100 * saving_ns / stretch.whole_ns
    spares_host = change.dropped and (step_pct or 0) >= _LEAST_STEP_PCT and saving_ns > 0
    if saving_pct < change.least_pct and not spares_host:
        return None
    found = _finding(
        stretch, change.kind, change.title, change.launches, change.cause, change.advice
    )
    finding = replace(
        found.finding, saving_pct=saving_pct, saving_ns=saving_ns, remedy=change.remedy.name
    )
    return replace(
        found,
        finding=finding,
        step_pct=step_pct,
        is_large=change.is_large,
        saved_by_job=_saved_by_job(change),
    )


def _ids(stretch: Stretch, *changes: Change | None) -> frozenset[int]:
    """Gives the launches that some edits take care of, as far as those save anything."""
    gaining = (it for it in changes if it and stretch.saved_ns(it.times) > 0)
    return frozenset(id_ for change in gaining for id_ in change.times)


def changes(stretch: Stretch) -> list[Change]:
    """Finds every edit that the launches call for, and none for what another edit removes."""
    if not stretch.whole_ns or set(stretch.families.values()) == {Family.USER}:
        return []
    fused, reordered = attention.unfused_attention(stretch), layouts.channels_last(stretch)
    # No size can be padded in a convolution of one pixel, whose rows are whole images.
    taken = _ids(stretch, fused) | {launch.id for launch in layouts.planar_products(stretch)}
    found = [
        fused,
        reordered,
        products.misaligned(stretch, taken),
        products.tf32(stretch),
        products.sixteen_bits(stretch),
        layouts.strided_copies(stretch, taken),
        small_products.small_products(stretch),
        fusing.fusion(stretch),
        fusing.optimiser(stretch),
    ]
    return list(filter(None, found))


def _moving(launches: Sequence[Result]) -> str:
    """A phrase such as ", moving 1.20 GB through DRAM". It is empty unless all were measured."""
    moved = [traffic.dram_bytes(Readings(launch.metrics)) for launch in launches]
    known = [each for each in moved if each is not None]
    if len(known) < len(moved) or not sum(known):
        return ""
    return f", moving {with_prefix(sum(known), 'B')} through DRAM"


def _tiny_launches(stretch: Stretch) -> Iterator[WorkloadFinding]:
    launches = stretch.launches
    tiny = [each for each in launches if each.kind is Kind.KERNEL and 0 < time_of(each) < _TINY_NS]
    are_many = len(tiny) >= max(_LEAST_TINY, _LEAST_TINY_SHARE * len(launches))
    if are_many and 100 * total_ns(tiny) >= _LEAST_TINY_PCT * stretch.whole_ns:
        found = _finding(
            *(stretch, "tiny_launches", "Many tiny launches", tiny),
            f"each takes under {_TINY_NS / 1e3:.0f} us, so the GPU may wait for the host",
            f"{advice.GRAPH}{advice.PYTORCH_GRAPH * uses_pytorch(tiny)}.",
        )
        yield replace(found, finding=replace(found.finding, remedy=calls.CUDA_GRAPH.name))


_COPY_ADVICE = {Operation.COPIES: advice.AVOID_COPIES, Operation.CASTS: advice.KEEP_THE_TYPE}


def _copies(stretch: Stretch, taken: frozenset[int]) -> Iterator[WorkloadFinding]:
    """Finds the copies and casts that no other finding has. Names do not say which are needed.

    Tiny ones move little, and are left to the finding on tiny launches.
    """
    copies = [
        each
        for each in stretch.launches
        if time_of(each) >= _TINY_NS
        and each.id not in taken
        and operator_of(each).operation in _COPY_ADVICE
    ]
    if copies and 100 * total_ns(copies) >= _LEAST_COPIES_PCT * stretch.whole_ns:
        by_operation = grouped(copies, lambda launch: operator_of(launch).operation)
        yield _finding(
            *(stretch, "copies", "Copies and casts", copies, f"no arithmetic{_moving(copies)}"),
            _COPY_ADVICE[max(by_operation, key=lambda work: total_ns(by_operation[work]))],
        )


def _with_graphs(stretch: Stretch, change: Change, step_savings: Mapping[Remedy, float]) -> Change:
    """Lets the compiler make CUDA graphs too, where the host would else hold the step up."""
    plain, graphed = (step_savings.get(it, 0) for it in (calls.COMPILE, calls.COMPILE_TO_GRAPH))
    if change.advice != advice.FUSE[Framework.PYTORCH] or graphed < plain + _WORTH_A_GRAPH_PCT:
        return change
    return replace(
        change,
        title="Small kernels, launched one by one",
        remedy=calls.COMPILE_TO_GRAPH,
        advice=advice.fuse_in_a_graph(stretch.changes_shape),
    )


def workload_findings(
    stretch: Stretch, step_savings: Mapping[Remedy, float]
) -> tuple[WorkloadFinding, ...]:
    """Judges one run's launches. `step_savings` has each remedy's percentage, if it is known."""
    chosen = [_with_graphs(stretch, change, step_savings) for change in changes(stretch)]
    # Only the last steps are replayed, and an edit that those do not call for is doubtful.
    chosen = [it for it in chosen if not step_savings or it.remedy in step_savings]
    priced = [(it, _priced(stretch, it, step_savings.get(it.remedy))) for it in chosen]
    taken = _ids(stretch, *(change for change, found in priced if found))
    unpriced = [*_copies(stretch, taken), *_tiny_launches(stretch)] if stretch.whole_ns else []
    return ranked([*(found for _, found in priced if found), *unpriced])


def findings_of_chosen_kernels(stretch: Stretch) -> tuple[WorkloadFinding, ...]:
    """Sums up the edits that several kernels call for, each by itself."""
    found = (products.misaligned(stretch, frozenset()), products.tf32(stretch))
    shared = (it for it in found if it and len({launch.name for launch in it.launches}) > 1)
    priced = (_priced(stretch, change, None) for change in shared if stretch.whole_ns)
    return ranked(list(filter(None, priced)))
