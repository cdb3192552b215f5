from pathlib import Path

import pytest

from ncutui.api import open_report
from tests.support.builder import Builder
from tests.support.reports import sample


def version(name, *launches):
    builder = Builder()
    for kernel, duration in launches:
        builder.kernel(kernel, duration=float(duration))
    return builder.save(Path(name))


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    version("runs/app-09.ncu-rep", ("blur", 1000), ("copy", 500), ("blur", 2000))
    version("runs/app.survey-09.ncu-rep", ("blur", 1))
    version("runs/app-10.ncu-rep", ("blur", 500), ("blur", 2100), ("fused", 100))
    version("runs/app-100.ncu-rep", ("fused", 90), ("copy", 600), ("blur", 250))
    return [f"app-{number}.ncu-rep" for number in ("09", "10", "100")]


def test_a_row_for_each_launch_and_report(runs, ncutui):
    rows = ncutui("diff", "runs").rows
    assert [row.pop("report") for row in rows] == runs * 4
    assert [",".join(row.values()) for row in rows] == [
        *("0,blur,1,1000,0.0,", "0,blur,1,500,-50.0,", "2,blur,1,250,-75.0,"),
        *("1,copy,1,500,0.0,", ",copy,1,,,removed", "1,copy,1,600,20.0,"),
        *("2,blur,2,2000,0.0,", "1,blur,2,2100,5.0,", ",blur,2,,,removed"),
        *(",fused,1,,,", "2,fused,1,100,,added", "0,fused,1,90,,added"),
    ]


def test_people_get_a_column_for_each_report(runs, ncutui):
    heading, *rows = ncutui("diff", "runs", "--format", "table", "--top", "3").out.splitlines()
    assert heading.split() == ["kernel", "launch", *runs]
    assert [" ".join(row.split()) for row in rows] == [
        "blur 1 1.00 us 500 ns (-50.0%) 250 ns (-75.0%)",
        "copy 1 500 ns - 600 ns (+20.0%)",
        "blur 2 2.00 us 2.10 us (+5.0%) -",
    ]
    markdown = ncutui("diff", "runs", "--format", "markdown", "-k", "copy").out
    assert markdown.splitlines()[-1] == "| copy | 500 ns | - | 600 ns (+20.0%) |"


def test_a_named_pair_holds_where_its_new_name_is(runs, ncutui):
    version("runs/app-100.ncu-rep", ("copy", 600), ("blur", 250))
    rows = ncutui("diff", "runs", "--pair", "copy=fused", "-k", "fused").rows
    assert [(row["kernel"], row["duration_ns"]) for row in rows] == [
        ("copy", time) for time in ("500", "100", "600")
    ]


@pytest.mark.parametrize(("kernel", "code"), [("copy", 3), ("1", 3), ("blur", 0)])
def test_fail_above_judges_the_last_against_the_first(kernel, code, runs, ncutui):
    assert ncutui("diff", "runs", "--fail-above", "1", "-k", kernel).code == code


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["runs", "--by", "line"], "three or more reports are compared by kernel"),
        (["runs", "--metric", "gpu*"], "metrics are compared between two reports"),
        (["runs", "--pair", "copy=nothing"], "no later report has 'nothing'"),
        (["runs", "-k", "nothing"], "no result matches 'nothing'"),
        (["runs/app-09.ncu-rep"], "needs two reports or more"),
    ],
)
def test_bad_usage(arguments, words, runs, ncutui):
    code, _, err = ncutui("diff", *arguments)
    assert code == 2
    assert words in err


def test_a_bad_file_in_a_folder_is_a_warning(runs, ncutui):
    Path("runs/app-11.ncu-rep").write_text("not a report")
    outcome = ncutui("diff", "runs")
    assert {row["report"] for row in outcome.rows} == set(runs)
    assert "app-11.ncu-rep" in outcome.err


def test_a_folder_of_two_is_two_reports(runs, ncutui):
    Path("runs", runs.pop()).unlink()
    assert ncutui("diff", "runs") == ncutui("diff", *(f"runs/{name}" for name in runs))


def test_the_api_agrees_with_two_reports(runs):
    with open_report(sample("stalls")) as first, open_report(sample("stalls_tuned")) as tuned:
        rows = first.versions(tuned, first, kernel="gather")
        assert rows["change_pct"].to_list() == [0, tuned.diff(first, "kernel")["change_pct"][0], 0]
        assert rows["report"][-1] == "stalls.ncu-repz (2)"
    with open_report("runs") as folder:
        assert folder.versions(kernel="blur", top=1)["duration_ns"].to_list() == [1000, 500, 250]


def test_a_narrow_terminal_keeps_the_first_and_the_latest_and_says_so(runs, ncutui, monkeypatch):
    monkeypatch.setattr("ncutui.cli.console.terminal_width", lambda: 55)
    heading, *_, note = ncutui("diff", "runs", "--format", "table").out.splitlines()
    assert heading.split() == ["kernel", "launch", runs[0], runs[2]]
    assert note.startswith("No room for 1 more column;")
