"""How a hardware table says what it lacks, and which `ncu` option collects that."""

from ncutui.analysis.hardware.readings import Readings
from ncutui.model import metrics


def not_collected(readings: Readings, what: str, *sections: str) -> str:
    """A sentence on what is missing, and another on how to get it."""
    if readings.failed(metrics.DURATION, metrics.COMPUTE):
        return f"There are no {what}: profiling failed, and the metrics are NaN."
    options = " ".join(f"--section {section}" for section in sections)
    return f"The report has no {what}. Capture with `ncu --set full`, or add `{options}`."
