"""What the findings of a survey say of one captured launch, whose neighbours only they can see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ncutui.analysis.findings.assessment import Assessment, Outcome
from ncutui.analysis.findings.finding import Finding, rough
from ncutui.analysis.findings.outcomes import Lack, Leads, without_findings
from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.verdict import Verdict
from ncutui.analysis.workload.findings import WorkloadFinding
from ncutui.analysis.workload.stretch import job_of
from ncutui.model.report import Result
from ncutui.model.survey import time_of

# An edit is about a launch if it saves this share of the launch's time.
_LEAST_SHARE = 0.2
# Whether these edits help depends on the neighbours, so the survey has the last word.
_BY_NEIGHBOURS = {
    it.name for it in (calls.CHANNELS_LAST, calls.AVOID_COPY, calls.COMPILE, calls.BATCH_PRODUCTS)
}
# These edits cure a misaligned product whose size, of a sequence or an image, cannot be padded.
_INSTEAD_OF_PADDING = {calls.FUSED_ATTENTION.name, calls.CHANNELS_LAST.name}


def _in_all(found: WorkloadFinding) -> str:
    step = "" if found.step_pct is None else f", and {rough(found.step_pct)} of a step"
    return f"In all, the edit saves {rough(found.finding.saving_pct)} of the kernels' time{step}."


def _for_the_launch(found: WorkloadFinding, launch: Result, own: Finding | None) -> Finding:
    if own:
        return replace(
            own, evidence=f"{own.evidence} {_in_all(found)}", advice=found.finding.advice
        )
    share, caller = found.saved_by_job[job_of(launch)], launch.users_line
    return replace(
        found.finding,
        file=caller.file if caller else None,
        line=caller.line if caller else None,
        at_call=caller is not None,
        saving_pct=100 * share,
        saving_ns=share * time_of(launch),
        evidence=f"The survey shows it among other such launches. {_in_all(found)}",
    )


def _findings(
    launch: Result, own: Sequence[Finding], surveyed: Sequence[WorkloadFinding]
) -> Iterator[Finding]:
    """Yields the survey's best edit for a launch, and then its own findings that still hold."""
    about_it = [it for it in surveyed if it.saved_by_job.get(job_of(launch), 0) >= _LEAST_SHARE]
    by_remedy = {finding.remedy: finding for finding in own}
    told = [it for n, it in enumerate(about_it) if n == 0 or it.finding.remedy in by_remedy]
    for found in told:
        yield _for_the_launch(found, launch, by_remedy.get(found.finding.remedy))
    settled: set[str | None] = _BY_NEIGHBOURS | {it.finding.remedy for it in told}
    if any(it.finding.remedy in _INSTEAD_OF_PADDING for it in about_it):
        settled.add(calls.PAD_DIMENSION.name)
    yield from (finding for finding in own if finding.remedy not in settled)


def in_its_step(
    assessment: Assessment,
    launch: Result,
    verdict: Verdict | None,
    surveyed: Sequence[WorkloadFinding],
) -> Assessment:
    """Corrects what a library's launch shows by itself with what its survey shows."""
    if found := list(_findings(launch, assessment.findings, surveyed)):
        return replace(assessment, outcome=Outcome.FINDINGS, findings=found, note="")
    if not assessment.findings:
        return assessment
    outcome, note = without_findings(launch, verdict, Lack(), Leads())
    return replace(assessment, outcome=outcome, findings=[], note=note)
