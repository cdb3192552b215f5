"""Where an export goes, and that nothing is lost on the way."""

import json
import subprocess
from pathlib import Path

import polars as pl
import pytest

from ncutui.export.formats import stream
from ncutui.model.errors import ReportError
from ncutui.reader.report_file import ReportFile
from tests.support.builder import Builder
from tests.support.commands import INSTALLED
from tests.support.reports import sample

STALLS = sample("stalls")


def shell(script):
    arguments = ["sh", "-c", script, INSTALLED, sample("graph")]
    return subprocess.run(arguments, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("target", "redirection"),
    [("/dev/stdout", ">> log"), ("/dev/fd/3", ">> log 3>&1"), ("/dev/stdout", "> log")],
)
def test_an_open_descriptor_is_written_where_it_stands(target, redirection):
    Path("log").write_text("old\n")
    shell(f'(echo a; "$0" export "$1" --by origin -o {target}; echo b) {redirection}')
    lines = [line.split(",")[0] for line in Path("log").read_text().splitlines()]
    assert lines == ["old"] * redirection.startswith(">>") + ["a", "id", "0", "b"]


@pytest.mark.parametrize("name", ["new/", "new/.", ".", "new/.."])
def test_a_folders_name_is_no_file(name, ncutui):
    code, _, err = ncutui("export", STALLS, "-o", name)
    assert (code, list(Path().iterdir())) == (1, [])
    assert "names a folder" in err


@pytest.mark.parametrize("name", ["x.xlsx", "x.html", "x.tsv"])
def test_an_unknown_extension_gets_csv_and_a_warning(name, ncutui):
    assert f"{name} is written as CSV" in ncutui("export", STALLS, "-k", "0", "-o", name).err
    assert Path(name).read_text().startswith("id,kernel,")
    assert "warning" not in ncutui("export", STALLS, "-k", "0", "-o", name, "--format", "csv").err


@pytest.mark.parametrize("command", ['export "$1"', 'check "$1"', '"$1"', "completion bash"])
def test_a_closed_stdout_ends_quietly(command):
    done = shell(f'"$0" {command} >&-')
    assert done.returncode == 0
    assert "Traceback" not in done.stderr


def test_with_stderr_closed_warnings_stay_out_of_the_data():
    done = shell('"$0" export "$1" --fold-library -o /dev/stdout 2>&-')
    assert [line[:2] for line in done.stdout.splitlines() if line[:2] != "0,"] == ["id"]


def test_a_regression_counts_even_if_nobody_reads_the_table():
    command = [INSTALLED, "diff", sample("stalls_tuned"), STALLS, "--fail-above", "5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
        assert process.wait() == 3


@pytest.fixture
def third_result_fails(monkeypatch):
    profile = ReportFile.profile

    def failing(report, result):
        if result.id == 2:
            raise ReportError("it is damaged")
        return profile(report, result)

    monkeypatch.setattr(ReportFile, "profile", failing)


def test_rows_stream_result_by_result(third_result_fails, ncutui):
    code, out, err = ncutui("export", STALLS, "--by", "function")
    assert [line[:2] for line in out.splitlines()] == ["id", "0,", "1,"]
    assert (code, err) == (1, "ncutui: it is damaged\n")


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.parquet", "out.md"])
def test_a_failure_midway_leaves_the_old_file_whole(name, third_result_fails, ncutui):
    Path(name).write_text("old")
    assert ncutui("export", STALLS, "-o", name).code == 1
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "old")]


@pytest.mark.parametrize("heights", [[0], [0, 2], [1, 0, 2], [2, 0]])
def test_empty_parts_leave_valid_json_and_one_header(heights):
    parts = [pl.DataFrame({"n": range(height)}, {"n": pl.Int64}) for height in heights]
    whole = pl.concat(parts)
    assert json.loads(b"".join(stream(parts, "json"))) == whole.to_dicts()
    assert b"".join(stream(parts, "csv")).decode() == whole.write_csv()


def test_formats_for_reading_have_short_names(tmp_path, ncutui):
    name = f"ns::solve<{', '.join(['Policy<int>'] * 500)}>"
    path = Builder().kernel(name, stalls={"wait": {16: 1}}, starts=[16]).save(tmp_path / "r")
    for view in ("kernel", "function"):
        assert ncutui("export", path, "--by", view).rows[0]["kernel"] == name
        for format_name in ("markdown", "table"):
            out = ncutui("export", path, "--by", view, "--format", format_name).out
            assert "solve" in out
            assert len(out) < 600


def test_chosen_metrics_become_columns(ncutui):
    arguments = ("--metric", "launch__grid_size", "--metric", "device__attribute_display_n*")
    row = ncutui("export", STALLS, "--by", "kernel", *arguments).rows[1]
    assert list(row.items())[-2:] == [
        ("launch__grid_size", "16384.0"),
        ("device__attribute_display_name", "NVIDIA H200"),
    ]


def test_chosen_metrics_filter_the_metric_view_and_its_diff(ncutui):
    arguments = ("--by", "metric", "-k", "0", "--metric", "gpu__time_dur*.sum")
    (row,) = ncutui("export", STALLS, *arguments).rows
    assert (row["metric"], row["value"], row["unit"]) == ("gpu__time_duration.sum", "246048", "ns")
    (row,) = ncutui("diff", STALLS, sample("stalls_tuned"), *arguments).rows
    assert (row["before_value"], row["after_value"]) == ("246048", "76512")
    (row,) = ncutui("diff", STALLS, sample("stalls_tuned"), *arguments, "--by", "kernel").rows
    assert [row[f"{side}_gpu__time_duration.sum"] for side in ("before", "after")] == [
        "246048.0",
        "76512.0",
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--by", "kernel", "--metric", "gpu__time_duraton.sum"], "are gpu__time_duration.sum"),
        (["--by", "metric", "--metric", "registers_per_thread"], "launch__registers_per_thread"),
        (["--by", "line", "--metric", "x"], "only for the views"),
        (["--by", "metric", "--merge"], "only samples can be merged"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(arguments, words, ncutui):
    code, out, err = ncutui("export", STALLS, *arguments)
    assert (code, out) == (2, "")
    assert words in err
