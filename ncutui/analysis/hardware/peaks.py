"""What the GPU can compute at most: by the report's own peaks, or else by its architecture."""

from ncutui.analysis.hardware.architectures import architecture_of
from ncutui.analysis.hardware.readings import Readings, ratio


def double_slowness(readings: Readings) -> float | None:
    """How many times as long doubles take as floats.

    The device's own attribute for this is wrong on several GPUs, and so it is not read.
    """
    peak = "sm__sass_thread_inst_executed_op_{}_pred_on.sum.peak_sustained"
    measured = ratio(readings.number(peak.format("ffma")), readings.number(peak.format("dfma")))
    known = architecture_of(readings)
    return measured or (known.fp32_rate / known.fp64_rate if known else None)
