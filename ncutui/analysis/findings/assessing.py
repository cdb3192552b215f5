"""From what was read of a result to its assessment."""

from collections.abc import Sequence
from dataclasses import replace

from ncutui.analysis.findings import gaps, ranking
from ncutui.analysis.findings.assessment import Assessment, HottestLine, Outcome
from ncutui.analysis.findings.conditions import conditions, empties_caches, time_in_program
from ncutui.analysis.findings.evidence.assembly import kernel_of
from ncutui.analysis.findings.evidence.reading import RAN
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.instruction_mix import instruction_mix
from ncutui.analysis.findings.outcomes import Leads, lack_of, without_findings
from ncutui.analysis.findings.verdict import verdict
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches.times import has_failed
from ncutui.analysis.profile.own_lines import hottest_own_line
from ncutui.analysis.profile.profile_analysis import (
    ProfileAnalysis,
    has_lines,
    has_own_lines,
    stands_on_its_caller,
)
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.ncu_versions import NcuVersion, worded
from ncutui.model.report import Optix, Profile, Result
from ncutui.model.stalls import reasons_in, stall_column
from ncutui.model.text import counted
from ncutui.model.view_options import ViewOptions

_UNRECORDED = NcuCommand()
OPTIX_BUILD = Assessment(
    Outcome.CANNOT_TELL, note="NVIDIA's work on an acceleration structure: none of your code."
)
DAMAGED = Assessment(
    Outcome.CANNOT_TELL,
    note="Cannot tell what to change: these figures may be another launch's.",
    fuller_capture=str(gaps.DAMAGED),
    is_damaged=True,
)


def _hottest_line(profile: Profile | None) -> HottestLine | None:
    if not (profile and has_lines(profile) and (whole := profile.frame["samples"].sum())):
        return None
    ran = replace(profile, frame=profile.frame.filter(RAN))
    row = hottest_own_line(ProfileAnalysis(ran, ViewOptions()))
    if row is None:
        return None
    stalls = {reason: row[stall_column(reason)] or 0 for reason in reasons_in(row)}
    reason = max(stalls, key=stalls.__getitem__, default=None)
    return HottestLine(row["file"], row["line"], 100 * row["samples"] / whole, reason)


def _with_caveat(finding: Finding, samples: int | None) -> Finding:
    """Warn of few samples. A finding about the launch's shape rests on counters, and is exempt."""
    if samples is None or samples >= gaps.FEW_SAMPLES or finding.address is None:
        return finding
    caveat = f"With only {counted(samples, 'sample')}, the line and the saving are uncertain."
    return replace(finding, evidence=f"{finding.evidence} {caveat}")


def _placed(finding: Finding, result: Result, profile: Profile | None) -> Finding:
    """Move a finding to the user's line that launches its kernel, if they have no other.

    A generated file is never its place, since the compiler would write over an edit.
    """
    if (caller := result.users_line) and stands_on_its_caller([result], profile):
        return replace(finding, file=caller.file, line=caller.line, other_lines=(), at_call=True)
    if result.generator and not (profile and has_own_lines(profile)):
        return replace(finding, file=None, line=None, other_lines=())
    return finding


def assess(
    result: Result,
    readings: Readings,
    profile: Profile | None,
    code: Disassembly,
    command: NcuCommand = _UNRECORDED,
    version: NcuVersion = None,
    in_program_ns: float | None = None,
    neighbours: Sequence[Result] = (),
) -> Assessment:
    """Judge a result. `command` and `version` describe the `ncu` that wrote the report.

    `in_program_ns` is the time of such a launch in a survey. `neighbours` are the launches
    around it in its report.
    """
    if result.optix is Optix.BUILD:
        return OPTIX_BUILD
    judged = verdict(readings)
    lack = lack_of(result, judged, profile, code.problem)
    ranked, mix = ranking.Ranked(), ""
    if not has_failed(result):
        limiter = judged.limiter if judged else None
        kernel = kernel_of(result, readings, profile, code, empties_caches(command), neighbours)
        ranked = ranking.ranked(kernel, limiter)
        mix = "" if ranked.findings else instruction_mix(kernel)
    found = [_placed(_with_caveat(it, result.samples), result, profile) for it in ranked.findings]
    lead = ranked.lead and _placed(ranked.lead, result, profile)
    leads = Leads(_hottest_line(profile), lead, mix)
    outcome, note = (
        (Outcome.FINDINGS, "") if found else without_findings(result, judged, lack, leads)
    )
    cure = worded(lack.cure, version)
    few_samples = result.has_user_code and (result.samples or 0) < gaps.FEW_SAMPLES
    if few_samples and not lack.cure and outcome in (Outcome.FINDINGS, Outcome.CANNOT_TELL):
        cure = str(replace(gaps.TOO_FEW_SAMPLES, version=version))
    return Assessment(
        outcome,
        found,
        note,
        list(filter(None, [time_in_program(readings, in_program_ns), *ranked.remarks])),
        cure,
        list(conditions(readings, command, in_program_ns)),
        leads.hottest,
        causes=ranked.causes,
    )
