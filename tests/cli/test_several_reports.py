"""Folders, and several reports in one command."""

import json
import shutil
from pathlib import Path

import pytest

from ncutui.api import NcutuiError, open_report
from ncutui.model.errors import ReportError
from ncutui.reader.open_reports import report_paths
from tests.support.reports import sample


@pytest.fixture
def runs():
    Path("runs").mkdir()
    shutil.copy(sample("stalls"), "runs/v2.ncu-repz")
    shutil.copy(sample("stalls_tuned"), "runs/v10.ncu-repz")
    return ["v2.ncu-repz", "v10.ncu-repz"]


def test_a_folder_is_its_reports_in_natural_order_without_surveys():
    Path("runs").mkdir()
    names = ["app-02.ncu-rep", "app-10.ncu-repz", "app-100.ncu-rep", "survey.ncu-rep"]
    for name in [*names, "app.survey-02.ncu-rep", "notes.txt"]:
        Path("runs", name).touch()
    found = report_paths([Path("z.ncu-rep"), Path("runs"), Path("runs/app.survey-02.ncu-rep")])
    assert [path.name for path in found] == ["z.ncu-rep", *names, "app.survey-02.ncu-rep"]


def test_a_folder_without_reports_is_an_error():
    with pytest.raises(ReportError, match="there is no report in this folder"):
        report_paths([Path()])


@pytest.mark.parametrize("view", ["kernel", "origin", "metric"])
def test_a_folders_rows_are_those_of_each_report_with_its_name_last(view, runs, ncutui):
    flags = ["--by", view, "-k", "gather|collatz"]
    rows = ncutui("export", "runs", *flags).rows
    alone = [
        {**row, "report": name}
        for name in runs
        for row in ncutui("export", f"runs/{name}", *flags).rows
    ]
    assert rows == alone
    assert list(rows[0]) == list(alone[0])


def test_groups_stay_within_a_report_unless_they_are_merged(runs, ncutui):
    rows = ncutui("export", "runs", "--group", "family").rows
    assert [(row["report"], float(row["duration_pct"])) for row in rows] == [(n, 100) for n in runs]
    flags = ["--by", "origin", "--group", "name", "-k", "gather", "--top", 1]
    apart = ncutui("export", "runs", *flags).rows
    (merged,) = ncutui("export", "runs", *flags, "--merge").rows
    assert (merged["report"], merged["launches"]) == ("", "2")
    assert int(merged["inst_executed"]) == sum(int(row["inst_executed"]) for row in apart)


def test_a_bad_file_is_a_warning_in_a_folder_and_an_error_when_named(runs, ncutui):
    Path("runs/v1.ncu-rep").write_text("not a report")
    outcome = ncutui("export", "runs", "--by", "kernel")
    assert {row["report"] for row in outcome.rows} == set(runs)
    assert "v1.ncu-rep" in outcome.err
    assert ncutui("export", "runs", "runs/v1.ncu-rep").code == 1


def test_no_report_of_a_folder_is_overwritten(runs, ncutui):
    assert ncutui("export", "runs", "--by", "kernel", "-o", f"runs/{runs[1]}").code
    assert Path("runs", runs[1]).read_bytes() == sample("stalls_tuned").read_bytes()


@pytest.mark.parametrize("command", ["summary", "check"])
def test_each_report_is_told_of_in_turn(command, runs, ncutui):
    alone = [ncutui(command, f"runs/{name}", "-k", "gather").out for name in runs]
    assert ncutui(command, "runs", "-k", "gather").out == "\n".join(alone)


def test_the_json_of_several_reports(runs, ncutui):
    data = json.loads(ncutui("summary", "runs", "-k", "gather", "--format", "json").out)
    assert data["schema_version"] == 1
    assert [(each["report"], each["slowest_rank"]) for each in data["reports"]] == [
        (name, None) for name in runs
    ]
    assert [(each["report"], each["total_ns"]) for each in data["kernels"]] == [
        (each["report"], each["total_ns"]) for each in data["reports"]
    ]


def test_the_api_opens_a_folder(runs):
    with open_report("runs") as folder:
        assert folder.view("kernel", "gather")["report"].to_list() == runs
        with pytest.raises(NcutuiError, match="this folder holds 2"):
            folder.diff(folder)


def test_a_baseline_is_one_report(runs, ncutui):
    code, _, err = ncutui(sample("stalls"), "--baseline", "runs")
    assert code == 2
    assert "runs holds 2 reports, from v2.ncu-repz to v10.ncu-repz" in err
