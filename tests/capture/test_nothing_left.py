"""However ncu or ncutui ends, no process of the program stays, and no stray file."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.commands import INSTALLED
from tests.support.explorer import Deadline
from tests.support.stand_in import IN_ONE_RUN

# It starts a daemon: an orphan in a session of its own. Then it exits, or waits if told to.
PROGRAM = """
import os, sys, time
def note():
    with open("pids", "a") as file:
        print(os.getpid(), file=file)
note()
if not os.fork():
    os.setsid()
    if not os.fork():
        note()
        open("up", "w").close()
        os.closerange(0, 3)
        time.sleep(600)
    os._exit(0)
while sys.argv[1:] or not os.path.exists("up"):
    time.sleep(0.02)
"""


def until(condition):
    deadline = Deadline()
    while not condition():
        assert not deadline.has_passed()
        time.sleep(0.02)


def survivors():
    pids = map(int, Path("pids").read_text().split()) if Path("pids").exists() else ()
    return [pid for pid in pids if psutil.pid_exists(pid)]


def files():
    return sorted(path.name for path in Path().glob("app[-.]*"))


@pytest.fixture(autouse=True)
def program():
    Path("program").write_text(PROGRAM)
    yield
    for pid in survivors():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def record(*arguments):
    command = [
        INSTALLED,
        "record",
        "-o",
        "app",
        "-k",
        "blur",
        IN_ONE_RUN,
        sys.executable,
        "program",
    ]
    return subprocess.Popen(
        [*command, *arguments], stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def test_a_good_run_ends_the_programs_daemon(install):
    install()
    with record() as process:
        process.communicate()
    assert (process.returncode, survivors(), files()) == (0, [], ["app-01.ncu-rep"])


def test_the_program_ends_with_an_ncu_that_crashes(install):
    install(crashes=[0])
    Path("NVIDIA-treetracker-other").mkdir()
    with record("wait") as process:
        message = process.communicate()[1].splitlines()[-1]
    assert (process.returncode, survivors(), files()) == (1, [], ["app-01.ncu-rep.failed"])
    assert "ncu crashed after blur with a segmentation fault (code 139)" in message
    assert "-k" not in message
    assert list(map(str, Path().glob("NVIDIA-*"))) == ["NVIDIA-treetracker-other"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_everything_and_keeps_a_capture_that_is_whole(number, install, ncutui):
    install()
    with record("wait") as process:
        until(Path("up").exists)
        process.send_signal(number)
        err = process.communicate()[1]
    assert (process.returncode, survivors(), files()) == (128 + number, [], ["app-01.ncu-rep"])
    assert err.endswith("interrupted. Kept 2 launches; open with: ncutui app-01.ncu-rep\n")
    assert ncutui("summary", "app-01.ncu-rep").code == 0


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_everything_ends_with_an_ncutui_that_is_killed(kill, install):
    install()
    with record("wait") as process:
        until(Path("up").exists)
        kill(process.pid, signal.SIGKILL)
        process.communicate()
    assert (survivors(), files()) == ([], ["app-01.ncu-rep.failed"])


def test_a_server_that_the_build_starts_stays(ncutui, install):
    install()
    assert ncutui("record", "--build", f"{sys.executable} program", "-k", "blur", "true").code == 0
    assert len(survivors()) == 1
