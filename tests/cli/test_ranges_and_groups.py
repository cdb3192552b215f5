"""`--nvtx` and `--group`, on the command line, in the API and in the explorer."""

import json
from collections import Counter

import pytest

from ncutui.api import NcutuiError, open_report
from tests.support.builder import Builder, nvtx
from tests.support.explorer import explore
from tests.support.reports import sample

GEMM = "ampere_sgemm_128x64_nn"


@pytest.fixture
def step(tmp_path):
    builder = Builder()
    for name, duration, ranges in [
        ("scale", 1000.0, ["step", "Forward"]),
        (GEMM, 4000.0, ["step", "Forward"]),
        ("scale", 3000.0, ["step", "backward"]),
        ("forward_fill", 2000.0, []),
    ]:
        metrics = {"dram__bytes.sum": duration / 10, "launch__registers_per_thread": duration / 100}
        builder.kernel(name, metrics, duration=duration, fields=nvtx(*ranges))
    return builder.save(tmp_path / "step.ncu-rep")


@pytest.mark.parametrize(
    ("text", "ids"), [("forward", [0, 1]), ("step / b", [2]), ("ward", [0, 1, 2])]
)
def test_a_range_keeps_its_launches_as_they_are(text, ids, step, ncutui):
    rows = ncutui("export", step, "--by", "kernel").rows
    assert ncutui("export", step, "--by", "kernel", "--nvtx", text).rows == [rows[at] for at in ids]
    assert json.loads(ncutui("summary", step, "--nvtx", text, "--format", "json").out)[
        "launches"
    ] == len(ids)
    assert f": {len(ids)} result" in ncutui("check", step, "--nvtx", text).out
    compared = ncutui("diff", step, step, "--by", "kernel", "--nvtx", text).rows
    assert [int(row["id"]) for row in compared] == ids
    with open_report(step) as report:
        assert report.view("kernel", nvtx=text)["id"].to_list() == ids
        assert report.diff(report, "kernel", nvtx=text)["id"].to_list() == ids


@pytest.mark.parametrize(
    "command", [[], ["summary"], ["export"], ["check"], ["diff", "step.ncu-rep"]]
)
def test_a_range_that_matches_nothing_names_those_that_exist(command, step, ncutui):
    code, out, err = ncutui(*command, step, "--nvtx", "optimiser")
    assert (code, out) == (2, "")
    assert "matches 'optimiser'; the ranges are 'step', 'Forward', 'backward'" in err


@pytest.mark.parametrize(
    ("text", "ids"), [("Layer1", ["0", "2"]), ("layer", ["0", "1", "2"]), ("a / layer1", ["2"])]
)
def test_the_whole_name_of_a_range_wins_over_a_part_of_one(text, ids, ncutui, tmp_path):
    builder = Builder()
    for ranges in (["layer1"], ["a", "layer10"], ["a", "layer1", "b"]):
        builder.kernel("scale", fields=nvtx(*ranges))
    rows = ncutui("export", builder.save(tmp_path / "r"), "--by=kernel", "--nvtx", text).rows
    assert [row["id"] for row in rows] == ids


def test_other_mistakes_with_ranges(step, ncutui):
    assert "there are none" in ncutui("check", sample("launches"), "--nvtx", "a").err
    err = ncutui("export", step, "--nvtx", "backward", "-k", "gemm").err
    assert "no result in the NVTX range 'backward' matches 'gemm'" in err


async def test_the_explorer_opens_filtered_and_escape_clears_it(step):
    async with explore(step, nvtx="forward") as ui:
        assert "NVTX forward" in ui.words and "▶ 0 scale" in ui.words
        await ui.press("1")
        assert [row["id"] for row in await ui.export()] == ["0", "1"]
        await ui.press("escape")
        assert len(await ui.export()) == 4


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("name", [("scale", 2, 40), (GEMM, 1, 40), ("forward_fill", 1, 20)]),
        ("family", [("user", 3, 60), ("matmul", 1, 40)]),
        (
            "nvtx",
            [("step / Forward", 2, 50), ("step / backward", 1, 30), ("(no NVTX range)", 1, 20)],
        ),
        ("call-site", [("(no call stack)", 4, 100)]),
    ],
)
def test_groups_come_longest_first_and_hold_every_launch(group, expected, step, ncutui):
    rows = ncutui("export", step, "--group", group).rows
    found = [(row["group"], int(row["launches"]), float(row["duration_pct"])) for row in rows]
    assert found == expected
    single = ncutui("export", step, "--by", "kernel").rows[0]
    assert list(rows[0])[: len(single)] == list(single)
    with open_report(step) as report:
        table = report.view("kernel", group=group)
        assert table.select("group", "launches", "duration_pct").rows() == expected


def test_a_groups_metrics_and_what_its_launches_share(step, ncutui):
    metrics = ["--metric", "dram__bytes.sum", "--metric", "launch__registers*"]
    (row,) = ncutui("export", step, "--group", "name", "--top", 1, "-k", "scale", *metrics).rows
    assert (row["id"], row["kernel"], row["nvtx"], row["grid"]) == ("", "scale", "", "1")
    assert (row["dram__bytes.sum"], row["launch__registers_per_thread"]) == ("400.0", "20.0")


def test_a_groups_rate_is_its_bytes_over_its_time():
    with open_report(sample("stalls")) as report:
        launches = report.view("kernel", metrics=["dram__bytes_read.sum", "dram__bytes_write.sum"])
        (group,) = report.view("kernel", group="family").iter_rows(named=True)
    moved = launches["dram__bytes_read.sum"].sum() + launches["dram__bytes_write.sum"].sum()
    seconds = launches["duration_ns"].sum() / 1e9
    assert group["dram_bytes_per_second"] == pytest.approx(moved / seconds, rel=1e-3)
    assert (group["ops_per_second"], group["limiter"]) == (None, None)


def test_a_view_of_samples_merges_each_group(ncutui):
    launches, groups = Counter(), Counter()
    for row in ncutui("export", sample("launches")).rows:
        launches[row["kernel"], row["line"]] += int(row["samples"])
    for row in ncutui("export", sample("launches"), "--by", "line", "--group", "name").rows:
        assert row["launches"] == "5"
        groups[row["group"], row["line"]] += int(row["samples"])
    assert groups == launches


def test_what_cannot_be_grouped(step, ncutui):
    code, _, err = ncutui("export", step, "--by", "finding", "--group", "name")
    assert code == 2 and "'finding' cannot be grouped" in err
    with open_report(step) as report, pytest.raises(NcutuiError, match="choose from name, family"):
        report.view("kernel", group="colour")


async def test_the_explorer_groups_by_family(step):
    async with explore(step) as ui:
        await ui.press("1", "x", "x", "x")
        assert "by family" in ui.words
        assert "3x ▸ user 6.00 us 60.0%" in ui.words
