"""What is said beside the findings: that there are none, and what a fuller capture would add."""

from collections.abc import Sequence

from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.verdict import Verdict
from ncutui.analysis.launches import has_failed
from ncutui.analysis.profile_analysis import has_lines
from ncutui.model.report import Optix, Profile, Result

_LESS_WORK = {
    "DRAM": "move fewer bytes, with smaller types or by fusing kernels",
    "L2": "move fewer bytes, or reuse them in shared memory",
    "L1": "load less often, by keeping reused values in registers",
    "fp64": "do less work, or use floats where they suffice",
    "tensor": "do less work, or use a narrower type",
}


def nothing_to_gain(result: Result, verdict: Verdict | None, findings: Sequence[Finding]) -> str:
    """The line that stands in place of findings. It is empty if there are some, or no verdict."""
    if result.optix is Optix.BUILD:
        return "NVIDIA's work on an acceleration structure: none of your code."
    if findings or verdict is None:
        return ""
    if verdict.limiter == "launch":
        return "Nothing to gain within it: fuse it with other kernels, or launch a CUDA graph."
    if not result.has_user_code:
        if verdict.at_peak:
            return "A library kernel at its peak, so nothing to gain here: do less work."
        return "A library kernel: nothing stands out in how it is called."
    if not verdict.at_peak:
        return "No cause stands out."
    # A unit can be kept at its peak by wasted work, which only counters by instruction show.
    if result.samples is None:
        return "At its peak. This capture cannot tell whether all of that work is needed."
    less = _LESS_WORK.get(verdict.limiter, "do less work")
    return f"At its peak, so nothing to gain here: {less}."


def fuller_capture(result: Result, verdict: Verdict | None, profile: Profile | None = None) -> str:
    """One line on what another capture would add to the findings, or nothing if none would."""
    if result.optix is Optix.BUILD:
        return ""
    if has_failed(result):
        return "Profiling failed, so there is no verdict. Try `--replay-mode application`."
    if verdict is None or verdict.sm_pct is None:
        return "Capture with `ncu --set full` for a verdict and for savings."
    if not result.has_user_code:
        return ""
    if result.samples is None:
        return "Capture with `ncu --set full` to find the lines that make warps wait."
    if profile is not None and not profile.has_code:
        return "Capture with `--import-sass on` to find the lines to change."
    if profile is not None and profile.routines and not has_lines(profile):
        return "Build with line information, such as `-lineinfo`, to find the lines to change."
    return ""
