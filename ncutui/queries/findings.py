"""The verdict and the findings of a result. These load what they lack, and block."""

from contextlib import suppress

from ncutui.analysis.findings import limiter, ranking
from ncutui.analysis.findings.assembly import functions_to_disassemble, kernel_of
from ncutui.analysis.findings.counters import Values
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.notes import fuller_capture
from ncutui.analysis.launches import has_failed
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.views.inputs import ResultFindings
from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.report import Optix, Profile, Result
from ncutui.queries.disassembly import read_routine


def verdict_of(result: Result) -> limiter.Verdict | None:
    return limiter.verdict(result.report.values(result, limiter.METRICS))


def profile_for_findings(result: Result) -> Profile | None:
    """The profile, if it can add to the findings and is readable."""
    # Even a kernel with a library's name can have lines of the user's, if it has counters by line.
    sectors = metrics.COUNTERS["global_sectors"]
    counted = result.samples or result.report.values(result, sectors)
    if result.optix is not Optix.BUILD and (result.has_user_code or counted):
        with suppress(ReportError):
            return result.report.profile(result)
    return None


def _read_code(profile: Profile, values: Values) -> Disassembly:
    wanted = functions_to_disassemble(profile, values)
    routines = [routine for routine in profile.routines if routine.function in wanted]
    with suppress(ReportError):
        profile.results[0].report.prefetch(routines, ptx=False)
        parts = [read_routine(profile, routine, True, ptx=False) for routine in routines]
        return Disassembly.joined(parts, complete=False)
    return Disassembly()


def findings_of(
    result: Result, profile: Profile | None = None, disassembly: Disassembly | None = None
) -> list[Finding]:
    """The findings, the largest saving first.

    `profile` must be that of this result alone. `disassembly` is used if it is complete and
    analysed. Without readable SASS, or a readable profile, the findings are those that need none.
    """
    if result.optix is Optix.BUILD or has_failed(result):
        return []
    values = result.report.values(result)
    profile = profile or profile_for_findings(result)
    if disassembly is None or not disassembly.complete or disassembly.moves is None:
        disassembly = _read_code(profile, values) if profile else Disassembly()
    return ranking.findings(kernel_of(result, values, profile, disassembly))


def read_findings(result: Result) -> ResultFindings:
    """The input of the view `finding`."""
    profile = profile_for_findings(result)
    hint = fuller_capture(result, verdict_of(result), profile)
    return ResultFindings(findings_of(result, profile), hint)
