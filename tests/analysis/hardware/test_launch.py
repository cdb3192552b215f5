import pytest

from ncutui.analysis.hardware.architectures import most_registers
from ncutui.analysis.hardware.launch import gain_of_larger_blocks, shape_of
from ncutui.analysis.hardware.readings import Readings
from tests.support.evidence import launch


def shape(**launched):
    return shape_of(Readings(launch(**launched)))


def test_waves_are_the_blocks_over_those_that_fit_at_once():
    found = shape(blocks=1000, threads=256, registers=64)
    assert (found.blocks_per_sm, found.waves, found.limited_by) == (4, 2.5, "registers")
    assert shape().limited_by is None


def test_clusters_can_leave_room_for_fewer_blocks_than_the_sms_could_hold():
    clusters = {"launch__cluster_max_active": 10, "launch__cluster_size": 16}
    assert shape(blocks=320, threads=1024).waves == 1.6
    assert shape(blocks=320, threads=1024, more=clusters).waves == 2


def test_a_carve_out_that_only_matches_another_limit_is_none():
    carve_out = {"launch__occupancy_limit_shared_mem": 1}
    found = shape(threads=384, registers=96, shared=9216, more=carve_out)
    assert (found.limits, found.blocks_allowed["shared_memory"]) == (["registers"], 11)
    assert shape(threads=384, shared=9216, more=carve_out).limits == ["shared_memory"]


@pytest.mark.parametrize(("barriers", "limits"), [(4, ["registers"]), (3, ["barriers"])])
def test_barriers_are_the_limit_only_where_nothing_else_is(barriers, limits):
    assert shape(registers=64, more={"launch__occupancy_limit_barriers": barriers}).limits == limits


@pytest.mark.parametrize(("duration_ns", "share"), [(10_000, 0.25), (2000, 0.95), (None, 0)])
def test_any_launch_takes_two_and_a_half_microseconds_but_never_all_its_time(duration_ns, share):
    assert shape(more={"gpu__time_duration.sum": duration_ns}).launch_share == share


@pytest.mark.parametrize(("duration_ns", "uneven"), [(16_000, True), (14_000, False)])
def test_sms_end_a_few_microseconds_apart_in_any_launch(duration_ns, uneven):
    assert shape(active=0.5, duration_ns=duration_ns).has_uneven_blocks is uneven


@pytest.mark.parametrize(("least", "uneven"), [(97_000, True), (169_000, False)])
def test_with_equal_blocks_the_idlest_sm_misses_only_the_last_of_three_rounds(least, uneven):
    idlest = {"sm__cycles_active.min": least}
    found = shape(blocks=420, threads=1024, duration_ns=255_000, active=0.68, more=idlest)
    assert (found.has_uneven_blocks, found.has_tail) == (uneven, not uneven)


@pytest.mark.parametrize(("achieved", "gain"), [(45, 2), (20, 4)])
def test_small_blocks_that_end_faster_than_they_start_gain_more_from_growing(achieved, gain):
    found = shape(blocks=64_000, threads=32, achieved=achieved)
    assert gain_of_larger_blocks(found) == pytest.approx(gain)


@pytest.mark.parametrize(
    ("threads", "most"), [(32, 255), (256, 255), (288, 168), (512, 128), (768, 80), (1024, 64)]
)
def test_the_most_registers_with_which_a_block_launches(threads, most):
    assert most_registers(threads) == most
