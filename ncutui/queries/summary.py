"""Working out the summary of a report, which reads only the kernels that it tells of."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from ncutui.analysis.findings.damage import is_damaged
from ncutui.analysis.findings.gaps import caller_gap
from ncutui.analysis.findings.verdict import verdict_of
from ncutui.analysis.launches.provenance import provenance_of
from ncutui.analysis.launches.short_names import short_names
from ncutui.analysis.launches.steady import steady_ones
from ncutui.analysis.launches.times import by_report, total_duration
from ncutui.analysis.optix.overview import launch_overview
from ncutui.analysis.profile.functions import by_function
from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.summary import KernelSummary, Summaries, Summary, kernels_that_matter
from ncutui.model.errors import ReportError
from ncutui.model.origins import UNATTRIBUTED
from ncutui.model.report import Kind, Profile, Result
from ncutui.model.selector import Selector, select
from ncutui.queries.findings import assessment_of, read_evidence, source_of
from ncutui.queries.ranks import read_ranks
from ncutui.queries.record_command import record_command
from ncutui.queries.workload import read_workload

DEFAULT_KERNELS = 8
_MOST_MEMBERS = 5
_RECORDED_KERNELS = 3


def _holds_kernels(result: Result) -> bool:
    return result.kind in (Kind.GRAPH, Kind.RANGE)


def _members(profile: Profile) -> tuple[tuple[str, float], ...]:
    rows = by_function(ProfileAnalysis(profile))
    rows = rows.filter(pl.col("samples") > 0, pl.col("origin") != UNATTRIBUTED).head(_MOST_MEMBERS)
    names = short_names(rows["function"])
    shares = rows.select("function", pl.col("samples_pct").round(1))
    return tuple((names[function], pct) for function, pct in shares.iter_rows())


def _with_sound_times(launches: Sequence[Result]) -> Sequence[Result]:
    """Blanks the time of each damaged launch, since it may be another's."""
    if launches[0].report.is_survey:
        return launches
    return [replace(each, duration_ns=None) if is_damaged(each) else each for each in launches]


def _profile_for_source(result: Result) -> Profile | None:
    """Reads a profile that the findings did not need, if it can give the text of a calling line."""
    with suppress(ReportError):
        return result.report.profile(result) if result.users_line else None
    return None


def _kernel(result: Result, launches: Sequence[Result], name: str, brief: bool) -> KernelSummary:
    profile, code = read_evidence(result)
    assessment = assessment_of(result, profile, code, brief)
    texts = profile or _profile_for_source(result)
    provenance, caller = provenance_of(result, texts), result.users_line
    calling_source = texts.source(caller.file).line(caller.line) if texts and caller else None
    return KernelSummary(
        result=result,
        short_name=name,
        launches=len(launches),
        total_ns=total_duration(_with_sound_times(launches)),
        verdict=None if assessment.is_damaged else verdict_of(result),
        assessment=assessment,
        findings=tuple((each, source_of(each, texts)) for each in assessment.findings),
        optix=launch_overview(ProfileAnalysis(profile)) if profile else None,
        members=_members(profile) if profile and _holds_kernels(result) else (),
        provenance=provenance,
        calling_source=calling_source and calling_source.strip(),
        lack_of_caller=str(caller_gap(result, profile) or ""),
    )


def summary_of(results: Sequence[Result], chosen: Sequence[Result], top: int | None) -> Summary:
    """Tells of the `top` kernels with the most time among the `chosen` of a report's `results`."""
    names = short_names(dict.fromkeys(result.name for result in chosen))
    report, is_whole = results[0].report, len(chosen) == len(results)
    kernels = kernels_that_matter(steady_ones(chosen), DEFAULT_KERNELS if top is None else top)
    timed, brief = _with_sound_times(chosen), top is None and len(kernels) > 1
    heaviest = list(kernels)[:_RECORDED_KERNELS] if report.is_survey else []
    return Summary(
        report=report.name,
        device=", ".join(dict.fromkeys(result.device for result in chosen if result.device)),
        results=len(chosen),
        results_in_report=len(results),
        kernel_count=len(names),
        has_only_kernels=not any(map(_holds_kernels, chosen)),
        total_ns=total_duration(timed),
        kernels=tuple(
            _kernel(result, same, names[result.name], brief) for result, same in kernels.items()
        ),
        workload=read_workload(timed, is_whole),
        ncu_version=report.ncu_version,
        command=report.command(chosen[0]),
        survey=report.survey,
        record_command=record_command(heaviest) if heaviest else None,
    )


def summaries_of(
    results: Sequence[Result],
    selector: Selector = None,
    nvtx: str | None = None,
    top: int | None = None,
    all_ranks: bool = False,
) -> Summaries:
    """Summarises each report that has chosen results.

    Without `all_ranks` it takes only the slowest rank of one run, for which the others wait.
    """
    chosen, whole = select(results, selector, nvtx), by_report(results)
    ranks = read_ranks(chosen)
    reports = [
        summary_of(whole[report], own, top)
        for report, own in by_report(chosen).items()
        if all_ranks or ranks is None or report is ranks.slowest
    ]
    return Summaries(reports, ranks, are_several=len(whole) > 1)
