"""Folders, and several reports in one command."""

from pathlib import Path

import pytest

from ncutui.model.errors import ReportError
from ncutui.reader.open_reports import report_paths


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
