"""No comparison of two clocks is silent."""

import pytest

from ncutui.api import ReportWarning, open_report
from tests.support.builder import Builder
from tests.support.explorer import explore

WARNING = "1,303 MHz before, 1,740 MHz after"


def captured(path, *megahertz, version="2025.3"):
    builder = Builder()
    for clock in megahertz:
        metrics = {"sm__cycles_elapsed.avg.per_second": clock * 1e6} if clock else {}
        builder.kernel("blur", metrics, stalls={"wait": {16: 5000}}, starts=[16])
    return builder.versions({"Nsight Compute Target": version}).save(path)


@pytest.fixture
def base_and_boost(tmp_path):
    return captured(tmp_path / "base", 1303), captured(tmp_path / "boost", 1740)


@pytest.mark.parametrize("view", ["kernel", "line", "metric"])
def test_diff_and_the_api_warn_once(view, base_and_boost, ncutui):
    assert ncutui("diff", *base_and_boost, "--by", view).err.count(WARNING) == 1
    base, boost = base_and_boost
    with open_report(base) as old, open_report(boost) as new, pytest.warns(ReportWarning) as said:
        new.diff(old, view)
    assert sum(WARNING in str(each.message) for each in said) == 1


def test_many_launches_get_one_warning(tmp_path, ncutui):
    before = captured(tmp_path / "a", 1303, 1310, 1730)
    after = captured(tmp_path / "b", 1740, 1740, 1740)
    said = ncutui("diff", before, after).err
    assert said.count("clocks differ") == 1
    assert f"in 2 of 3 pairs: for blur, {WARNING}" in said
    assert "clocks" not in ncutui("diff", before, after, "-k", 2).err


@pytest.mark.parametrize(
    ("clock", "version", "is_said"),
    [(None, "2026.1", True), (None, "2025.4", False), (1740, "2026.1", False)],
)
def test_unrecorded_clocks_are_doubted_if_the_default_changed(
    clock, version, is_said, tmp_path, ncutui
):
    before, after = captured(tmp_path / "a", clock), captured(tmp_path / "b", 1740, version=version)
    assert ("clocks may differ" in ncutui("diff", before, after).err) == is_said


async def test_the_explorer_warns_of_a_baseline(base_and_boost):
    async with explore(base_and_boost[1], baseline=base_and_boost[0]) as ui:
        await ui.until(lambda: WARNING in ui.words)


async def test_the_explorer_warns_of_a_marked_launch_and_of_a_new_capture(tmp_path):
    path = captured(tmp_path / "r", 1303, 1740)
    async with explore(path, selector="0") as ui:
        captured(path, 1980, 1980)
        await ui.press("R")
        await ui.until("1,303 MHz before, 1,980 MHz after")
    async with explore(captured(path, 1303, 1740), selector="0") as ui:
        await ui.press("1", "B", "j")
        await ui.until(lambda: WARNING in ui.words)
