"""Reading everything that a report says about one result."""

from collections.abc import Sequence
from dataclasses import dataclass

from ncutui.analysis.hardware.summaries import INSTANCES
from ncutui.analysis.views.inputs import Metrics, ResultMetrics
from ncutui.model.errors import ReportError
from ncutui.model.report import Result, Rule, Section
from ncutui.model.stacks import StackFrame
from ncutui.queries.metrics import read_metrics


@dataclass(frozen=True)
class Details:
    metrics: ResultMetrics
    sections: Sequence[Section]
    rules: Sequence[Rule]
    stack: Sequence[StackFrame]
    session: Sequence[tuple[str, str]]
    program: str  # with its arguments, which can hold secrets
    problem: str = ""


def read_details(result: Result, baseline: Result | None) -> Details:
    """Read all metrics of a result, which blocks. If ncu_report fails, they lack labels."""
    report, problem = result.report, ""
    sections: Sequence[Section] = ()
    try:
        sections = report.sections(result)
    except ReportError as error:
        problem = f"No sections, units or descriptions: {error}."
    warnings: list[str] = []
    needs = Metrics(described=not problem, instances=INSTANCES)
    return Details(
        read_metrics(needs, result, warnings.append, baseline),
        sections,
        report.rules(result),
        report.stack(result),
        report.session(result),
        " ".join(report.command(result).program) or report.capture(result).program,
        " ".join(filter(None, [problem, *warnings[:1]])),
    )
