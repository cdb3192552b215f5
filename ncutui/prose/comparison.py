"""What a summary says of why two runs differ."""

from collections.abc import Iterator, Sequence

from ncutui.analysis.diff.explanation import Explanation
from ncutui.analysis.diff.findings import FindingChange, Status
from ncutui.analysis.diff.runs import ComparedRuns, ExplainedKernel, PairedKernel
from ncutui.analysis.diff.time_change import TimeChange
from ncutui.analysis.findings.finding import Finding, rough, rough_duration
from ncutui.analysis.findings.verdict import verdict_of
from ncutui.analysis.launches.times import cost, grouped, total_duration
from ncutui.model import units
from ncutui.model.report import Result
from ncutui.model.text import counted, cut
from ncutui.prose.document import Block, Changes, Paragraph, Point, Section, Title
from ncutui.prose.size import NAME_LENGTH, SOURCE_LENGTH

# More kernels than this in one sentence are counted, and not named.
MOST_NAMED = 4
_SINCE: dict[Status | None, str] = {Status.NEW: ", which is new", Status.REMAINS: ", which remains"}


def _times(change: TimeChange | None) -> str:
    return str(change) if change else "no duration to compare"


def _heading(compared: ComparedRuns) -> str:
    runs = compared.runs
    names = " against ".join(
        cut(side[0].report.name, NAME_LENGTH) for side in (runs.after, runs.before)
    )
    if len(compared.kernels) < 2:
        return names
    shared = " in the launches that both have" if runs.only_before or runs.only_after else ""
    return f"{names}: {_times(runs.change)}{shared}"


def _timing(kernel: PairedKernel) -> str:
    count = len(kernel.pairs)
    return _times(kernel.change) + (f" in {counted(count, 'launch')}" if count > 1 else "")


def _named(finding: Finding) -> str:
    return finding.title + (f" at {finding.place}" if finding.line else "")


def _estimate(change: FindingChange, time: TimeChange | None) -> str:
    old, new = (side and rough(side.saving_pct) for side in (change.before, change.after))
    if change.status is Status.FIXED and time and time.is_faster:
        saved = f"{-time.pct:.0f}%."
        return f"{old} was estimated, and the change saved {saved}" if old else f"It saved {saved}"
    if change.status is Status.FIXED and time:
        return f"But the kernel is {f'{time.pct:,.0f}% slower' if time.is_slower else 'no faster'}."
    if change.status is Status.REMAINS and change.after is None:
        return "Its cause is still there, though it is no longer worth a finding."
    if change.status is None:
        return f"The {'earlier' if change.after else 'later'} capture lacks what would show it."
    if change.before and change.after and change.status is Status.SMALLER:
        times = (rough_duration(side.saving_ns or 0) for side in (change.before, change.after))
        return "It cost about {}, and now costs about {}.".format(*times)
    return f"Fixing it could save {new}." if new else ""


def _fates(explanation: Explanation) -> Iterator[Point]:
    """Says what became of each finding, but for the one that is told as the next step."""
    first = next(iter(explanation.after.assessment.findings), None)
    time = explanation.change
    for change in explanation.findings:
        if change.after is first and first and change.status is not Status.SMALLER:
            continue
        is_hidden = change.status is Status.FIXED and not (time and time.is_faster)
        label = "No longer found" if is_hidden else (change.status or "unknown").capitalize()
        yield Point(label, f"{_named(change.either)}. {_estimate(change, time)}".strip())


def _next_step(kernel: ExplainedKernel) -> Iterator[Point]:
    explanation = kernel.explanation
    assessment, verdict = explanation.after.assessment, verdict_of(explanation.after.result)
    first = next(iter(assessment.findings), None)
    # Without a finding, the note gives the headroom.
    if first is None:
        yield from [Point("Next", assessment.note)] * bool(assessment.note)
        return
    if verdict and verdict.floor:
        yield Point("Headroom", verdict.floor.sentence)
    status = next(each.status for each in explanation.findings if each.after is first)
    since = _SINCE.get(status, "")
    text = " ".join(filter(None, [f"{_named(first)}{since}.", first.worth, first.advice]))
    yield Point("Next", text, kernel.next_source and cut(kernel.next_source, SOURCE_LENGTH))


def _first_few(words: Sequence[str]) -> str:
    rest = len(words) - MOST_NAMED
    return ", ".join([*words[:MOST_NAMED], *[f"and {rest:,} more"] * (rest > 0)])


def _quoted(compared: ComparedRuns, name: str) -> str:
    return f"`{cut(compared.short_names[name], NAME_LENGTH).replace('`', chr(39))}`"


def _unpaired(compared: ComparedRuns, launches: Sequence[Result]) -> list[str]:
    """Names each kernel of these launches with its time, and with what the surveys say of it."""

    def told(same: Sequence[Result]) -> str:
        time = units.duration(total_duration(same))
        count = f"in {counted(len(same), 'launch')}" * (len(same) > 1)
        change = compared.runs.surveyed(same[0])
        surveyed = f"(surveyed {units.change(change.pct)})" if change else ""
        return " ".join(filter(None, [_quoted(compared, same[0].name), time, count, surveyed]))

    kernels = grouped(launches, lambda launch: launch.name).values()
    return [told(same) for same in sorted(kernels, key=cost, reverse=True)]


def _closing(compared: ComparedRuns) -> Iterator[str]:
    others = compared.others
    groups = {
        "Also changed": [
            f"{_quoted(compared, each.name)} {units.change(each.change.pct)}"
            for each in others
            if each.change and not each.is_unchanged
        ],
        "Unchanged": [_quoted(compared, each.name) for each in others if each.is_unchanged],
        "Without a duration": [_quoted(compared, each.name) for each in others if not each.change],
        "Only in the baseline": _unpaired(compared, compared.runs.only_before),
        "Only in this report": _unpaired(compared, compared.runs.only_after),
    }
    yield from (f"{label}: {_first_few(words)}." for label, words in groups.items() if words)
    yield from compared.warnings[:MOST_NAMED]


def document(compared: ComparedRuns) -> Iterator[Block]:
    yield Title(_heading(compared))
    step = f" The step with its gaps, as traced: {compared.step}." if compared.step else ""
    yield Paragraph((compared.runs.surveys_sentence + step).strip())
    for each in compared.explained:
        blocks: list[Block] = [
            *_fates(each.explanation),
            Changes(each.explanation.moved),
            *_next_step(each),
        ]
        name = cut(compared.short_names[each.kernel.name], NAME_LENGTH)
        yield Section(blocks, f": {_timing(each.kernel)}", name)
    yield Section(list(map(Paragraph, _closing(compared))))
