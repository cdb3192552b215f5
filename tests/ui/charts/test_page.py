"""The page of charts in the explorer."""

import random
import subprocess
import sys

import pytest
from rich.segment import Segment

from ncutui.analysis.findings.registry import RULES
from ncutui.ui.charts import names
from ncutui.ui.workarounds import AsciiOnly
from tests.support.explorer import explore
from tests.support.reports import sample
from tests.ui.charts.test_drawing import SNAPSHOTS


async def turn_to(ui, chart):
    await ui.press("4")
    shown = next(at for at, title in enumerate(names.TITLES.values()) if f"[{title}]" in ui.text)
    await ui.press(*"]" * ((list(names.TITLES).index(chart) - shown) % len(names.TITLES)))
    await ui.until(f"[{names.TITLES[chart]}]")
    await ui.loaded()


async def test_each_chart_exports_the_table_of_the_command(ncutui):
    export = ("export", sample("cases_before"), "-k", 12, "--by")
    expected = {chart: ncutui(*export, chart).rows for chart in names.TITLES}
    async with explore("cases_before", size=(80, 24), selector="orbits") as ui:
        for chart in names.TITLES:
            await turn_to(ui, chart)
            assert "╰─ 12 orbits" in ui.text
            assert await ui.export() == expected[chart]


async def test_a_small_screen_is_all_chart_until_escape():
    async with explore("cases_before", size=(80, 24), selector="orbits") as ui:
        await turn_to(ui, names.TIMELINE)
        assert "Nearly all SMs fall idle" in ui.text
        assert "1 Kernels" not in ui.text
        await ui.press("g")
        assert "▲ 2.26 us" in ui.text
        await ui.press("escape")
        assert "1 Kernels" in ui.text
        assert "3 Source" in ui.text
        await ui.press("4")
        assert "[Timeline]" in ui.text


async def test_the_chart_follows_the_launch_and_has_its_baseline():
    async with explore("cases_after", baseline="cases_before", selector="stage") as ui:
        await turn_to(ui, names.OCCUPANCY)
        assert "25% in the baseline" in ui.text
        assert "1 Kernels" in ui.text
        await ui.press("n")
        await ui.until(lambda: "4 Charts   9 stage" not in ui.text)
        await ui.press("N")
        await ui.until("25% in the baseline")


async def test_a_launch_is_chosen_from_the_roofline_of_all(ncutui):
    expected = ncutui("export", sample("stalls"), "--by", "roofline").rows
    async with explore("stalls") as ui:
        await turn_to(ui, names.ROOFLINE)
        await ui.press("A")
        await ui.until("under the memory's slope")
        assert await ui.export() == expected
        await ui.press("g")
        chosen = " ".join(ui.cursor.split(",")[0].split()[-2:])
        await ui.press("enter")
        await ui.until(f"4 Charts   {chosen}")
        await ui.until("runs at")


async def test_enter_in_the_flame_graph_goes_to_the_source():
    async with explore("optix_pathtracer") as ui:
        await turn_to(ui, names.FLAME)
        assert "NVIDIA internal ///" in ui.text
        await ui.press("u")
        await ui.until(lambda: "///" not in ui.text)
        await ui.press("j")
        assert "▶sample_albedo" in ui.text
        await ui.press("enter")
        await ui.until("3 Source   pathtracer.cu")
        assert " 27 " in ui.cursor


async def test_a_chart_without_its_metrics_names_the_option():
    async with explore("stalls_basic_set", size=(200, 45)) as ui:
        for chart, option in {
            names.MEMORY: "MemoryWorkloadAnalysis",
            names.ROOFLINE: "SpeedOfLight_RooflineChart",
            names.TIMELINE: "PmSampling",
            names.FLAME: "SourceCounters",
        }.items():
            await turn_to(ui, chart)
            await ui.press("j", "l", "enter")
            assert f"--section {option}" in ui.text


@pytest.mark.parametrize("snapshot", sorted(SNAPSHOTS.glob("*.txt")), ids=lambda path: path.stem)
def test_every_symbol_has_an_ascii_lookalike(snapshot):
    (plain,) = AsciiOnly().apply([Segment(snapshot.read_text(encoding="utf-8"))], None)
    assert "?" not in plain.text


def test_findings_lead_to_their_charts():
    charts = {rule.kind: rule.chart for rule in RULES}
    assert set(charts.values()) - {None} <= names.TITLES.keys()
    kinds = ("uncoalesced", "double_precision", "tail", "occupancy", "barrier")
    assert list(map(charts.get, kinds)) == ["memory", "unit", "timeline", "occupancy", None]


def test_the_explorer_starts_without_the_plotting_library():
    code = "import sys, ncutui.ui.explorer.screen; sys.exit('plotille' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


async def test_4_on_a_finding_opens_the_chart_that_shows_it():
    async with explore("cases_before", selector="stage") as ui:
        await ui.press("w", "4")
        await ui.until("[Occupancy]")
        assert "Shared memory limits occupancy to 25%" in ui.text


@pytest.mark.parametrize(
    ("reports", "baseline", "size"),
    [(["stalls_tuned"], "stalls", (80, 24)), (["stalls", "graph", "no_sass"], None, (40, 10))],
)
async def test_no_keys_on_the_page_end_in_a_traceback(reports, baseline, size):
    keys = [*"]][AAnNuaFBzgGhjkl", "enter", "escape", "tab", "pagedown"]
    chooser = random.Random(4)
    async with explore(*reports, baseline=baseline, size=size, wait=False) as ui:
        await ui.until("1 Kernels")
        for _ in range(40):
            await ui.press("4", *chooser.choices(keys, k=3))
            assert ui.text
        assert ui.app.is_running
