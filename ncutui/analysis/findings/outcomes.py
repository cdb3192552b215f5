"""Deciding among the four outcomes, and wording those that have no finding."""

from typing import NamedTuple

from ncutui.analysis.findings import gaps
from ncutui.analysis.findings.advice import floor as floor_advice
from ncutui.analysis.findings.advice.stalls import in_brief
from ncutui.analysis.findings.assessment import HottestLine, Outcome
from ncutui.analysis.findings.finding import Finding, rough
from ncutui.analysis.findings.verdict import Verdict
from ncutui.analysis.hardware.floor import Floor
from ncutui.analysis.launches.times import has_failed
from ncutui.analysis.profile.profile_analysis import has_lines
from ncutui.model.ncu_versions import APPLICATION_REPLAY, IMPORT_SASS, Hint, Sentences
from ncutui.model.origins import USER
from ncutui.model.report import Kind, Profile, Result
from ncutui.model.text import counted, place

_CANNOT_TELL = "Cannot tell what to change"
# A line with less of the samples is no place to start, since even deleting it would save little.
_WORTH_A_LOOK_PCT = 5
# Libraries seldom get nearer to a floor than this factor, and no call can make them.
_ROOF_OF_A_LIBRARY = 1.5


class Lack(NamedTuple):
    """What a report lacks. `what` ends the note, and is empty if the rules can do without it."""

    what: str = ""
    cure: Sentences = ""


def _lack_in_code(result: Result, profile: Profile | None, problem: str) -> Lack:
    if profile is not None and not profile.has_code:
        cure = Hint("Capture with `--import-sass on` to find the lines.", IMPORT_SASS)
        return Lack("the report has no code", (cure,))
    if problem:
        return Lack("SASS is missing", str(gaps.unreadable_sass(problem)))
    if result.samples is None:
        cure = Hint("Capture with `{ncu} --set full` to find the lines that make warps wait.")
        return Lack("the report has no samples", (cure,))
    if profile is None:
        return Lack()
    if result.kind is Kind.GRAPH:
        by_node = "Capture with `--graph-profiling node` to judge each kernel of the graph."
        return Lack("the graph was captured as a whole", by_node)
    if not (profile.frame["inst_executed"].sum() and profile.routines):
        cure = Hint(
            "Capture single kernels with `{ncu} --set full`, or add `--section SourceCounters`."
        )
        return Lack("the report has no counts by instruction", (cure,))
    if not has_lines(profile):
        return Lack(cure="Build with line information, such as `-lineinfo`, to find the lines.")
    return Lack()


def lack_of(result: Result, verdict: Verdict | None, profile: Profile | None, problem: str) -> Lack:
    """What the report lacks for findings. `problem` is why SASS could not be had."""
    if has_failed(result):
        cure = Hint("Try `--replay-mode application`.", APPLICATION_REPLAY)
        return Lack("the metrics are NaN", ("Profiling failed, so there is no verdict.", cure))
    is_users = result.has_user_code or bool(profile and (profile.frame["origin"] == USER).any())
    in_code = _lack_in_code(result, profile, problem) if is_users or problem else Lack()
    if problem and profile is not None and profile.has_code:
        return in_code
    if verdict is None or verdict.sm_pct is None:
        cure = Hint("Capture with `{ncu} --set full` for a full verdict and for savings.")
        return Lack("the report lacks the units' loads", (cure,))
    return in_code


class Leads(NamedTuple):
    """What is known of a kernel that has no finding."""

    hottest: HottestLine | None = None
    weak: Finding | None = None
    instruction_mix: str = ""  # for a kernel that is limited by work that its floor leaves out


def _no_cause(floor: Floor | None, leads: Leads, where: str = "") -> str:
    if leads.instruction_mix:
        return f"No cause was found{where}. {leads.instruction_mix}"
    though = f", though it takes {floor.factor} times its floor" if floor else ""
    return f"No cause was found{where}{though}."


def _weak_lead(lead: Finding, instruction_mix: str) -> str:
    where = f" at {lead.place}" if lead.line else ""
    start = f"Only a weak lead, worth {rough(lead.saving_pct)}{where}: {lead.title}."
    return " ".join(filter(None, [start, lead.advice, instruction_mix]))


def _unexplained(result: Result, verdict: Verdict, leads: Leads) -> str:
    if verdict.limiter == "launch":
        return floor_advice.MOSTLY_LAUNCH
    if leads.weak:
        return _weak_lead(leads.weak, leads.instruction_mix)
    if (hottest := leads.hottest) is None:
        where = f" in how this {'generated' if result.generator else 'library'} kernel is called"
        where = "" if result.has_user_code else where
        return _no_cause(verdict.floor, leads, where)
    start = _no_cause(verdict.floor, leads)
    if hottest.samples_pct < _WORTH_A_LOOK_PCT:
        return f"{start} No line of yours has as much as {_WORTH_A_LOOK_PCT}% of the samples."
    words = in_brief(hottest.reason or "")
    waits = f", mostly {words}" if words else ""
    return (
        f"{start} Start at {place(hottest.file, hottest.line)}, which has "
        f"{hottest.samples_pct:.0f}% of the samples{waits}."
    )


def _is_a_librarys(result: Result, leads: Leads) -> bool:
    """Whether the user can change nothing in a kernel but how it is called."""
    return result.kind is Kind.KERNEL and not (
        result.has_user_code or result.optix or leads.hottest
    )


def _at_its_roof(floor: Floor) -> str:
    peak, less = ("DRAM bandwidth", "data") if floor.set_by_dram else ("arithmetic", "work")
    return (
        f"At its roof, with {1 / floor.headroom:.0%} of the GPU's {peak}: only less {less} helps."
    )


def without_findings(
    result: Result, verdict: Verdict | None, lack: Lack, leads: Leads
) -> tuple[Outcome, str]:
    """The outcome of a result that has no finding, and the note that says so."""
    if lack.what or verdict is None:
        return Outcome.CANNOT_TELL, f"{_CANNOT_TELL}: {lack.what}."
    floor = verdict.floor
    if floor and _is_a_librarys(result, leads) and floor.headroom <= _ROOF_OF_A_LIBRARY:
        return Outcome.NEAR_FLOOR, _at_its_roof(floor)
    if floor and floor.is_near:
        less = floor_advice.FEWER_BYTES if floor.set_by_dram else floor_advice.LESS_ARITHMETIC
        return Outcome.NEAR_FLOOR, f"Near its floor, so nothing to gain unless it {less}."
    if verdict.limiter != "launch":
        if verdict.dram_pct is None:
            return Outcome.CANNOT_TELL, f"{_CANNOT_TELL}: DRAM is unmeasured, and may be the limit."
        if result.has_user_code and (result.samples or 0) < gaps.FEW_SAMPLES:
            few = counted(result.samples or 0, "sample")
            return Outcome.CANNOT_TELL, f"{_CANNOT_TELL} from only {few}."
    return Outcome.UNEXPLAINED, _unexplained(result, verdict, leads)
