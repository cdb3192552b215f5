"""What a summary says of the workload as a whole, before its kernels."""

from dataclasses import replace

from ncutui.analysis.findings.finding import rough
from ncutui.analysis.workload.findings import WorkloadFinding
from ncutui.analysis.workload.overview import BUSY_PCT, Workload
from ncutui.analysis.workload.pace import Pace
from ncutui.model.text import counted
from ncutui.model.units import duration, percent
from ncutui.prose.document import Block, Entry, Paragraph, Section, Table

# Tracing can double the host's time, so only below this percentage is the GPU surely mostly idle.
_IDLE_PCT = 25


def host_caveat(workload: Workload) -> str:
    sentence = "The host's savings are shares of a step without tracing, and can overlap."
    has_own = workload.pace and workload.pace.findings and not workload.prices_the_step
    return sentence if has_own else ""


def caveat(workload: Workload) -> str:
    whole = "the kernels' time" if workload.pace else "the total time"
    whole = "a step without tracing" if workload.prices_the_step else whole
    sentences = f"Savings are shares of {whole}, and can overlap. {workload.caveat}"
    return sentences.strip() if workload.findings else ""


def note_on_data(workload: Workload) -> str:
    """Explains each finding's own saving, which the JSON gives apart from that of a step."""
    own = replace(workload, findings=tuple(replace(it, step_pct=None) for it in workload.findings))
    return " ".join(filter(None, [host_caveat(own), caveat(own)]))


def _entry(found: WorkloadFinding) -> Entry:
    finding = found.with_places
    return Entry(
        rough(finding.saving_pct), finding.title, details=(finding.evidence, finding.advice)
    )


def _judgement(pace: Pace) -> str:
    if pace.kernels_pct >= BUSY_PCT:
        return "So the kernels are what to speed up."
    if pace.kernels_pct < _IDLE_PCT:
        return "So faster kernels would gain little."
    return "So the gaps between kernels matter too, though tracing widens them."


def pace_section(workload: Workload) -> Section:
    """Says what repeats, and of a trace whether kernels are the problem. It can be empty."""
    steady, pace = workload.steady, workload.pace
    if steady is None:
        if pace is None:
            return Section([])
        text = (
            f"No one step repeats. From the first launch to the last, {duration(pace.step_ns)} "
            f"pass, and kernels run for {pace.kernels_pct:.0f}% of that."
        )
        return Section([Paragraph(text)])
    text = (
        f"A step of {counted(steady.launches, 'launch')} repeats {steady.repeats:,} times, from "
        f"ID {steady.part.results[0].id} on."
    )
    if pace is None:
        return Section([Paragraph(text)])
    text += (
        f" It takes {duration(pace.step_ns)}, and kernels run for {pace.kernels_pct:.0f}% of that. "
        f"{_judgement(pace)}"
    )
    found, note = pace.findings, host_caveat(workload)
    if workload.prices_the_step:
        found, note = workload.all_findings, caveat(workload)
    text += " Make the first of these edits, and measure again." * (len(found) > 1)
    blocks: list[Block] = [*map(_entry, found), Paragraph(note)]
    if first := pace.first_step:
        wait = f"{duration(first.wait_ns)} of it {first.place}"
        blocks.append(Paragraph(f"The first step takes {duration(first.total_ns)}, {wait}."))
    return Section(blocks, text) if found or first else Section([Paragraph(text)])


def section(workload: Workload) -> Section:
    families = [
        (
            percent(each.share_pct),
            duration(each.total_ns),
            f"{each.family.label}, {counted(each.launches, 'launch')}",
        )
        for each in workload.families
    ]
    table = Table(("Share", "Time", "Family"), families, name_column=2, needs_headings=False)
    part = "steady " if workload.steady else "surveyed " * workload.is_surveyed
    blocks: list[Block] = [table]
    if not workload.prices_the_step:
        blocks += [*map(_entry, workload.findings), Paragraph(caveat(workload))]
    return Section(blocks, f"Where the {part}time goes")
