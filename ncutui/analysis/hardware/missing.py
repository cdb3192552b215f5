"""How a hardware table says what it lacks, and which `ncu` option collects that."""

from ncutui.analysis.hardware.readings import Readings
from ncutui.model import metrics
from ncutui.model.ncu_versions import PM_SAMPLING, RECORD_ALL, ROOFLINE, Hint

_LATER_SECTIONS = {"SpeedOfLight_RooflineChart": ROOFLINE, "PmSampling": PM_SAMPLING}


def not_collected(readings: Readings, what: str, *sections: str) -> str:
    """Say what is missing, and how to get it."""
    if readings.failed(metrics.DURATION, metrics.COMPUTE):
        return f"There are no {what}: profiling failed, and the metrics are NaN."
    options = " ".join(f"--section {section}" for section in sections)
    needs = _LATER_SECTIONS.get(sections[0])
    cure = Hint(f"Capture with `{{ncu}} --set full`, or add `{options}`.", needs)
    cure = Hint(RECORD_ALL, needs) if readings.is_of_record else cure
    return f"The report has no {what}. {cure.words(readings.ncu_version)}"
