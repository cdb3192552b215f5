"""A comparison of two runs as data for a program. docs/comparing.md describes its keys."""

from collections.abc import Sequence
from typing import Any

from ncutui.analysis.diff.runs import ComparedRuns, ExplainedKernel
from ncutui.analysis.diff.time_change import TimeChange, time_change
from ncutui.analysis.findings.verdict import verdict_of
from ncutui.analysis.launches.times import total_duration
from ncutui.export.summary_json import SCHEMA_VERSION
from ncutui.model.report import Result
from ncutui.model.text import cut
from ncutui.prose.comparison import MOST_NAMED
from ncutui.prose.size import NAME_LENGTH


def _change_data(change: TimeChange | None) -> dict[str, Any]:
    values = (*change, round(change.pct, 1)) if change else (None, None, None)
    return dict(zip(("before_ns", "after_ns", "change_pct"), values, strict=True))


def _unpaired_data(launches: Sequence[Result]) -> dict[str, Any]:
    return {"launches": len(launches), "total_ns": total_duration(launches)}


def _kernel_data(name: str, kernel: ExplainedKernel) -> dict[str, Any]:
    explanation = kernel.explanation
    later, verdict = explanation.after.assessment, verdict_of(explanation.after.result)
    first = next(iter(later.findings), None)
    return {
        "short_name": cut(name, NAME_LENGTH),
        "before_id": explanation.before.result.id,
        "after_id": explanation.after.result.id,
        **_change_data(kernel.kernel.change),
        "findings": [each.record for each in explanation.findings],
        "moved": [each._asdict() for each in explanation.moved],
        "floor_ns": round(verdict.floor.ns) if verdict and verdict.floor else None,
        "outcome": later.outcome.value,
        "next": first and {"kind": first.kind, "line": first.line, "advice": first.advice},
    }


def comparison_data(compared: ComparedRuns) -> dict[str, Any]:
    runs = compared.runs
    return {
        "schema_version": SCHEMA_VERSION,
        "report": runs.after[0].report.name,
        "baseline": runs.before[0].report.name,
        **_change_data(runs.change),
        "pairs": [
            _kernel_data(compared.short_names[kernel.kernel.name], kernel)
            for kernel in compared.explained
        ],
        "other_kernels": {
            "count": len(compared.others),
            **_change_data(time_change(pair for each in compared.others for pair in each.pairs)),
        },
        "only_before": _unpaired_data(runs.only_before),
        "only_after": _unpaired_data(runs.only_after),
        "surveys": (surveyed := runs.surveyed()) and _change_data(surveyed),
        "step": compared.step and _change_data(compared.step),
        "warnings": list(compared.warnings[:MOST_NAMED]),
    }
