"""The tracer: building it, what it writes, and keeping a bounded part of that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from ncutui.capture.installation import Ncu
from ncutui.capture.tracing import injection, optix, records
from ncutui.capture.tracing.injection import UntraceableError
from ncutui.capture.tracing.records import Records
from ncutui.capture.tracing.trace_json import write_trace
from tests.support import traced_program
from tests.support.stand_in import BLUR, SHARPEN, SYSTEM_PATH
from tests.support.traced_program import line, lines_of, write

SUPPORT = Path(traced_program.__file__).parent
NCU = Ncu("nsight/ncu", frozenset())
needs_a_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")


@pytest.fixture
def machine(monkeypatch):
    """Has a driver for CUDA 12, and an ncu with a CUPTI for each version."""
    monkeypatch.setattr(injection, "driver_version", lambda: 12)
    monkeypatch.setattr(injection, "_CUPTI_FOLDERS", injection._CUPTI_FOLDERS[:-1])
    (folder := Path("nsight/host/target-linux-x64")).mkdir(parents=True)
    for version in ("11.8", "12.1", "12.9", "13.0"):
        (folder / f"libcupti.so.{version}").touch()
    Path("records").mkdir()


def run_traced(monkeypatch, **more):
    monkeypatch.setenv("PATH", SYSTEM_PATH)
    settings = injection.settings(NCU, Path("records"))
    assert settings["NCUTUI_CUPTI"].endswith("libcupti.so.12.9")
    build = ["cc", "-shared", "-fPIC", SUPPORT / "stand_in_cupti.c", "-o", settings["NCUTUI_CUPTI"]]
    subprocess.run(build, check=True)
    program = [sys.executable, SUPPORT / "injected_program.py"]
    subprocess.run(program, env=os.environ | settings | more, check=True)
    (read := Records(Path("records"))).read_more()
    return read


@needs_a_compiler
@pytest.mark.usefixtures("machine")
def test_the_tracer_writes_kernels_copies_calls_and_ranges(monkeypatch):
    read = run_traced(monkeypatch)
    rows = {row["name"]: row for row in read.events().drop("process", "window").to_dicts()}
    kernel, copy = rows.pop("_Z4blurPf"), rows.pop("Memcpy HtoD (Pageable -> Device)")
    assert list(kernel.values())[:-1] == ["K", 5000, 7000, 55, 3, 7, 128, 40, 10, 20, 30, 32, 4, 2]
    assert list(copy.values())[:7] == ["C", 1000, 2000, 54, 3, 7, 4096]
    assert list(rows.pop("cudaLaunchKernel_v7000").values())[:6] == ["R", 3000, 4000, 55, 0, 99]
    assert read.gpus.select("name", "id", "device", "size").rows() == [("NVIDIA H200", 9, 3, 132)]
    assert sorted(rows, key=lambda name: rows[name]["end"]) == ["before CUDA", "wide", "registered"]
    assert (len(read.processes), read.problems, [*Path("records").iterdir()]) == (2, [], [])
    assert read.events()["name"].is_unique().all()
    (cached,) = Path("cache/ncutui").iterdir()
    assert cached.suffix == ".so" and cached.parent.stat().st_mode & 0o777 == 0o700


@needs_a_compiler
@pytest.mark.usefixtures("machine")
def test_a_failure_of_cupti_is_told_and_the_program_runs_on(monkeypatch):
    assert set(run_traced(monkeypatch, CUPTI_FAILS="1").problems) == {"CUPTI_ERROR_NOT_SUPPORTED"}


@pytest.mark.usefixtures("machine")
def test_nothing_is_loaded_from_a_cache_that_others_can_write_to(monkeypatch):
    monkeypatch.setattr(injection, "_compile", Path.touch)
    assert injection.library(Path("records")).parent == Path("cache/ncutui").absolute()
    Path("cache/ncutui").chmod(0o777)
    assert injection.library(Path("records")).parent == Path("records")


@pytest.mark.usefixtures("machine")
@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({}, "there is no C compiler"),
        ({"CC": "sh -c 'echo a.c: error: no stdio.h >&2; exit 1'"}, r"\(a.c: error: no stdio.h\)"),
        ({"CC": "absent"}, "absent cannot build the tracer"),
        ({"CUDA_INJECTION64_PATH": "tool.so"}, "already names another tool"),
    ],
)
def test_the_reason_for_doing_without_it(setting, reason, monkeypatch):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(UntraceableError, match=reason):
        injection.settings(NCU, Path("records"))
    assert not list(Path("cache/ncutui").glob("*"))


@pytest.mark.usefixtures("machine")
def test_no_cupti_is_taken_that_is_newer_than_the_driver(monkeypatch):
    monkeypatch.setattr(injection, "driver_version", lambda: 10)
    with pytest.raises(UntraceableError, match="no CUPTI library for CUDA 10"):
        injection.settings(NCU, Path("records"))


def read_back(reports, *texts):
    read = Records(Path())
    for number, text in enumerate(texts):
        write(".", number, text)
        read.read_more()
    write_trace(read, Path("run.json.gz"), was_stopped=False)
    return read, reports.results(Path("run.json.gz"))


def test_a_long_run_is_kept_in_stretches_that_keep_its_shares(monkeypatch, reports, ncutui):
    monkeypatch.setattr(records, "WINDOW_BYTES", 50_000)
    texts, clock = [line("(", 10**18, 10**18, 1, "train", lane=1)], 10**18
    for turn in range(150):
        text, clock = lines_of([[BLUR, 1, 3000], [SHARPEN, 1, 1000]] * 20, clock, 40 * turn + 1)
        texts.append(text)
    read, launches = read_back(reports, *texts, line(")", clock, clock, 1, "", lane=1))
    assert read.launches == 6000 and 300 < len(launches) < 1000
    assert launches[-1].start_ns > (clock - 10**18) * 0.7
    assert {launch.nvtx for launch in launches} == {("train",)}
    assert launches[0].report.survey.trace.launches_left_out == 6000 - len(launches)
    assert "75.0%" in ncutui("summary", "run.json.gz").out


def test_processes_that_count_alike_keep_their_own_calls_and_ranges(reports):
    def process(number, name):
        start = 10**18 + 10_000 * number
        rows = [
            ("(", 0, 0, name),
            ("R", 1, 2, "cudaLaunchKernel"),
            (")", 3, 3, ""),
            ("K", 4, 9, BLUR),
        ]
        return "".join(
            line(kind, start + first, start + last, 1, text, process=number)
            for kind, first, last, text in rows
        )

    _, launches = read_back(reports, process(1, 'say "one"') + process(2, "two"))
    assert [each.nvtx for each in launches] == [('say "one"',), ("two",)]
    assert launches[0].stream != launches[1].stream and launches[0].symbol == BLUR


def test_optix_launches_are_told_from_builds_by_their_ranges(reports):
    def call(number, name, copies):
        at = 1000 * number
        rows = [line("(", at, at, number, name), line(")", at + 9, at + 9, number, "")]
        rows += [line("D", at + 1, at + 2, number, "cuMemcpyDtoDAsync_v2")] * copies
        return "".join([*rows, line("K", at + 1500, at + 1600, number, "NVIDIA internal")])

    read, launches = read_back(reports, call(1, "optixAccelBuild", 1) + call(2, "optixLaunch", 1))
    assert [(each.name, each.has_user_code) for each in launches] == [
        ("NVIDIA internal", False),
        ("optixLaunch", True),
    ]
    assert optix.can_be_named(read.events())
    assert not optix.can_be_named(read.events().filter(pl.col("kind") != "D"))
