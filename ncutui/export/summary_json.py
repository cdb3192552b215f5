"""A summary as data for a program. docs/findings.md describes its keys."""

import json
from dataclasses import asdict
from typing import Any

from ncutui.analysis.findings.assessment import HottestLine
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.verdict import Verdict
from ncutui.analysis.launches.provenance import NoLine
from ncutui.analysis.launches.steady import real_work
from ncutui.analysis.launches.times import surveyed_pct
from ncutui.analysis.optix.overview import LaunchOverview
from ncutui.analysis.summary import KernelSummary, Summaries, Summary
from ncutui.analysis.workload.findings import WorkloadFinding
from ncutui.analysis.workload.overview import Workload
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.report import Result, Survey
from ncutui.model.survey import kernel_of
from ncutui.model.text import cut
from ncutui.model.units import is_number
from ncutui.prose.size import NAME_LENGTH, PATH_LENGTH, SOURCE_LENGTH
from ncutui.prose.workload import note_on_data

SCHEMA_VERSION = 1
_COMMAND_LENGTH = 800
# A longer value of a flag is cut first, such as the filter that `record` writes.
_VALUE_LENGTH = 120
_MOST_OPERATORS = 30


def _rounded(value: float | None) -> int | None:
    return round(value) if value is not None and is_number(value) else None


def _finding_data(finding: Finding, source: str | None) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "title": finding.title,
        "function": finding.function and cut(finding.function, PATH_LENGTH),
        "file": finding.file,
        "line": finding.line,
        "source": source and cut(source, SOURCE_LENGTH),
        "saving_pct": _rounded(finding.saving_pct),
        "saving_ns": _rounded(finding.saving_ns),
        "evidence": finding.evidence,
        "advice": finding.advice,
        "remedy": finding.remedy,
    }


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    figures = ["sm", "l1", "l2", "dram", "achieved_occupancy", "theoretical_occupancy"]
    return {
        "limiter": verdict.limiter,
        "limiter_pct": _rounded(verdict.pct),
        "sentence": verdict.sentence,
        **{f"{name}_pct": _rounded(getattr(verdict, f"{name}_pct")) for name in figures},
        "occupancy_limit": verdict.occupancy_limit,
    }


def _floor_ns(verdict: Verdict | None) -> int | None:
    return round(verdict.floor.ns) if verdict and verdict.floor else None


def _hottest_data(hottest: HottestLine | None) -> dict[str, Any] | None:
    if hottest is None:
        return None
    return {
        "file": hottest.file,
        "line": hottest.line,
        "samples_pct": _rounded(hottest.samples_pct),
        "reason": hottest.reason,
    }


def _provenance_data(kernel: KernelSummary) -> dict[str, Any]:
    """Has only the keys that apply, since a summary's size is limited."""
    origin = kernel.provenance
    data: dict[str, Any] = {}
    if caller := origin.caller:
        data["call_site"] = {
            "function": cut(caller.function, PATH_LENGTH) or None,
            "file": cut(caller.file, PATH_LENGTH),
            "line": caller.line or None,
            "source": kernel.calling_source and cut(kernel.calling_source, SOURCE_LENGTH),
            "through": origin.through and cut(origin.through.place, NAME_LENGTH),
        }
    if origin.generator:
        operators = [cut(each, NAME_LENGTH) for each in origin.operators[:_MOST_OPERATORS]]
        data["generated"] = {"by": origin.generator.value, "operators": operators}
    if origin.is_backward:
        operator = origin.gradient_of and cut(origin.gradient_of, NAME_LENGTH)
        data["backward"] = {"operator": operator, "inferred": origin.no_line is not NoLine.BACKWARD}
    return data


def _cut_for_json(text: str, length: int) -> str:
    """In JSON a letter outside ASCII takes up to twelve bytes, so fewer of those are kept."""
    return cut(text, length if len(json.dumps(text[:length])) < 3 * length else length // 4)


def _command_data(command: NcuCommand) -> str | None:
    """Writes a command that may be passed on. Values and then flags are cut, not the program."""
    flags = NcuCommand(command.options).shareable or "ncu"
    program = command.shareable.removeprefix(flags)
    if len(command.shareable) > _COMMAND_LENGTH:
        options = tuple(
            (flag, value and cut(value, _VALUE_LENGTH)) for flag, value in command.options
        )
        flags = NcuCommand(options).shareable or "ncu"
    return (
        _cut_for_json(flags, _COMMAND_LENGTH) + _cut_for_json(program, PATH_LENGTH)
        if command
        else None
    )


def _with_digits(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _optix_data(overview: LaunchOverview) -> dict[str, Any]:
    whole = sum(overview.origins.values())
    return {
        "origins": [
            {"origin": origin, "samples": samples, "samples_pct": round(100 * samples / whole, 1)}
            for origin, samples in overview.origins.items()
        ],
        "programs": [
            {
                "function": cut(each.name, PATH_LENGTH),
                "samples": each.samples,
                "samples_pct": _with_digits(each.samples_pct, 1),
                "calls": each.calls,
                "calls_per_launch_index": _with_digits(each.calls_per_launch_index, 2),
                "active_threads": _with_digits(each.active_threads, 1),
            }
            for each in overview.programs
        ],
        "programs_left_out": overview.programs_left_out,
        "rt_cores": overview.rt_cores,
    }


def _workload_finding_data(found: WorkloadFinding) -> dict[str, Any]:
    finding = found.finding
    return {
        "kind": finding.kind,
        "title": finding.title,
        "nvtx": found.nvtx,
        "file": finding.file,
        "line": finding.line,
        "saving_pct": finding.saving_pct and round(finding.saving_pct),
        "saving_ns": finding.saving_ns and round(finding.saving_ns),
        "step_pct": found.step_pct and round(found.step_pct),
        "evidence": finding.evidence,
        "advice": finding.advice,
        "remedy": finding.remedy,
    }


def _steady_data(workload: Workload) -> dict[str, Any] | None:
    if (steady := workload.steady) is None:
        return None
    pace = workload.pace
    return {
        "launches": steady.launches,
        "repeats": steady.repeats,
        "step_ns": pace and pace.step_ns,
        "kernels_pct": pace and round(pace.kernels_pct, 1),
        "first_step": pace and pace.first_step and asdict(pace.first_step),
    }


def _workload_data(workload: Workload) -> dict[str, Any]:
    return {
        "steady": _steady_data(workload),
        "families": [
            {
                "family": each.family.value,
                "launches": each.launches,
                "total_ns": each.total_ns,
                "share_pct": each.share_pct and round(each.share_pct, 1),
            }
            for each in workload.families
        ],
        "workload_findings": list(map(_workload_finding_data, workload.all_findings)),
        "workload_note": note_on_data(workload) or None,
    }


def _surveyed_data(result: Result) -> dict[str, Any] | None:
    survey, share, kernel = result.report.survey, surveyed_pct(result), kernel_of(result)
    if survey is None or share is None:
        return None
    return {
        "launches": real_work(survey).launches[kernel],
        "total_ns": real_work(survey).nanoseconds[kernel],
        "share_pct": round(share, 1),
    }


def _survey_data(survey: Survey) -> dict[str, Any]:
    trace = survey.trace
    left_out = trace and trace.launches_left_out
    return {
        "launches": survey.launches.total(),
        "kernels": len(survey.launches),
        "total_ns": survey.nanoseconds.total(),
        "cut": survey.is_cut,
        **({"stopped": True} if trace and trace.was_stopped else {}),
        **({"launches_left_out": left_out} if left_out else {}),
    }


def _report_data(summary: Summary) -> dict[str, Any]:
    return {
        "report": _cut_for_json(summary.report, PATH_LENGTH),
        "device": cut(summary.device, NAME_LENGTH) or None,
        "ncu_version": summary.ncu_version and ".".join(map(str, summary.ncu_version)),
        "command_line": _command_data(summary.command),
        "launches": summary.results,
        "total_ns": summary.total_ns,
        **_workload_data(summary.workload),
        "kernels": [
            {
                "id": kernel.result.id,
                "kernel": cut(kernel.result.name, PATH_LENGTH),
                "short_name": cut(kernel.short_name, NAME_LENGTH),
                "duration_ns": None
                if kernel.assessment.is_damaged
                else _rounded(kernel.result.duration_ns),
                "launches": kernel.launches,
                "total_ns": kernel.total_ns,
                "surveyed": _surveyed_data(kernel.result),
                **_provenance_data(kernel),
                "verdict": kernel.verdict and _verdict_data(kernel.verdict),
                "findings": [_finding_data(*entry) for entry in kernel.findings],
                "note": kernel.assessment.note or None,
                "outcome": kernel.assessment.outcome.value,
                "floor_ns": _floor_ns(kernel.verdict),
                "hottest_line": _hottest_data(kernel.assessment.hottest_line),
                **({"members": dict(kernel.members)} if kernel.members else {}),
                "remarks": list(kernel.assessment.remarks),
                **(_optix_data(kernel.optix) if kernel.optix else {}),
            }
            for kernel in summary.kernels
        ],
        "left_out": {
            "kernels": summary.kernels_left_out,
            "total_ns": summary.left_out_ns,
            "findings": sum(kernel.findings_left_out for kernel in summary.kernels),
        },
        "survey": summary.survey and _survey_data(summary.survey),
        "record_command": summary.record_command,
        "capture_hints": summary.capture_hints,
    }


def summaries_data(summaries: Summaries) -> dict[str, Any]:
    """Of several reports, `kernels` stays at the top, where a reader of one report looks for it."""
    if not summaries.are_several:
        return {"schema_version": SCHEMA_VERSION, **_report_data(summaries.reports[0])}
    reports, kernels = [], []
    for summary in summaries.reports:
        data = _report_data(summary)
        kernels += [{**kernel, "report": data["report"]} for kernel in data.pop("kernels")]
        reports.append({**data, "slowest_rank": summaries.ranks and summary is summaries.slowest})
    return {
        "schema_version": SCHEMA_VERSION,
        "reports": reports,
        "kernels": kernels,
    }
