"""How the step of a program changed between two surveys."""

from ncutui.analysis.diff.time_change import SurveyedChange, TimeChange
from ncutui.analysis.workload.pace import pace_of
from ncutui.model.report import Survey


def step_change(before: Survey | None, after: Survey | None) -> TimeChange | None:
    """Compares a step from start to end, with its gaps. Only two traces with steps can tell."""
    if not (before and after and before.trace and after.trace) or before is after:
        return None
    steps = SurveyedChange(before, after, lambda _: False).later_steps
    if not (steps and (old := pace_of(before)) and (new := pace_of(after))):
        return None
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
