"""Why two runs differ: as text, as Markdown for a pull request, and as JSON for a program."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ncutui.analysis.diff.explanation import Explanation
from ncutui.analysis.diff.findings import FindingChange, Status, is_faster
from ncutui.analysis.diff.runs import ComparedRuns, ExplainedKernel, KernelRuns
from ncutui.analysis.findings.finding import Finding, rough, rough_duration
from ncutui.analysis.findings.verdict import verdict_of
from ncutui.analysis.launches import total_duration
from ncutui.export.markdown import code_span, markdown_prose
from ncutui.export.summary import MOST_BYTES, SCHEMA_VERSION
from ncutui.export.wrapping import wrapped
from ncutui.model import units
from ncutui.model.text import counted, cut

_NAME, _SOURCE = 80, 160
# More kernels than this in one sentence are counted, and not named.
_NAMED_KERNELS = 4
_SINCE: dict[Status | None, str] = {Status.NEW: ", which is new", Status.REMAINS: ", which remains"}


def _times(runs: KernelRuns) -> str:
    old, new = (units.duration(total_duration(side)) for side in (runs.before, runs.after))
    change = "" if runs.change_pct is None else f" ({units.change(runs.change_pct)})"
    return f"{old or 'no duration'} to {new or 'no duration'}{change}"


def _heading(compared: ComparedRuns) -> str:
    names = f"{cut(compared.report, _NAME)} against {cut(compared.baseline, _NAME)}"
    return f"{names}: {_times(compared.whole)}" if len(compared.kernels) > 1 else names


def _timing(runs: KernelRuns) -> str:
    old, new = len(runs.before), len(runs.after)
    launches = counted(new, "launch") if old == new else f"{old:,} and {new:,} launches"
    return _times(runs) + (f" in {launches}" if max(old, new) > 1 else "")


def _named(finding: Finding) -> str:
    return finding.title + (f" at {finding.place}" if finding.line else "")


def _estimate(change: FindingChange, change_pct: float | None) -> str:
    old, new = (side and rough(side.saving_pct) for side in (change.before, change.after))
    if change.status is Status.FIXED and change_pct is not None and is_faster(change_pct):
        saved = f"the change saved {-change_pct:.0f}%."
        return f"{old} was estimated, and {saved}" if old else saved.capitalize()
    if change.status is Status.FIXED and change_pct is not None:
        return "The kernel is no faster, so another limit may only be hiding it."
    if change.status is None:
        return f"The {'earlier' if change.after else 'later'} capture lacks what would show it."
    if change.before and change.after and change.status is Status.SMALLER:
        times = (rough_duration(side.saving_ns or 0) for side in (change.before, change.after))
        return "It cost about {}, and now costs about {}.".format(*times)
    return f"Fixing it could save {new}." if new else ""


def _finding_sentences(explanation: Explanation) -> Iterator[tuple[str, str]]:
    """The later side's first finding is told in full, as the next step."""
    first = next(iter(explanation.after.assessment.findings), None)
    for change in explanation.findings:
        if change.after is first and first and change.status is not Status.SMALLER:
            continue
        is_hidden = change.status is Status.FIXED and not is_faster(explanation.change_pct)
        label = "No longer found" if is_hidden else (change.status or "unknown").capitalize()
        yield label, f"{_named(change.either)}. {_estimate(change, explanation.change_pct)}".strip()


def _next_step(explanation: Explanation) -> Iterator[tuple[str, str]]:
    assessment, verdict = explanation.after.assessment, verdict_of(explanation.after.result)
    first = next(iter(assessment.findings), None)
    # Without a finding, the note gives the headroom.
    if first is None:
        yield "Next", assessment.note
        return
    if verdict and verdict.floor:
        yield "Headroom", verdict.floor.sentence
    status = next(each.status for each in explanation.findings if each.after is first)
    since = _SINCE.get(status, "")
    yield "Next", " ".join(filter(None, [f"{_named(first)}{since}.", first.worth, first.advice]))


def _listed(compared: ComparedRuns, kernels: Sequence[KernelRuns]) -> str:
    def told(runs: KernelRuns) -> str:
        name = f"`{cut(compared.short_names[runs.name], _NAME).replace('`', chr(39))}`"
        if runs.before and runs.after:
            return name if runs.is_unchanged else f"{name} {units.change(runs.change_pct)}".strip()
        return f"{name} {units.duration(total_duration(runs.before or runs.after))}".strip()

    rest = len(kernels) - _NAMED_KERNELS
    more = [f"and {rest:,} more"] if rest > 0 else []
    return ", ".join([*map(told, kernels[:_NAMED_KERNELS]), *more])


def _closing(compared: ComparedRuns) -> Iterator[str]:
    others = compared.others
    both = [runs for runs in others if runs.before and runs.after]
    groups = {
        "Also changed": [runs for runs in both if not runs.is_unchanged],
        "Added": [runs for runs in others if not runs.before],
        "Removed": [runs for runs in others if not runs.after],
        "Unchanged": [runs for runs in both if runs.is_unchanged],
    }
    for label, kernels in groups.items():
        if kernels:
            yield f"{label}: {_listed(compared, kernels)}."
    yield from compared.warnings[:_NAMED_KERNELS]


def _text(compared: ComparedRuns, width: int | None) -> str:
    lines = [wrapped(_heading(compared), 0, width)]
    for kernel in compared.explained:
        name, explanation = cut(compared.short_names[kernel.runs.name], _NAME), kernel.explanation
        moved = "; ".join(f"{name} {old} to {new}" for name, old, new in explanation.moved)
        parts = [
            *_finding_sentences(explanation),
            ("Moved", moved and f"{moved}."),
            *_next_step(explanation),
        ]
        lines += ["", wrapped(f"{name}: {_timing(kernel.runs)}", 0, width)]
        lines += [wrapped(f"{label}: {text}", 2, width, 4) for label, text in parts if text]
        lines += [f"    | {cut(kernel.next_source, _SOURCE)}"] if kernel.next_source else []
    closing = [wrapped(text, 0, width) for text in _closing(compared)]
    return "\n".join([*lines, *([""] if closing else []), *closing, ""])


def _markdown_kernel(name: str, kernel: ExplainedKernel) -> Iterator[str]:
    explanation = kernel.explanation
    yield f"**{code_span(name)}**: {_timing(kernel.runs)}"
    if moved := explanation.moved:
        rows = [("", "Before", "After"), ("---", "---:", "---:"), *moved]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = [*_finding_sentences(explanation), *_next_step(explanation)]
    yield "\n".join(f"- **{label}:** {markdown_prose(text)}" for label, text in parts if text)


def _markdown(compared: ComparedRuns) -> str:
    blocks = [f"### {markdown_prose(_heading(compared))}"]
    for kernel in compared.explained:
        blocks += _markdown_kernel(cut(compared.short_names[kernel.runs.name], _NAME), kernel)
    return "\n\n".join(filter(None, [*blocks, *map(markdown_prose, _closing(compared))])) + "\n"


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 1)


def _runs_data(runs: KernelRuns) -> dict[str, Any]:
    return {
        "before_ns": total_duration(runs.before),
        "after_ns": total_duration(runs.after),
        "change_pct": _rounded(runs.change_pct),
    }


def _kernel_data(name: str, kernel: ExplainedKernel) -> dict[str, Any]:
    explanation = kernel.explanation
    later, verdict = explanation.after.assessment, verdict_of(explanation.after.result)
    first = next(iter(later.findings), None)
    return {
        "short_name": cut(name, _NAME),
        "before_id": explanation.before.result.id,
        "after_id": explanation.after.result.id,
        **_runs_data(kernel.runs),
        "findings": [each.record for each in explanation.findings],
        "moved": [each._asdict() for each in explanation.moved],
        "floor_ns": round(verdict.floor.ns) if verdict and verdict.floor else None,
        "outcome": later.outcome.value,
        "next": first and {"kind": first.kind, "line": first.line, "advice": first.advice},
    }


def _json(compared: ComparedRuns) -> str:
    data = {
        "schema_version": SCHEMA_VERSION,
        "report": compared.report,
        "baseline": compared.baseline,
        **_runs_data(compared.whole),
        "pairs": [
            _kernel_data(compared.short_names[kernel.runs.name], kernel)
            for kernel in compared.explained
        ],
        "other_kernels": {
            "count": len(compared.others),
            **_runs_data(KernelRuns([pair for runs in compared.others for pair in runs.pairs])),
        },
        "warnings": list(compared.warnings[:_NAMED_KERNELS]),
    }
    return json.dumps(data, separators=(",", ":")) + "\n"


def render(compared: ComparedRuns, format_name: str, limited: bool, width: int | None) -> str:
    """With `limited`, the smaller changes lose their explanation until it is under `MOST_BYTES`."""
    formats = {"text": lambda shown: _text(shown, width), "markdown": _markdown, "json": _json}
    text: str = formats[format_name](compared)
    if limited and len(compared.explained) > 1 and len(text.encode(errors="replace")) >= MOST_BYTES:
        return render(
            replace(compared, explained=compared.explained[:-1]), format_name, True, width
        )
    return text
