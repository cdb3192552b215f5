"""The charts as text. `NCUTUI_UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
import warnings
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.api import open_report
from ncutui.ui.charts import names
from ncutui.ui.charts.catalogue import CHARTS
from ncutui.ui.charts.launches import LAUNCH, LaunchesRoofline
from ncutui.ui.widgets.note import wrap
from tests.analysis.hardware.test_tables import TABLES, damaged
from tests.support.reports import sample

SNAPSHOTS = Path(__file__).with_name("snapshots")
# The room that a terminal of 80x24 leaves for a chart.
WIDTH, HEIGHT = 76, 17


@cache
def table(report, view, kernel):
    with warnings.catch_warnings(action="ignore"), open_report(sample(report)) as opened:
        return opened.view(view, kernel)


def chart(view, kernel, report="cases_before", baseline=None):
    before = baseline and table(baseline, view, kernel)
    return CHARTS[view](table(report, view, kernel), before)


def text_of(drawn, width=WIDTH, height=HEIGHT):
    lines = [*wrap([(drawn.sentence(), "")], width), *drawn.draw(width, height)]
    return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in lines)


def matches_snapshot(name, text):
    path = SNAPSHOTS / f"{name}.txt"
    if os.getenv("NCUTUI_UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


CASES = {
    names.UNITS: (3, "cases_before", "cases_after"),
    names.MEMORY: (1, "cases_before", "cases_after"),
    names.ROOFLINE: (3, "cases_before", "cases_after"),
    names.OCCUPANCY: (9, "cases_before", "cases_after"),
    names.TIMELINE: (12, "cases_before", "cases_after"),
    names.FLAME: (5, "stalls", "stalls_tuned"),
}


@pytest.mark.parametrize("view", CHARTS)
def test_snapshot_alone_and_beside_a_baseline(view):
    kernel, before, after = CASES[view]
    name = names.TITLES[view].lower().replace(" ", "_")
    matches_snapshot(name, text_of(chart(view, kernel, before)))
    matches_snapshot(f"{name}_with_baseline", text_of(chart(view, kernel, after, before)))


def test_snapshot_of_all_launches():
    launches = LaunchesRoofline(
        table("cases_before", names.ROOFLINE, None).with_columns(**{LAUNCH: "id"})
    )
    launches.point_to(17)
    matches_snapshot("roofline_of_all_launches", text_of(launches))


@pytest.mark.parametrize(
    ("view", "kernel", "words"),
    [
        (names.OCCUPANCY, 9, "Shared memory limits occupancy to 25%"),
        (names.TIMELINE, 12, "Nearly all SMs fall idle 173 us into 253 us"),
        (names.TIMELINE, 8, "At most 12% of the SMs are active"),
        (names.TIMELINE, 16, "The highest load is on DRAM: 91% on average"),
        (names.ROOFLINE, 16, "at 0.171 op/B: it moves 3.04 TB/s of 3.35 TB/s"),
        (names.ROOFLINE, 17, "FP32 runs at 61.7 Top/s, 92% of the 66.8 Top/s peak"),
        (names.MEMORY, 0, "global load, takes 32.0 sectors per request"),
        (names.UNITS, 6, "No unit is near its peak"),
    ],
)
def test_the_sentence_gives_the_known_values(view, kernel, words):
    assert words in chart(view, kernel).sentence()


def test_one_reads_off_the_occupancy_at_64_registers():
    occupancy = chart(names.OCCUPANCY, 16)
    occupancy.move(4, 0)
    assert "At 64 registers you would get 50%" in text_of(occupancy)


def test_the_timeline_cursor_reads_the_strips():
    timeline = chart(names.TIMELINE, 12)
    assert "SMs active 1%" in " ".join(text_of(timeline).split())
    timeline.move(0, -5)
    assert "SMs active 100%" in " ".join(text_of(timeline).split())


def test_the_flame_graph_zooms_to_a_narrow_bar():
    flame = chart(names.FLAME, 5, "stalls")
    flame.move(0, 1)
    flame.move(99, 0)
    assert "zoomed to" in text_of(flame)
    assert f"▶{flame.current['function'][:3]}" in text_of(flame)


moves = st.lists(st.tuples(st.integers(-9, 9), st.integers(-3, 3)), max_size=3)
sizes = st.tuples(st.integers(1, 220), st.integers(1, 60))


@pytest.mark.parametrize("view", CHARTS)
@settings(max_examples=15)
@given(size=sizes, moves=moves, compared=st.booleans())
def test_any_size_and_any_moves_draw(view, size, moves, compared):
    kernel, before, after = CASES[view]
    drawn = chart(view, kernel, after, (compared and before) or None)
    for move in (*moves, (0, 0)):
        drawn.move(*move)
        lines = drawn.draw(*size)
        assert lines
        assert len(lines) <= size[1] or size[1] < 10


@settings(max_examples=12)
@given(st.randoms(use_true_random=True))
def test_tables_from_damaged_metrics_draw(random):
    now, before = damaged(random), damaged(random)
    for compute, kind in zip(TABLES, CHARTS.values(), strict=False):
        if len(rows := compute(now)):
            text = text_of(kind(rows, compute(before)))
            assert "None" not in text.replace("None of the", "")
            assert "NaN" not in text
