"""Holds every metric that we read against `ncu --query-metrics`, which needs no GPU."""

import re
import subprocess
from functools import cache

import pytest

from ncutui.analysis.hardware import parts
from ncutui.analysis.hardware.architectures import ARCHITECTURES
from ncutui.analysis.hardware.loads import busy_pct
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import OF_PEAK, Readings
from ncutui.queries.findings import read_assessment
from tests.analysis.hardware.against_ncu import needs_ncu
from tests.analysis.hardware.test_tables import TABLES
from tests.support.reports import Reports

pytestmark = needs_ncu

CHIPS = {
    "tu102": (7, 5), "ga100": (8, 0), "ga102": (8, 6), "ga10b": (8, 7), "ad102": (8, 9),
    "gh100": (9, 0), "gb100": (10, 0), "gb110": (10, 3), "gb10b": (11, 0), "gb202": (12, 0),
    "gb20b": (12, 1),
}  # fmt: skip
# These come from the driver or from patched code, and `ncu` lists only the hardware's counters.
NO_COUNTERS = re.compile(r"(launch|device|profiler|derived|sass)__|sm__maximum_warps")
# The sampled reason has this name, and the counter has it without the last letter.
SAMPLING_SPELLING = "no_instructions"
each_chip = pytest.mark.parametrize("chip", CHIPS)


@cache
def counters_of(chip):
    command = ["ncu", "--query-metrics", "--chips", chip]
    printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = set(re.findall(r"^\w+__\w+", printed, re.MULTILINE))
    return found or pytest.skip(f"this ncu does not know {chip}")


@cache
def alternatives_read():
    """For each figure that the findings and the tables ask for, the counters that would do."""
    asked, real = set(), Readings.number

    def recording(readings, *names):
        asked.add(frozenset(name.partition(".")[0] for name in names))
        return real(readings, *names)

    with pytest.MonkeyPatch.context() as patch, Reports() as reports:
        patch.setattr(Readings, "number", recording)
        for name in ("stalls", "tensor", "stalls_basic_set"):
            for result in reports.results(name):
                read_assessment(result)
                for table in TABLES:
                    table(Readings(result.report.values(result)))
    return {names for names in asked if not any(map(NO_COUNTERS.match, names))}


@each_chip
def test_every_unit_is_measured_but_the_dram_of_an_integrated_gpu(chip):
    values = {f"{counter}.avg.{OF_PEAK}": 50 for counter in counters_of(chip)}
    unmeasured = set(Unit) - busy_pct(Readings(values)).keys()
    known = ARCHITECTURES[CHIPS[chip]]
    # Where FP32 has one pipe, integers are multiplied on that.
    expected = {Unit.MULTIPLY} if known.fp32_rate == 64 else set()
    assert unmeasured == expected | ({Unit.DRAM} if known.integrated else set())


@each_chip
def test_a_chip_lacks_only_the_counters_of_parts_that_it_does_not_have(chip):
    counters, capability = counters_of(chip), CHIPS[chip]
    lacking = [names for names in alternatives_read() if names.isdisjoint(counters)]
    excused = [
        # Units are held by the test above, and these stand for features of some chips only.
        *parts.COUNTERS, "_tensor_", "(fadd|ffma|fmul)2", "_lgds", SAMPLING_SPELLING,
        *(["_tma_", "_stsm"] if capability < (9, 0) else []),
        *(["dram__"] if ARCHITECTURES[capability].integrated else []),
    ]  # fmt: skip
    assert [names for names in lacking if not re.search("|".join(excused), " ".join(names))] == []


def test_no_counter_is_unknown_to_every_chip():
    unknown = set().union(*alternatives_read()).difference(*map(counters_of, CHIPS))
    assert [name for name in unknown if SAMPLING_SPELLING not in name] == []
