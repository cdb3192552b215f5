"""How the step of a program changed between two surveys."""

from ncutui.analysis.diff.time_change import SurveyedChange, TimeChange, steps_alike
from ncutui.analysis.launches.steady import steady_of
from ncutui.analysis.workload.pace import pace_of
from ncutui.model.report import Survey


def step_change(before: Survey | None, after: Survey | None) -> TimeChange | None:
    """Compares a step from start to end, with its gaps. Only two traces with steps can tell."""
    if not (before and after and before.trace and after.trace) or before is after:
        return None
    if not ((earlier := steady_of(before)) and (later := steady_of(after))):
        return None
    if not ((old := pace_of(before)) and (new := pace_of(after))):
        return None
    steps = steps_alike(before, after, earlier, later)
    return TimeChange(old.step_ns, round(steps * new.step_ns)) if old.step_ns else None


def change_in_words(before: Survey | None, after: Survey | None) -> str:
    """Says what became of a step and of its kernels, whatever their names are now."""
    if not (before and after) or before is after:
        return ""
    surveys, step = SurveyedChange(before, after, lambda _: True), step_change(before, after)
    if (kernels := surveys.of()) is None:
        return ""
    if step:
        return f"A step: {step}, and its kernels {kernels}."
    return f"{'The kernels of a step' if surveys.is_of_steps else 'All launches'}: {kernels}."
