"""The assessment of a result. These load what they lack, and block."""

from dataclasses import replace

from ncutui.analysis.diff.explanation import Explanation, Judged
from ncutui.analysis.findings.assessing import DAMAGED, assess
from ncutui.analysis.findings.assessment import Assessment, Outcome
from ncutui.analysis.findings.conditions import surveyed_ns
from ncutui.analysis.findings.damage import is_damaged
from ncutui.analysis.findings.evidence.assembly import functions_to_disassemble, part_to_disassemble
from ncutui.analysis.findings.evidence.optix_programs import programs_of
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.verdict import verdict
from ncutui.analysis.hardware.launch import shape_of
from ncutui.analysis.hardware.occupancy import BLOCK_SIZE_CURVES
from ncutui.analysis.hardware.readings import Readings, result_readings
from ncutui.analysis.hardware.work import work_of
from ncutui.analysis.launches.block_sizes import SWEEP_REACH
from ncutui.analysis.launches.steady import has_shares
from ncutui.analysis.launches.times import has_failed
from ncutui.analysis.profile.profile_analysis import has_own_lines
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.sass.role_registers import SETS_REGISTERS, role_registers
from ncutui.analysis.workload.in_step import in_its_step
from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.report import Kind, Optix, Profile, Result
from ncutui.queries.disassembly import read_routines
from ncutui.queries.workload import read_surveyed_workload

_ONLY_TIMED = Assessment(
    Outcome.CANNOT_TELL,
    note="Cannot tell what to change: a survey has only times. Capture it with `ncutui record -k`.",
)


def _can_use_profile(result: Result) -> bool:
    # Even a kernel with a library's name can have lines of the user's, if it has counters by line.
    sectors = metrics.COUNTERS["global_sectors"]
    counted = result.samples or result.report.values(result, sectors)
    return result.optix is not Optix.BUILD and bool(result.has_user_code or counted)


def read_evidence(result: Result, compared: bool = False) -> tuple[Profile | None, Disassembly]:
    """Read the profile and its SASS, as far as they can add to the findings.

    A result that is `compared` with an earlier one also gets SASS that can only add to its
    `causes`. Whatever kept either from being read whole is the disassembly's `problem`.
    """
    if has_failed(result) or not _can_use_profile(result):
        return None, Disassembly()
    try:
        profile = result.report.profile(result)
    except ReportError as error:
        return None, Disassembly(problem=str(error))
    wanted = functions_to_disassemble(profile, Readings(result.report.values(result)), compared)
    routines = [
        part_to_disassemble(profile, it) for it in profile.routines if it.function in wanted
    ]
    if result.optix is Optix.LAUNCH:
        # The programs' source is parsed, and so cached, while a worker disassembles them.
        result.report.prefetch(routines, ptx=False)
        programs_of(profile, {*wanted})
    code = read_routines(profile, routines, analyse=True, ptx=False)
    return profile, replace(code, problem=code.problem or next(iter(profile.problems), ""))


def source_of(finding: Finding | None, profile: Profile | None) -> str | None:
    """Give the text of a finding's line without its indentation, if the source is at hand."""
    if not (profile and finding and finding.file and finding.line):
        return None
    text = profile.source(finding.file).line(finding.line)
    return text and text.strip()


def _readings(result: Result) -> Readings:
    values = result.report.values(result)
    curves = {name: result.report.instances(result, name) for name in BLOCK_SIZE_CURVES}
    return result_readings(result, values, curves)


def _roles(result: Result, readings: Readings, profile: Profile | None, code: Disassembly) -> str:
    """Of a library's kernel the rules read no SASS, so it is read here if it sets registers."""
    opcodes = dict(result.report.instances(result, "sass__inst_executed_per_opcode"))
    if profile is None or not opcodes.get(SETS_REGISTERS):
        return ""
    if not code.routines:
        code = read_routines(profile, profile.routines, analyse=False, ptx=False)
    shape = shape_of(readings)
    return role_registers(code.text, profile.frame, shape.blocks or 0, shape.warps_per_block or 0)


def _is_only_called(result: Result, profile: Profile | None) -> bool:
    """Whether a launch has no code of the user's, so that they can change only its call."""
    is_theirs = result.has_user_code or result.optix or (profile and has_own_lines(profile))
    return result.kind is Kind.KERNEL and not (is_theirs or has_failed(result))


def assessment_of(
    result: Result, profile: Profile | None, code: Disassembly, brief: bool = False
) -> Assessment:
    """Assess a result, given its own unmerged `profile` and that profile's analysed SASS.

    If `brief`, no further SASS is read for a mere remark, which would take most of a second.
    """
    if result.report.is_survey:
        return _ONLY_TIMED
    if is_damaged(result):
        return DAMAGED
    report = result.report
    readings = _readings(result)
    found = assess(
        result,
        readings,
        profile,
        code,
        report.command(result),
        report.ncu_version,
        surveyed_ns(result),
        report.neighbours(result, SWEEP_REACH),
    )
    if report.survey and has_shares(report.survey) and _is_only_called(result, profile):
        surveyed = read_surveyed_workload(report.survey, result).all_findings
        found = in_its_step(found, result, verdict(readings), surveyed)
    roles = "" if brief and not code.routines else _roles(result, readings, profile, code)
    remarks = [*found.remarks, *filter(None, [roles])]
    return replace(found, remarks=remarks, work=work_of(readings))


def read_assessment(result: Result, compared: bool = False) -> Assessment:
    """Read what the rules need of a result, and assess it."""
    return assessment_of(result, *read_evidence(result, compared))


def read_explanation(before: Result, after: Result) -> Explanation:
    """Assess both results, to explain what changed between them."""
    later = read_assessment(after, compared=True)
    return Explanation(Judged(before, read_assessment(before)), Judged(after, later))
