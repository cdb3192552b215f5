"""Each failure is explained with its cure. `logs/README.md` says where the logs come from."""

import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from ncutui.capture import installation
from tests.support.commands import INSTALLED
from tests.support.explorer import PATIENCE_SECONDS
from tests.support.stand_in import BLUR, LOGS, STEPS, StandIn


@pytest.mark.parametrize(
    ("log", "code", "cure"),
    [
        ("no_permission", 1, "NVreg_RestrictProfilingToAdminUsers=0"),
        ("counters_in_use", 9, "dcgmi profile --pause"),
        ("lock_file", 9, "set TMPDIR"),
        ("mig_shared", 9, "--ncu-arg=--section=SourceCounters"),
        ("unsupported_gpu", 0, "--ncu PATH"),
        ("no_cuda", 0, "never used CUDA"),
        ("no_launch", 0, "launched no kernel"),
        ("no_driver", 1, "`nvidia-smi` finds a GPU"),
        ("kernel_crash", 9, "compute-sanitizer"),
        ("program_failure", 3, "the program failed with code 3. Check that it runs without"),
        ("program_crash", 11, "segmentation fault"),
    ],
)
def test_a_failed_survey_ends_the_recording(log, code, cure, ncutui, install):
    ncu = install(failure=LOGS / f"{log}.log", code=code)
    outcome = ncutui("record", "true")
    assert (outcome.code, outcome.out, len(ncu.calls)) == (1, "", 1)
    assert cure in outcome.err.splitlines()[-1]
    assert not list(Path().glob("*.ncu-log"))


def test_no_match_lists_the_kernels_that_ran(ncutui, install):
    install(failure=LOGS / "no_match.log")
    code, _, err = ncutui("record", "-k", "zzz", "true")
    assert code == 1
    assert err.endswith("no kernel matches 'zzz'. The program launched aa, ncclFake, tt.\n")


def test_what_a_failing_program_launched_is_shown(ncutui, install):
    install()
    code, out, err = ncutui("record", "-k", "blur", "sh", "-c", "exit 3")
    assert code == 0 and "blur" in out
    assert "warning: the program failed with code 3" in err


def test_an_error_that_we_do_not_know_is_passed_on(ncutui, install):
    Path("odd.log").write_text("==ERROR== Something \x1b[2J new\n")
    install(failure=Path("odd.log").absolute(), code=1)
    assert ncutui("record", "true").err.endswith("ncu failed: Something ␛[2J new\n")


def test_clocks_that_cannot_be_locked_are_left_alone(ncutui, install):
    ncu = install(failure=LOGS / "mig_clocks.log", code=9, only_locked=True)
    code, out, err = ncutui("record", "true")
    assert code == 0 and "blur" in out and "cannot set this GPU's clocks" in err
    assert [call["--clock-control"] for call in ncu.calls] == ["none", "base", "none"]


def test_collectives_are_left_out_of_both_runs(ncutui, install):
    ncu = install("2026.1", launches=[["ncclDevKernel_AllReduce", 1, 10**9], *STEPS])
    for choice in ((), ("-k", "e")):
        code, out, err = ncutui("record", *choice, "true")
        assert code == 0 and "nccl" not in out + err
    code, _, err = ncutui("record", "-k", "ncclDev", "true")
    assert (code, len(ncu.calls)) == (2, 3) and "--communicator=shmem" in err
    asked = ncutui("record", "-k", "ncclDev", "--ncu-arg=--communicator=shmem", "true")
    assert "ncclDevKernel_AllReduce" in asked.out


def test_a_launch_that_hangs_is_explained_while_it_does(ncutui, install):
    install(failure=LOGS / "hang.log")
    err = ncutui("record", "-k", "exchange", "sh", "-c", "sleep 0.5; echo ended >&2").err
    assert err.index("exchange is slow to return") < err.index("\nended\n")


@pytest.mark.parametrize(("later", "code"), [([], 1), ([[BLUR, 64, 9]] * 2, 0)])
def test_a_program_that_runs_differently_the_second_time(later, code, ncutui, install):
    install(later=later)
    outcome = ncutui("record", "true")
    assert outcome.code == code and "other kernels than in the survey" in outcome.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_everything_and_keeps_what_was_captured(number, install, ncutui):
    install()
    program = ["sh", "-c", "sleep 600 & echo $! > pid.new; /bin/mv pid.new pid; wait"]
    command = [INSTALLED, "record", "-k", "blur", *program]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not Path("pid").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        sleeper = psutil.Process(int(Path("pid").read_text()))
        # A shell's background job ignores SIGINT, so later signals hurry on to SIGTERM.
        while process.poll() is None and sleeper.is_running():
            if sleeper.status() == psutil.STATUS_ZOMBIE:
                break
            process.send_signal(number)
            time.sleep(0.4)
        err = process.communicate()[1]
    assert process.returncode == 128 + number
    assert err.endswith("interrupted. Kept 2 launches; open with: ncutui sh-01.ncu-rep\n")
    assert ncutui("summary", "sh-01.ncu-rep").code == 0


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ((), 2, "Missing argument"),
        (("./absent",), 1, "there is no program ./absent to run"),
        (("here",), 1, "Write it as ./here"),
        (("-k", "(", "true"), 2, "not a regular expression"),
        (("-k", "3", "true"), 2, "there is no ID"),
        (("-o", "a%p", "true"), 2, "only `--dry-run`"),
        (("-o", "here/a", "true"), 1, "cannot write into"),
        (("--ncu-arg=-f", "true"), 2, "never overwrites"),
        (("--ncu-arg=full", "true"), 2, "neither a flag"),
        (("--ncu", "absent", "true"), 1, "cannot run absent"),
        (("--ncu", "/bin/true", "true"), 1, "not the ncu of Nsight Compute"),
    ],
)
def test_bad_input_runs_nothing(arguments, code, words, ncutui, install):
    ncu = install()
    Path("here").touch(0o755)
    outcome = ncutui("record", *arguments)
    assert (outcome.code, ncu.calls) == (code, [])
    assert words in outcome.err


def test_ncu_is_found_in_its_newest_install_folder_past_a_namesake(ncutui, monkeypatch, tmp_path):
    assert "ncu is not on the path" in ncutui("record", "true").err
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "ncu").symlink_to("/bin/true")
    older, newer = StandIn("opt/2025.9"), StandIn("opt/2025.10")
    monkeypatch.setattr(installation, "INSTALL_PATTERNS", (f"{tmp_path}/opt/*/ncu",))
    assert ncutui("record", "true").code == 0
    assert ncutui("record", "--ncu", "opt/2025.9", "-k", "blur", "true").code == 0
    assert (len(older.calls), len(newer.calls)) == (1, 2)
