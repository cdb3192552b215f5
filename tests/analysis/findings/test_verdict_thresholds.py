import pytest

from ncutui.analysis.findings import verdict as verdicts
from ncutui.analysis.hardware.readings import Readings
from tests.support.evidence import launch


def verdict(values):
    return verdicts.verdict(Readings(values))


@pytest.mark.parametrize(("tensor", "limiter"), [(9, "barrier"), (10, "latency")])
def test_barriers_say_nothing_of_a_kernel_that_uses_the_tensor_cores(tensor, limiter):
    assert verdict(launch({"tensor": tensor}, stalls={"barrier": 0.6})).limiter == limiter


@pytest.mark.parametrize(("blocks", "told"), [(79, True), (80, False)])
def test_a_grid_is_the_limit_if_it_leaves_a_fifth_of_the_sms_empty(blocks, told):
    found = verdict(launch({}, blocks=blocks, threads=1024))
    assert (found.sentence == f"only {blocks} blocks for 100 SMs") is told


@pytest.mark.parametrize(("share", "limiter"), [(0.29, "latency"), (0.3, "barrier")])
def test_a_wait_is_named_from_three_tenths_of_the_time_on(share, limiter):
    assert verdict(launch({}, stalls={"barrier": share})).limiter == limiter


@pytest.mark.parametrize(("blocks", "limiter"), [(190, "grid"), (200, "latency")])
def test_a_grid_is_the_limit_if_it_fills_under_a_quarter_of_the_gpu(blocks, limiter):
    assert verdict(launch({}, blocks=blocks)).limiter == limiter


@pytest.mark.parametrize(("registers", "limiter"), [(96, "occupancy"), (80, "latency")])
def test_occupancy_is_the_limit_up_to_about_a_third(registers, limiter):
    assert verdict(launch({}, threads=128, registers=registers)).limiter == limiter
