from ncutui.analysis.hardware.occupancy import missing_occupancy, occupancy_table
from ncutui.analysis.hardware.readings import Readings
from tests.support.evidence import launch

CURVES = {
    "launch__occupancy_per_register_count": [(32, 64), (64, 32), (128, 16)],
    "launch__occupancy_per_shared_mem_size": [(0, 32), (51_200, 16)],
    "derived__pct_occupancy_per_barrier_count": [(1, 50), (16, 25)],
}


def points(resource, **launched):
    table = occupancy_table(Readings(launch(**launched), CURVES)).filter(resource=resource)
    return table.select("value", "occupancy_pct", "current", "limiting").rows()


def test_a_curve_in_warps_becomes_percent_with_the_launch_as_one_of_its_points():
    assert points("registers", registers=60) == [
        (32, 100, False, False),
        (60, 50, True, True),
        (64, 50, False, False),
        (128, 25, False, False),
    ]


def test_shared_memory_includes_what_the_driver_reserves():
    driver = {"launch__shared_mem_per_block_driver": 1024}
    assert (9216, 50, True, False) in points(
        "shared_memory", registers=60, shared=8192, more=driver
    )


def test_barriers_have_a_curve_only_where_they_are_the_limit():
    many = {
        "launch__barrier_count": 16,
        "launch__occupancy_limit_barriers": 2,
        "sm__maximum_warps_per_active_cycle_pct": 25,
    }
    assert points("barriers", registers=60) == []
    assert points("barriers", registers=60, more=many)[-1] == (16, 25, True, True)


def test_without_curves_the_achieved_occupancy_and_the_section_are_named():
    text = missing_occupancy(Readings(launch(achieved=42)))
    assert text.startswith("The achieved occupancy is 42%.")
    assert "--section Occupancy" in text
