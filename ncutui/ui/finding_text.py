"""Findings as the panes word them."""

from collections.abc import Sequence

from ncutui.analysis.findings.finding import Finding, rough
from ncutui.model.names import short_name
from ncutui.ui.widgets.spans import Span, Spans, fit, joined, shortened, width_of

MARKS = "①②③④⑤⑥⑦⑧⑨"


def mark(index: int) -> Span:
    """What stands for a finding in the list and beside its lines."""
    return (MARKS[index] if index < len(MARKS) else "*", "finding")


def lines_of(finding: Finding) -> Sequence[tuple[str, int]]:
    own = [(finding.file, finding.line)] if finding.file and finding.line else []
    return [*own, *finding.other_lines]


def _where(finding: Finding) -> str:
    return finding.place if finding.line else short_name(finding.function or "")


def row(index: int, finding: Finding, width: int) -> Spans:
    """Where room is short the file's name goes first, since the line's number says more."""
    start = [
        mark(index),
        (f" {rough(finding.saving_pct):>4} ", "finding"),
        (finding.title, "strong"),
    ]
    room = width - width_of(start) - 1
    where = _where(finding)
    if len(where) > room:
        where = f":{finding.line}" if finding.line else shortened(where, room) if room > 8 else ""
    return [
        *fit(start, max(0, width - len(where) - bool(where))),
        (f" {where}" * bool(where), "dim"),
    ]


def paragraphs(index: int, finding: Finding) -> list[Spans]:
    """The evidence, then the advice and what it is worth."""
    within = f"in {short_name(finding.function)}" if finding.line and finding.function else ""
    heading = joined(
        [
            [mark(index), (f" {finding.title}", "strong")],
            [(finding.worth, "finding")],
            [(" ".join(filter(None, [_where(finding), within])), "dim")],
        ]
    )
    return [heading, [(finding.evidence, "")], [(finding.advice, "advice")]]
