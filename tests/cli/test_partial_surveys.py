"""Surveys that hold only a part of their run, and captures that `record` kept short."""

import json
import re
from pathlib import Path

import pytest

from ncutui.capture import measurements
from ncutui.capture.installation import Ncu
from tests.support.builder import Builder
from tests.support.explorer import explore
from tests.support.traces import Launch, Program, saved_trace
from tests.support.training import eager_report, save_sources, save_survey

STOPPED, THINNED = {"stopped": True}, {"launches_left_out": 9_000_000}
SHARE = re.compile(r"\d% of the (\w+ )?time|time goes|Share|kernels above take")


def cut_short(reports, path, **about):
    """Gives a report a survey of one step, which so does not repeat."""
    save_survey(path, reports.results(path), steps=1, otherData=about)
    return path


def test_a_cut_survey_without_a_step_gives_no_shares(ncutui, reports):
    report = cut_short(reports, eager_report(), **STOPPED)
    for path in (report, "train.survey-01.json.gz"):
        out = ncutui("summary", path).out
        assert "gives no shares" in out and not SHARE.search(out)
        data = json.loads(ncutui("summary", path, "--format", "json").out)
        assert data["families"] == data["workload_findings"] == []
        assert {kernel["surveyed"] for kernel in data["kernels"]} == {None}
    assert SHARE.search(ncutui("summary", cut_short(reports, report)).out)


async def test_the_explorer_has_no_shares_for_it_either(reports):
    save_sources()
    async with explore(cut_short(reports, eager_report(), **STOPPED), selector="1") as ui:
        assert "so it has no shares" in ui.words and "Share" not in ui.lines[3]
        assert "of the time" not in ui.words
        assert {row["duration_pct"] for row in await ui.export()} == {""}


@pytest.mark.parametrize(
    ("about", "words"), [(STOPPED, "stopped before"), (THINNED, "stretches of the run's 9,001,180")]
)
def test_a_part_of_a_run_says_so_and_has_the_shares_of_its_step(about, words, ncutui):
    run = Program(0, layers=2).step * 20
    whole, part = (
        saved_trace(Path("a.json"), run),
        saved_trace(Path("b.json"), run, otherData=about),
    )
    assert words in ncutui("summary", part).out and words not in ncutui("summary", whole).out
    old, new = (json.loads(ncutui("summary", it, "--format", "json").out) for it in (whole, part))
    assert new["survey"] == {**old["survey"], "cut": True, **about}
    assert all(new[key] == old[key] for key in ("steady", "families", "kernels", "total_ns"))


def test_the_time_of_a_step_leaves_out_what_a_thinned_survey_skips(ncutui):
    path = saved_trace(Path("a.json"), Program(0, layers=2).step * 20, otherData=THINNED)
    whole, document = ncutui("summary", path, "--format", "json").out, json.loads(path.read_text())
    for event in document["traceEvents"][1111:]:
        event["ts"] += 60e6
    path.write_text(json.dumps(document))
    thinned = ncutui("summary", path, "--format", "json").out
    assert json.loads(thinned)["steady"] == json.loads(whole)["steady"]


def test_a_step_is_compared_though_no_kernel_keeps_its_name(ncutui):
    eager = saved_trace(Path("a.json"), [Launch(f"op{n}", 99) for n in range(10)] * 12)
    fused = saved_trace(Path("b.json"), [Launch(f"fused{n}", 99) for n in range(5)] * 12)
    assert (
        "as traced: 1.00 ms to 500 us (-50.0%)" in ncutui("summary", fused, "--baseline", eager).out
    )
    data = json.loads(ncutui("summary", fused, "--baseline", eager, "--format", "json").out)
    assert data["step"]["change_pct"] == data["surveys"]["change_pct"] == -50


def test_a_quick_capture_names_the_flag_that_record_takes(ncutui):
    flags = " ".join(
        word
        for each in measurements.options(
            Ncu("ncu", frozenset(["--pm-sampling-interval"])), False, None
        )
        for word in each
    )
    report = Builder().process(1, f"ncu {flags} ./app").kernel("k").save(Path("r.ncu-rep"))
    assert "`--ncu-arg=--set=full`" in ncutui("export", report, "--by", "timeline").err
    outcome = ncutui("record", "--cache-control", "none", "true")
    assert outcome.code == 2 and "`--ncu-arg=--cache-control=VALUE`" in outcome.err
