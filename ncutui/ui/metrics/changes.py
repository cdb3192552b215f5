"""The lines of the metrics pane that say why the time has changed."""

from ncutui.analysis.diff.explanation import Explanation
from ncutui.analysis.diff.findings import FindingChange, Status, is_faster
from ncutui.analysis.findings.finding import rough
from ncutui.ui import finding_text
from ncutui.ui.widgets.note import KEEP
from ncutui.ui.widgets.spans import Spans, joined


def _gone(change: FindingChange, change_pct: float | None) -> Spans:
    title, estimate = change.either.title, rough(change.either.saving_pct)
    if change_pct is None or not is_faster(change_pct):
        return [("no longer found ", "dim"), (title, "")]
    figures = [f"estimated{KEEP}{estimate}"] * bool(estimate) + [f"saved{KEEP}{-change_pct:.0f}%"]
    return [("fixed ", "better"), (title, ""), (f": {', '.join(figures)}", "dim")]


def _still_there(explanation: Explanation) -> Spans:
    """The findings are listed above, so their marks are enough."""
    later = list(explanation.after.assessment.findings)
    marks: dict[Status, Spans] = {}
    for _, finding, status in explanation.findings:
        if finding and status:
            mark = finding_text.mark(later.index(finding))
            marks[status] = [*marks.get(status, [(status.value, "dim")]), (KEEP, ""), mark]
    return joined(marks.values())


def change_lines(explanation: Explanation) -> dict[str, Spans]:
    """By name. The resources and the rates have their arrows in their own lines."""
    fixed = [each for each in explanation.findings if each.status is Status.FIXED]
    work = (
        [(f"{name} {old} → ".replace(" ", KEEP), "dim"), (new.replace(" ", KEEP), "")]
        for name, old, new in explanation.work
    )
    return {
        **{f"fixed {at}": _gone(each, explanation.change_pct) for at, each in enumerate(fixed)},
        "findings since": _still_there(explanation),
        "work": joined(work),
    }
