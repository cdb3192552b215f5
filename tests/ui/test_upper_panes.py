import math
import re
from pathlib import Path

import pytest

from tests.analysis.findings.test_damage import captured
from tests.support.builder import Builder
from tests.support.explorer import explore, visit_every_view


def listed(ui):
    rows = (re.match(r"│[▶ ][● ] *(\d+x?) ", line[:80]) for line in ui.lines[:15])
    return [row[1] for row in rows if row]


async def test_sorting_filtering_and_exporting_kernels():
    async with explore("stalls") as ui:
        await ui.press("1", "m", *"duration", "enter")
        assert listed(ui) == list("450213")
        await ui.press("/", *"synchron", "enter")
        assert listed(ui) == ["4", "3"]
        await ui.press("v", "j")
        assert "2 launches, 576 us" in ui.text
        assert [row["kernel"] for row in await ui.export()] == ["histogram", "uneven_barrier"]
        await ui.press("escape", "escape")
        assert len(listed(ui)) == 6


async def test_a_metric_column_sorts_nan_and_missing_last(tmp_path):
    builder = Builder()
    for values in ({"score": math.nan}, {"score": 1.5}, {}, {"score": 7.0}):
        builder.kernel("k", values)
    async with explore(builder.save(tmp_path / "r")) as ui:
        await ui.press("1", "+")
        await ui.until("Add a metric")
        await ui.press(*"score", "enter")
        await ui.until("NaN")
        assert listed(ui) == list("0123")
        await ui.press("m", *"score", "enter")
        assert listed(ui) == list("3102")
        await ui.press("m", *"score", "enter")
        assert listed(ui) == list("1302")


async def test_groups_merge_their_launches():
    async with explore("launches") as ui:
        assert "relax 9x slower" in ui.text
        await ui.press("1", "x")
        await ui.until("5 launches merged")
        await ui.loaded()
        assert listed(ui) == ["5x", "5x"]
        assert "█▂▂▂▂" in ui.text
        await ui.press("enter")
        assert listed(ui) == ["5x", *"02468", "5x"]
        await ui.press("3", "f")
        (merged,) = await ui.export()
        await ui.press("1", "space")
        assert int(merged["samples"]) == sum(int(row["samples"]) for row in await ui.export())


@pytest.mark.parametrize(("key", "merged", "is_named"), [("x", 5, False), ("A", 10, True)])
async def test_merged_rows_name_their_kernels_only_if_there_are_several(key, merged, is_named):
    async with explore("launches") as ui:
        await ui.press("1", key)
        await ui.until(f"{merged} launches merged")
        await ui.press("3", "f")
        await ui.loaded()
        assert ("Kernels" in ui.text.partition("3 Source")[2]) is is_named


async def test_groups_by_nvtx_range():
    async with explore("stalls") as ui:
        await ui.press("1", "x", "x")
        assert listed(ui) == ["2x", "3x", "1x"]
        await ui.press("g", "j", "f")
        await ui.loaded()
        assert {row["function"] for row in await ui.export()} == {
            "gather",
            "transpose",
            "local_array",
        }


async def test_the_full_name_is_a_key_away_and_dialogs_do_not_pile_up():
    async with explore("stalls", selector="call_tree") as ui:
        await ui.press("1", "d")
        await ui.until("Name: void shading::call_tree<float, (int)4>(const float *, T1 *)")
        ui.app.screen_stack[1].query_one("#kernels").do_go_to()
        assert len(ui.app.screen_stack) == 3


async def test_details():
    async with explore("stalls", selector="transpose") as ui:
        await ui.press("2", "z")
        await ui.until("GPU Speed Of Light Throughput")
        assert "90.4% Uncoalesced Shared Accesses" in ui.cursor
        assert "84.9 us Duration" in ui.words
        assert "@" not in ui.text
        await ui.press("j", "enter")
        assert "Source Counters" in ui.cursor
        await ui.press("escape", "/", *"per_opcode_category", "enter", "enter")
        await ui.until("Instance")
        assert sum(float(row["value"]) for row in await ui.export()) == 6_422_528
        await ui.press("escape", "/", *"session", "enter")
        facts = {row["label"]: row["value"] for row in await ui.export()}
        assert (facts["GPU"], facts["Sampling interval"], facts["Dropped samples"]) == (
            "NVIDIA H200",
            "2048",
            "0",
        )
        assert "--set full" in facts["Command line"]
        await ui.press("escape", "escape")
        assert "3 Source" in ui.text


async def test_a_baseline_report_reaches_every_pane():
    async with explore("stalls_tuned", baseline="stalls", selector="gather") as ui:
        assert "21,534 4,799 -77.7%" in ui.cursor
        for words in (
            "246 us 76.5 us -68.9%",
            "was line 13",
            "Lines: stalls.cu:15",
        ):
            assert words in ui.words
        await ui.judged()
        await ui.press("2", "/", *"long_scoreboard", "enter")
        assert "long_scoreboard 29,753 → 8,592" in ui.words
        assert await visit_every_view(ui) == 13
        await ui.press("3", "f")
        (row,) = await ui.export()
        assert (row["before_samples"], row["after_samples"]) == ("30847", "9589")


async def test_marking_a_result_as_the_baseline():
    async with explore("launches") as ui:
        await ui.press("B", "j", "j")
        await ui.until("-89.3%")
        await ui.loaded()
        assert "33,913" in ui.cursor
        await ui.press("g", "B")
        await ui.loaded()
        assert "Before" not in ui.text


async def test_every_figure_that_differs_from_the_baseline_shows_both_values():
    async with explore("cases_before", selector="stage", size=(200, 50)) as ui:
        await ui.assessed()
        (alone,) = re.findall(r"occupancy (\d+ of \d+% \(shared memory\))", ui.words)
        await ui.press("1", "B", "j")
        await ui.until("(before: occupancy)")
        await ui.loaded()
        assert re.search(rf"occupancy {re.escape(alone)} → \d+ of 100%", ui.words)
        assert re.search(r"SM \d+→\d+%", ui.words)
    async with explore("pipelines", selector="0") as ui:
        await ui.press("1", "B", "j")
        await ui.until(lambda: "your code 97.3→100.0% library 2.7→0.0%" in ui.words)


async def test_a_baseline_with_nothing_in_common():
    async with explore("stalls", baseline="launches") as ui:
        assert "No kernel in common" in ui.text
        assert "histogram" in ui.text


async def test_several_reports_and_a_bad_one(tmp_path):
    bad = Builder().save(Path("bad.ncu-rep"))
    async with explore("graph", bad, "odd_text") as ui:
        assert "bad.ncu-rep: it holds no results" in ui.text
        await ui.press("1")
        assert [row["report"] for row in await ui.export()] == [
            "graph.ncu-repz",
            "odd_text.ncu-repz",
        ]


async def test_with_no_argument_the_reports_are_offered():
    async with explore("graph", "odd_text", ask_which=True, wait=False) as ui:
        await ui.until("All 2 reports")
        await ui.press("down", "enter")
        await ui.until("odd text.cu:10")


async def test_leaving_the_details_forgets_the_way_back_into_them():
    async with explore("stalls", selector="transpose") as ui:
        await ui.press("2", "z")
        await ui.until("GPU Speed Of Light Throughput")
        await ui.press("j", "enter", "z")
        await ui.until("3 Source")
        await ui.laid_out()
        await ui.press("escape", "G")
        assert (await ui.export())[0]["reason"] == "mio_throttle"


async def test_a_zoom_widens_the_columns_even_if_textual_misses_the_change_of_size():
    async with explore("launches", size=(80, 24)) as ui:
        await ui.press("1")
        screen = ui.app.screen
        screen.panes.zoom(True)
        # This happens when something is repainted between a change of style and the next layout.
        for widget in screen.walk_children(with_self=True):
            widget._clear_arrangement_cache()
        screen._compositor._full_map_invalidated = True
        assert screen._compositor.full_map
        await ui.laid_out()
        assert "Grid" in ui.lines[2]


async def test_a_damaged_launch_shows_no_time(tmp_path):
    async with explore(captured(tmp_path, "norms", "pairs")) as ui:
        await ui.assessed()
        assert "damaged capture" in ui.words and "5.00 ms" not in ui.words
