"""What a summary says: of each report its workload, its kernels, and what was left out."""

from collections.abc import Iterator

from ncutui.analysis.findings.finding import Finding, rough
from ncutui.analysis.findings.verdict import Verdict
from ncutui.analysis.launches.steady import real_work, steady_of, surveyed_share_pct
from ncutui.analysis.launches.times import surveyed_pct
from ncutui.analysis.summary import KernelSummary, Summaries, Summary
from ncutui.model.report import Survey
from ncutui.model.survey import kernel_of
from ncutui.model.text import counted, cut, file_name
from ncutui.model.units import duration, is_number, percent, share
from ncutui.prose import optix, workload
from ncutui.prose.document import Block, Entry, Paragraph, Point, Section, Table, Title
from ncutui.prose.size import NAME_LENGTH, SOURCE_LENGTH

# A survey's own summary gives the time of its steady part if that is less than this share of all.
_NEARLY_ALL = 0.8
_NO_SHARES = "No step repeats in it, so it may hold only setting up, and gives no shares."


def _counts(summary: Summary) -> str:
    kernels = counted(summary.kernel_count, "kernel")
    if summary.results < summary.results_in_report:
        chosen = f"{summary.results:,} of {counted(summary.results_in_report, 'launch')} chosen"
        return chosen + f" ({kernels})" * (summary.kernel_count > 1)
    # A graph or a range is one result, whatever it launches.
    return counted(summary.results, "launch") + f" of {kernels}" * summary.has_only_kernels


def _heading(summary: Summary) -> str:
    time = "" if summary.total_ns is None else f", {duration(summary.total_ns)}"
    device = f" on {cut(summary.device, NAME_LENGTH)}" if summary.device else ""
    return f"{cut(summary.report, NAME_LENGTH)}: {_counts(summary)}{time}{device}"


def _timing(summary: Summary, kernel: KernelSummary) -> str:
    if kernel.assessment.is_damaged:
        return f"ID {kernel.result.id}"
    parts = [f"ID {kernel.result.id}"]
    if is_number(kernel.result.duration_ns):
        parts.append(duration(kernel.result.duration_ns))
    if kernel.launches > 1:
        together = "" if kernel.total_ns is None else f" that take {duration(kernel.total_ns)}"
        which = "the longest" if together else "one"
        parts.append(f"{which} of {kernel.launches:,} launches{together}")
    if summary.survey and (surveyed := surveyed_pct(kernel.result)) is not None:
        count = real_work(summary.survey).launches[kernel_of(kernel.result)]
        part = "steady" if steady_of(summary.survey) else "surveyed"
        of_the_time = f"{percent(surveyed)} of the {part} time in {counted(count, 'launch')}"
        parts.append(of_the_time if count else "in no steady step")
    elif summary.kernel_count > 1 and (pct := summary.share_pct(kernel.total_ns)) is not None:
        parts.append(f"{percent(pct)} of the time")
    return ", ".join(parts)


def _judgement(verdict: Verdict | None) -> str:
    if verdict is None:
        return "No verdict."
    loads = {
        "SM": verdict.sm_pct,
        "L1": verdict.l1_pct,
        "L2": verdict.l2_pct,
        "DRAM": verdict.dram_pct,
    }
    figures = [f"{unit} {pct:.0f}%" for unit, pct in loads.items() if pct is not None]
    figures += [f"occupancy {verdict.occupancy}"] if verdict.occupancy else []
    figures += [*verdict.rates.values(), *verdict.resources.values()]
    sentences = [f"{verdict.sentence}.", verdict.floor.sentence if verdict.floor else ""]
    sentences += [f"{', '.join(figures)}."] if figures else []
    return " ".join(text[0].upper() + text[1:] for text in sentences if text)


def _place(kernel: KernelSummary, finding: Finding) -> str:
    """A function is named where it is not the kernel itself, as with an OptiX program."""
    line = (
        f"{cut(file_name(finding.file), NAME_LENGTH)}:{finding.line}"
        if finding.file and finding.line
        else ""
    )
    other = finding.function if finding.function != kernel.result.name else None
    other = None if finding.at_call else other
    return " in ".join(filter(None, [line, other and cut(other, NAME_LENGTH)]))


def _extent(survey: Survey) -> str:
    """Says how a survey falls short of its run."""
    if (trace := survey.trace) is None:
        return "It was cut there, so later launches are missing." * survey.is_cut
    whole = survey.launches.total() + trace.launches_left_out
    thinned = f"It keeps even stretches of the run's {whole:,} launches, and counts only those."
    stopped = "It was stopped before the program's end."
    return " ".join([thinned] * bool(trace.launches_left_out) + [stopped] * trace.was_stopped)


def _coverage(survey: Survey, summary: Summary) -> str:
    launches = counted(survey.launches.total(), "launch")
    kernels, time = counted(len(survey.launches), "kernel"), duration(survey.nanoseconds.total())
    shares = {
        kernel_of(each.result): surveyed_share_pct(survey, each.result) or 0
        for each in summary.kernels
    }
    steady_ns = real_work(survey).nanoseconds.total()
    part = f". Its steady part has {duration(steady_ns)}" * (steady_ns < survey.nanoseconds.total())
    part += f", of which the kernels above take {percent(sum(shares.values()))}"
    sentences = [
        f"The survey timed {launches} of {kernels}: {time}{part * summary.has_shares}.",
        _extent(survey),
        "" if summary.has_shares else _NO_SHARES,
    ]
    return " ".join(filter(None, sentences))


def _leaves_much_out(survey: Survey) -> bool:
    steady_ns = real_work(survey).nanoseconds.total()
    return survey.is_cut or steady_ns < _NEARLY_ALL * survey.nanoseconds.total()


def _closing(summary: Summary) -> Iterator[str]:
    parts = []
    if summary.kernels_left_out:
        pct = None if summary.survey else summary.share_pct(summary.left_out_ns)
        time = "" if pct is None else f" with {percent(pct)} of the time"
        parts.append(counted(summary.kernels_left_out, "kernel") + time)
    if findings := sum(kernel.findings_left_out for kernel in summary.kernels):
        parts.append(counted(findings, "smaller finding"))
    if parts:
        yield f"Left out: {' and '.join(parts)}. See them with `--top N` or `-k`."
    if summary.survey and (_leaves_much_out(summary.survey) or not summary.record_command):
        yield _coverage(summary.survey, summary)
    if any(kernel.findings for kernel in summary.kernels):
        yield "Savings are rough estimates for one launch, and do not add up."
    yield from summary.capture_hints


def _members(kernel: KernelSummary) -> str:
    shares = (f"`{cut(name, NAME_LENGTH)}` {percent(pct)}" for name, pct in kernel.members)
    return f"Its kernels, by their share of the samples: {', '.join(shares)}." * bool(
        kernel.members
    )


def _provenance(kernel: KernelSummary) -> Iterator[Block]:
    """Says where a kernel comes from. A finding on the calling line quotes that line itself."""
    origin = kernel.provenance
    yield Paragraph(" ".join(filter(None, [origin.generated, origin.without_line])))
    if origin.caller:
        is_quoted = any(finding.at_call for finding, _ in kernel.findings)
        source = None if is_quoted else kernel.calling_source
        yield Point("Launched by", origin.where, source and cut(source, SOURCE_LENGTH))


def _kernel(kernel: KernelSummary) -> Iterator[Block]:
    yield from _provenance(kernel)
    yield from map(
        Paragraph, (_judgement(kernel.verdict), _members(kernel), kernel.assessment.note)
    )
    yield from optix.blocks(kernel.optix) if kernel.optix else ()
    for finding, source in kernel.findings:
        yield Entry(
            rough(finding.saving_pct),
            finding.title,
            _place(kernel, finding),
            source and cut(source, SOURCE_LENGTH),
            (finding.evidence, finding.advice),
        )
    yield from map(Paragraph, kernel.assessment.remarks)


def _timed_kernels(summary: Summary, command: str) -> Section:
    """Lists the kernels of a survey, which has nothing to judge them by."""
    whole = sum(each.total_ns or 0 for each in summary.workload.families)
    rows = [
        (
            share(kernel.total_ns, whole),
            duration(kernel.total_ns),
            f"{kernel.launches:,}",
            cut(kernel.short_name, NAME_LENGTH),
        )
        for kernel in summary.kernels
    ]
    headings, first = ("Share", "Time", "Launches", "Kernel"), 0 if whole else 1
    table = Table(headings[first:], [row[first:] for row in rows], name_column=3 - first)
    step = Point("Next", "a survey has only times, so capture them to see what to change.", command)
    return Section([table, step], "The heaviest kernels")


def _report(summary: Summary) -> Iterator[Block]:
    yield Title(_heading(summary))
    yield workload.pace_section(summary.workload)
    if summary.workload.is_worth_telling:
        yield workload.section(summary.workload)
    if summary.record_command:
        yield _timed_kernels(summary, summary.record_command)
    for kernel in () if summary.record_command else summary.kernels:
        heading = f" ({_timing(summary, kernel)})"
        yield Section(list(_kernel(kernel)), heading, cut(kernel.short_name, NAME_LENGTH))
    yield Section(list(map(Paragraph, _closing(summary))))


def document(summaries: Summaries) -> Iterator[Block]:
    if summaries.ranks:
        yield Paragraph(summaries.ranks.sentence)
    for summary in summaries.reports:
        yield from _report(summary)
    if summaries.left_out:
        reports = counted(summaries.left_out, "earlier report")
        yield Section([Paragraph(f"Left out: {reports}. Name one, or see all with `--top N`.")])
