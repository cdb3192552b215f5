"""The table of architectures, against what the reports below $NCUTUI_CORPUS say of their GPUs."""

import pytest

from ncutui.analysis.hardware import architectures
from ncutui.analysis.hardware.readings import Readings
from tests.support.reports import CORPUS, spread

pytestmark = pytest.mark.corpus

_PEAK = "sm__sass_thread_inst_executed_op_{}_pred_on.sum.peak_sustained"


def stated_and_recorded(readings):
    """By fact, the table's value and the report's, which is None where it has none."""
    known, number = architectures.architecture_of(readings), readings.number
    sms = number("device__attribute_multiprocessor_count")
    floats, doubles = (number(_PEAK.format(name)) for name in ("ffma", "dfma"))
    device = {
        "integrated": known.integrated,
        "warp_size": architectures.WARP_SIZE,
        "num_schedulers_per_multiprocessor": architectures.SCHEDULERS_PER_SM,
        "max_registers_per_multiprocessor": architectures.REGISTERS_PER_SM,
        "max_registers_per_thread": architectures.MOST_REGISTERS_PER_THREAD,
    }
    return {
        "fp32_rate": (known.fp32_rate, floats / sms if floats else None),
        "fp64_rate": (known.fp64_rate, doubles / sms if doubles else None),
        **{name: (value, number(f"device__attribute_{name}")) for name, value in device.items()},
    }


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_the_table_agrees_with_the_reports_own_peaks_and_limits(path, reports):
    for result in spread(reports.results(path), 3):
        readings = Readings(result.report.values(result))
        capability = architectures.compute_capability(readings)
        if capability is None or capability < min(architectures.ARCHITECTURES):
            pytest.skip("the report names no GPU from Volta on")
        for fact, (stated, recorded) in stated_and_recorded(readings).items():
            assert recorded in (None, stated), (capability, fact)
