"""When SASS cannot be had, every output says so, and why."""

import resource
import subprocess
import sys

import pytest

from ncutui.api import ReportWarning, open_report
from ncutui.model.errors import ReportError
from ncutui.queries import disassembly
from ncutui.queries.findings import read_evidence
from tests.support.explorer import explore
from tests.support.reports import sample, unpacked
from tests.support.workers import kill_every_worker, sabotage

pytestmark = pytest.mark.own_workers

CASES, OPTIX = sample("cases_before"), sample("optix_pathtracer")
MISSING, KILLED = "SASS is missing", "crashed (Killed)"


def limited(kilobytes, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes << 10, kilobytes << 10))

    command = [sys.executable, "-B", "-m", "ncutui", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)


def test_a_worker_that_is_killed_once_changes_nothing(ncutui, monkeypatch):
    usual, killed = ncutui("summary", CASES, "-k", "tone_map"), []
    sabotage(monkeypatch, lambda worker, _: killed or killed.append(worker.kill()))
    assert ncutui("summary", CASES, "-k", "tone_map") == usual
    assert killed


@pytest.mark.parametrize(
    "arguments",
    [
        *(["summary", "--format", name] for name in ("text", "markdown", "json")),
        *(["export", "--by", view] for view in ("finding", "loop", "opcode", "instruction")),
        *(["export", "--blame", "-o", name] for name in ("a.parquet", "a.json", "a.md")),
        ["export", "--format", "pprof", "-o", "stacks"],
        ["check"],
    ],
    ids=" ".join,
)
def test_every_command_warns(arguments, ncutui, monkeypatch):
    kill_every_worker(monkeypatch)
    code, *outputs = ncutui(*arguments, CASES, "-k", "tone_map")
    said = "".join(outputs)
    assert (code, MISSING in said, KILLED in said) == (0, True, True)


def test_a_limit_on_file_size_is_named(tmp_path):
    (path := tmp_path / "cases.ncu-rep").write_bytes(unpacked(CASES))
    done = limited(20, "export", path, "-k", "tone_map", "--by", "finding")
    assert done.returncode == 0
    assert MISSING in done.stderr
    assert "File too large; raise `ulimit -f`" in done.stderr


def test_no_usable_temporary_folder_is_one_line():
    done = limited(0, "summary", CASES)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "set TMPDIR" in done.stderr


def test_the_api_warns(monkeypatch):
    kill_every_worker(monkeypatch)
    with open_report(CASES) as report, pytest.warns(ReportWarning, match=MISSING):
        report.view("finding", "tone_map")


def test_a_comparison_says_which_side_lost_its_lines(ncutui, monkeypatch):
    kill_every_worker(monkeypatch)
    said = ncutui("diff", OPTIX, OPTIX, "-k", "3").err
    assert "Part of the baseline is unreadable" in said
    assert KILLED in said


def test_one_function_that_fails_is_a_problem_of_the_whole(reports, monkeypatch):
    launch, read, real = reports.results(OPTIX)[3], [], disassembly.read_routine

    def fails_the_second_time(*arguments):
        if read:
            raise ReportError("the worker died")
        read.append(real(*arguments))
        return read[0]

    monkeypatch.setattr(disassembly, "read_routine", fails_the_second_time)
    _, code = read_evidence(launch)
    assert (code.problem, code.routines) == ("the worker died", ())


def test_lines_or_a_profile_that_could_not_be_read_reach_the_findings(reports, monkeypatch):
    launch = reports.results(OPTIX)[3]
    with monkeypatch.context() as patch:
        sabotage(patch, lambda worker, request: b'"lines"' in request and worker.kill())
        assert "lines of protected modules are unavailable" in read_evidence(launch)[1].problem

    def unreadable(_):
        raise ReportError("it is damaged")

    monkeypatch.setattr(launch.report, "profile", unreadable)
    profile, code = read_evidence(launch)
    assert (profile, code.problem) == (None, "it is damaged")


async def test_the_explorer_warns_beside_the_source(monkeypatch):
    kill_every_worker(monkeypatch)
    async with explore(CASES, selector="tone_map") as ui:
        await ui.until(lambda: MISSING in ui.text.partition("3 Source")[2])
        assert KILLED in ui.words
