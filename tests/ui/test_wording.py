"""Sentences that stay sound whatever figures go into them, and figures that need a note."""

import polars as pl
import pytest

from ncutui.analysis.hardware import timeline
from ncutui.ui.charts import loading, names
from ncutui.ui.charts.occupancy import OccupancyChart
from ncutui.ui.charts.timeline import TimelineChart
from tests.support import sentences
from tests.support.builder import Builder
from tests.support.explorer import explore
from tests.support.wording import assert_well_worded, wording_faults


@pytest.mark.parametrize(
    "text",
    [
        "Busiest in SM is the busiest, at 64% on average.",
        "occupancy 105 of 100%",
        "It is slow. use floats.",
        "Look at the the line.",
        "~0% Debug build",
        "It runs at nan op/B.",
        "The baseline is None.",
        "The SMs are active for % of the time.",
        "DRAM moves 3 MB at , which is little.",
        "It has 1 samples.",
        "This cannot be read: it is damaged.. Try again.",
        "It waits for a atomic.",
    ],
)
def test_the_checker_finds_a_broken_sentence(text):
    assert wording_faults(text)


@pytest.mark.parametrize(
    "text",
    [
        "occupancy 12 of 12% (shared memory)",
        "It has 1,001 samples, or 0.1 samples a cycle, in stalls.cu:13.",
        "Capture with `ncu --set full`. `ncu` then records it.",
        "None of this is your code. A unit waits for an mbarrier, or for clock().",
    ],
)
def test_the_checker_passes_a_sound_sentence(text):
    assert not wording_faults(text)


@pytest.mark.parametrize("name", ["pipelines", "optix_marble_before", "range_replay", "no_sass"])
def test_the_samples_are_well_worded(name, reports):
    results = reports.results(name)
    texts = sentences.on_screen(results[-1], results[0])
    assert len(texts) > 10
    assert_well_worded(texts)


@pytest.mark.parametrize("label", list(timeline.LABELS)[1:])
def test_the_timeline_can_name_any_series_as_the_busiest(label):
    rows = [("m", time, 1.0, 64.0, label, 1000) for time in range(0, 1000, 100)]
    sentence = TimelineChart(pl.DataFrame(rows, timeline.SCHEMA, orient="row")).sentence()
    assert "64% on average" in sentence
    assert "Busiest" not in sentence
    assert_well_worded([sentence])


@pytest.mark.parametrize(("achieved", "is_noted"), [(105.0, True), (100.2, False)])
def test_an_occupancy_above_what_the_launch_allows_has_a_note(achieved, is_noted, reports):
    page = loading.hardware_page(names.OCCUPANCY, reports.results("stalls")[0], None)
    sentence = OccupancyChart(page.chart.table.with_columns(achieved_pct=achieved)).sentence()
    assert ("error of measurement" in sentence) == is_noted


@pytest.mark.parametrize(
    ("rate", "bound"), [(104.2, "above 100%"), (-3.0, "below 0%"), (100.0, "")]
)
async def test_a_hit_rate_out_of_range_has_a_note(rate, bound, tmp_path):
    metrics = {"lts__t_sector_hit_rate.pct": rate, "dram__bytes_read.sum": 1e6}
    async with explore(Builder().kernel("k", metrics).save(tmp_path / "r")) as ui:
        await ui.press("4", "]")
        await ui.until(f"hit {rate:.0f}%")
        assert (f"A hit rate {bound} is an error of measurement" in ui.words) == bool(bound)
        assert ("different replays" in ui.words) == bool(bound)
        await ui.press("2", "z")
        await ui.until("All metrics")
        await ui.press("/", *"hit_rate", "enter")
        assert (f"hit_rate.pct ({bound}: an error of measurement)" in ui.words) == bool(bound)
        assert ("different replays" in ui.words) == bool(bound)


async def test_elided_template_arguments_stay_readable_in_ascii(tmp_path, ncutui):
    name = f"kernel<{', '.join(f'Argument{n}' for n in range(12))}>"
    path = Builder().kernel(name, stalls={"wait": {16: 5}}, starts=[16]).save(tmp_path / "r")
    for command in (["summary", path], ["export", path, "--by", "kernel", "--format", "table"]):
        assert "kernel<…>" in ncutui(*command).out
        plain = ncutui(*command, "--ascii").out
        assert "kernel<*>" in plain
        assert plain.isascii()
        assert "?" not in plain
