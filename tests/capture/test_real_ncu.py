"""Our commands and the stand-in, held against the real ncu, which checks flags without a GPU."""

import re
import shlex
import subprocess
from functools import cache
from pathlib import Path

import pytest

from ncutui.capture.installation import find_ncu
from tests.support.reports import ROOT
from tests.support.stand_in import NCUS, SYSTEM_PATH, on_each_ncu

WITHOUT_A_GPU = "CUDA driver|returned an error|Failed to create report"

# The arguments of `record`. `--ncu-arg=` goes before each that begins with `+`.
REQUESTS = [
    "--stop-early",
    "+--launch-skip=2 +--launch-count=9 +--profile-from-start=off +--nvtx-include=RANGE/",
    "+--replay-mode=application +--section=SourceCounters +--check-exit-code=no",
    "+--python-include=a.py@f +--native-include=g",
    "+--replay-mode=range --stop-early +--launch-skip=1",
    "+--replay-mode=app-range",
    "-k nccl +--communicator=shmem --stop-early",
    "-k nccl +--communicator=shmem +--launch-skip=2",
    "-k ^(?i:BLUR)$|(?:fx::sharpen<3>)|raygen +--clock-control=none +--cache-control=none",
    "-k blur +--filter-mode=per-launch-config +--import-sass=off +--warp-sampling-interval=3",
    "-k blur +--import-source=off",
    "+--set=full",
    "+--metrics=sm__inst_executed.sum",
]
REFUSED = [
    "--no-such-flag",
    "--set full --set basic",
    "--kill yes",
    "--launch-count 0",
    "--kernel-id ::regex:a:1 --launch-skip 1",
    "--replay-mode range --kernel-name a",
    "--replay-mode range --kernel-id ::regex:a:1",
    "--replay-mode app-range --import-source on",
    "--communicator shmem --kernel-id ::regex:a:1",
    "--communicator shmem --graph-profiling node",
    "--communicator shmem --launch-skip-before-match 1",
    "--communicator shmem --filter-mode per-gpu",
    "--import-sass off --import-source on",
    "--source-folders a",
    "--python-include a.py@f",
    "--native-include f --call-stack-type python",
]


@cache
def flags_of(ncu):
    return find_ncu(ncu).flags


@pytest.fixture
def objections(tmp_path_factory, monkeypatch):
    """Runs ncu, and returns its errors except those that come from having no GPU."""
    monkeypatch.setenv("PATH", SYSTEM_PATH)
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp()))  # ncu copies its sections there

    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True)
        errors = re.findall("==ERROR== (.*)", done.stdout + done.stderr)
        return [line for line in errors if not re.search(WITHOUT_A_GPU, line)]

    return run


def arguments_of(request):
    return [re.sub(r"^\+", "--ncu-arg=", word) for word in request.split()]


@on_each_ncu
@pytest.mark.parametrize("asked", REQUESTS)
def test_the_real_ncu_takes_our_commands(asked, real, ncutui, install, objections):
    if not flags_of(real).issuperset(re.findall(r"\+([\w-]+)", asked)):
        pytest.skip("this ncu lacks a flag of the user's")
    Path("config.ncu-cfg").write_text("[Default]\n--launch-skip = 2\n--no-such-flag = 1\n")
    arguments = (*arguments_of(asked), "--dry-run", "-o", "app", "/bin/true", "a.py")
    arguments = ("record", "--ncu", real, *arguments)

    def check(script):
        commands = [shlex.split(line) for line in script.splitlines() if line.startswith(real)]
        assert commands and [objections(*command) for command in commands] == [[]] * len(commands)
        return len(commands)

    has_survey = check(ncutui(*arguments).out) == 2
    if has_survey:
        # The command that follows a survey names its launches, so the stand-in makes one.
        Path("config.ncu-cfg").unlink()
        subprocess.run([install().path, "--export", "app.survey-01.ncu-rep", "true"], check=True)
        assert check(ncutui(*arguments).out) == 1


@pytest.mark.parametrize("asked", [each for each in REQUESTS if "?i" not in each])
def test_the_stand_in_takes_them_too(asked, ncutui, install):
    ncu = install("2026.1")
    assert "==ERROR==" not in ncutui("record", *arguments_of(asked), "true", "a.py").err
    assert ncu.calls


def test_every_flag_that_we_advise_is_among_the_requests():
    texts = [*(ROOT / "ncutui").rglob("*.py"), *(ROOT / "docs").glob("*.md")]
    advised = {
        flag for path in texts for flag in re.findall(r"ncu-arg=(--[\w-]+)", path.read_text())
    }
    assert advised and advised <= set(re.findall(r"\+([\w-]+)", " ".join(REQUESTS)))


@pytest.mark.parametrize("flags", REFUSED)
def test_the_stand_in_refuses_what_the_real_ncu_does(flags, install, objections):
    for ncu in (install("2026.1").path, *NCUS):
        assert objections(ncu, *flags.split(), "/bin/true"), ncu
