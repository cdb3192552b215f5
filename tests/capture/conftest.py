import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from ncutui.capture import installation
from ncutui.capture.recorder import Recorder
from ncutui.capture.request import Request
from ncutui.capture.running import Files, Runner
from ncutui.capture.tracing import injection
from ncutui.reader.format.rewriting import write_results
from tests.support.stand_in import StandIn


@pytest.fixture(autouse=True)
def no_real_ncu(monkeypatch, tmp_path):
    """The path has the stand-in's folder and the system's basic tools, but no compiler."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{tmp_path / 'tools'}")
    (tmp_path / "tools").mkdir()
    for tool in ("sh", "true", "cat", "sleep", "mkdir"):
        (tmp_path / "tools" / tool).symlink_to(f"/bin/{tool}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(installation, "INSTALL_PATTERNS", ())
    for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def install(tmp_path):
    return partial(StandIn, tmp_path / "bin")


@pytest.fixture
def traced(monkeypatch):
    """Lets a program write the tracer's records itself, as `traced_program.py` does."""
    monkeypatch.setattr(injection, "settings", lambda _, folder: {"NCUTUI_RECORDS": str(folder)})


@pytest.fixture
def recorder(reports):
    """Makes what `record` gives the explorer for its key P."""
    files = Files(reports.results, lambda it: reports.results(it)[0].report.survey, write_results)
    with ExitStack() as stack:

        def make(ncu, program=("true",), name="app", **more):
            request, found = (
                Request(program, Path(name), **more),
                installation.find_ncu(str(ncu.path)),
            )
            return Recorder(stack.enter_context(Runner(request, found, files, lambda _: None)))

        yield make
