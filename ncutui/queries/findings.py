"""The verdict and the findings of a result. These load what they lack, and block."""

from dataclasses import replace

from ncutui.analysis.findings import ranking, verdict
from ncutui.analysis.findings.evidence.assembly import functions_to_disassemble, kernel_of
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.gaps import unreadable_sass
from ncutui.analysis.findings.notes import fuller_capture
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.launches import has_failed
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.views.inputs import ResultFindings
from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.report import Optix, Profile, Result
from ncutui.queries.disassembly import read_routines


def verdict_of(result: Result) -> verdict.Verdict | None:
    return verdict.verdict(result.report.values(result, verdict.METRICS))


def _can_use_profile(result: Result) -> bool:
    # Even a kernel with a library's name can have lines of the user's, if it has counters by line.
    sectors = metrics.COUNTERS["global_sectors"]
    counted = result.samples or result.report.values(result, sectors)
    return result.optix is not Optix.BUILD and bool(result.has_user_code or counted)


def read_evidence(result: Result) -> tuple[Profile | None, Disassembly]:
    """The profile and its SASS, as far as they can add to the findings.

    Whatever kept either from being read whole is the disassembly's `problem`.
    """
    if has_failed(result) or not _can_use_profile(result):
        return None, Disassembly()
    try:
        profile = result.report.profile(result)
    except ReportError as error:
        return None, Disassembly(problem=str(error))
    wanted = functions_to_disassemble(profile, Readings(result.report.values(result)))
    routines = [routine for routine in profile.routines if routine.function in wanted]
    code = read_routines(profile, routines, analyse=True, ptx=False)
    return profile, replace(code, problem=code.problem or next(iter(profile.problems), ""))


def findings_of(
    result: Result, profile: Profile | None = None, disassembly: Disassembly | None = None
) -> list[Finding]:
    """The findings, the largest saving first.

    `profile` must be that of this result alone, and `disassembly` its analysed SASS. Without the
    latter, both are read.
    """
    if result.optix is Optix.BUILD or has_failed(result):
        return []
    if disassembly is None:
        profile, disassembly = read_evidence(result)
    return ranking.findings(
        kernel_of(result, Readings(result.report.values(result)), profile, disassembly)
    )


def what_is_missing(result: Result, profile: Profile | None, code: Disassembly) -> str:
    """Why the findings may not be all, and what would give the rest."""
    if code.problem and (profile is None or profile.has_code):
        return str(unreadable_sass(code.problem))
    return fuller_capture(result, verdict_of(result), profile)


def read_findings(result: Result) -> ResultFindings:
    """The input of the view `finding`."""
    profile, code = read_evidence(result)
    return ResultFindings(
        findings_of(result, profile, code), what_is_missing(result, profile, code)
    )
