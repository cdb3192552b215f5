"""Each failure is explained with its cure. `logs/README.md` says where the logs come from."""

from pathlib import Path

import pytest

from ncutui.capture import installation
from tests.support.stand_in import BLUR, IN_ONE_RUN, LOGS, StandIn
from tests.support.workloads import COLLECTIVES, LOOK_LIKE_COLLECTIVES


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


def test_a_failed_run_is_kept_where_no_comparison_finds_it(ncutui, install):
    install()
    record = ("record", "-o", "runs/app", "-k", "blur", IN_ONE_RUN)
    assert ncutui(*record, "true").code == 0
    code, out, err = ncutui(*record, "sh", "-c", "exit 3")
    assert (code, out) == (1, "") and "the program failed with code 3" in err
    assert err.endswith("Kept 2 launches; open with: ncutui runs/app-02.ncu-rep.failed\n")
    assert "blur" in ncutui("summary", "runs/app-02.ncu-rep.failed").out
    assert ncutui(*record, "--ncu-arg=--check-exit-code=no", "sh", "-c", "exit 3").code == 0
    whole = ["app-01.ncu-rep", "app-03.ncu-rep"]
    assert sorted(path.name for path in Path("runs").glob("*.ncu-rep")) == whole
    rows = ncutui("export", "runs", "--by", "kernel").rows
    assert sorted({Path(row["report"]).name for row in rows}) == whole


def test_a_failed_survey_is_set_aside_and_k_is_no_cure(ncutui, install):
    install()
    code, _, err = ncutui("record", "sh", "-c", "exit 3")
    assert code == 1 and "-k" not in err.splitlines()[-1]
    assert [path.name for path in Path().glob("sh*")] == ["sh.survey-01.ncu-rep.failed"]
    assert "# Time the launches." in ncutui("record", "--dry-run", "sh").out


@pytest.mark.parametrize(("run", "left"), [(0, "true.survey-01"), (1, "true-01")])
def test_a_report_that_is_cut_off_is_a_failure(run, left, ncutui, install):
    install(cut=[run])
    code, _, err = ncutui("record", "true")
    assert code == 1 and "the report is damaged" in err
    assert Path(f"{left}.ncu-rep.failed").exists() and not Path(f"{left}.ncu-rep").exists()


def test_an_optix_launch_that_ncu_does_not_see(ncutui, install):
    install(launches=[["NVIDIA internal (optixAccelBuild)", 1, 900]])
    err = ncutui("record", "-k", "raygen", "true").err
    assert "The program launched NVIDIA internal (optixAccelBuild). " in err
    assert "a newer one" in err and "OPTIX_FORCE_DEPRECATED_LAUNCHER=1" in err


def test_a_filter_that_passes_nothing_is_named(ncutui, install):
    install()
    err = ncutui("record", "-k", "blur", "--ncu-arg=-s 50", "true").err
    assert err.endswith("no launch passed ncu's --launch-skip.\n")


def test_an_error_that_we_do_not_know_is_passed_on(ncutui, install):
    Path("odd.log").write_text("==ERROR== Something \x1b[2J new\n")
    install(failure=Path("odd.log").absolute(), code=1)
    assert ncutui("record", "true").err.endswith("ncu failed: Something ␛[2J new\n")


def test_clocks_that_cannot_be_locked_are_left_alone(ncutui, install):
    ncu = install(failure=LOGS / "mig_clocks.log", code=9, only_locked=True)
    code, out, err = ncutui("record", "true")
    assert code == 0 and "blur" in out and "cannot set this GPU's clocks" in err
    assert [call["--clock-control"] for call in ncu.calls] == ["none", "base", "none"]


def test_collectives_are_left_out_of_both_runs_and_their_lookalikes_are_not(ncutui, install):
    waiting = [f"void {name}(int)" for name in COLLECTIVES]
    waiting += ["void <unnamed>::one_shot_all_reduce_kernel<(int)8>(int)", "ncclDevKernel_Sum"]
    install(launches=[[name, 1, 1000] for name in (*waiting, *LOOK_LIKE_COLLECTIVES)])
    for number, choice in enumerate([(), ("-k", "."), ("-k", "^.*$")], 1):
        assert ncutui("record", "--top", "99", *choice, "true").code == 0
        rows = ncutui("export", f"true-0{number}.ncu-rep", "--by", "kernel").rows
        assert [row["kernel"] for row in rows] == LOOK_LIKE_COLLECTIVES
    assert "syncClusters (ID 0" in ncutui("record", "-k", "syncClusters", "true").out


@pytest.mark.parametrize("processes", [1, 2])
def test_a_program_with_ranks_is_told_what_is_left_out(processes, ncutui, install):
    install(processes=processes)
    assert ("those of NCCL, NVSHMEM" in ncutui("record", "true").err) == (processes > 1)


def test_a_collective_that_is_asked_for_is_named_with_a_cure_that_works(ncutui, install):
    names = ["ncclDevKernel_AllReduce", "void deep_ep::intranode::dispatch<(int)8>(int)"]
    ncu = install("2026.1", launches=[[name, 1, 1000] for name in names])
    code, _, err = ncutui("record", "-k", "nccl", "true")
    assert (code, ncu.calls) == (2, []) and "--communicator=shmem" in err
    assert (
        "only collectives to capture: dispatch<8>. " in ncutui("record", "-k", "disp", "true").err
    )
    assert "capture: ncclDevKernel_AllReduce, dispatch<8>. " in ncutui("record", "true").err
    asked = ncutui("record", "-k", "nccl", "--ncu-arg=--communicator=shmem", "true")
    assert "ncclDevKernel_AllReduce" in asked.out


def test_a_launch_that_hangs_is_explained_while_it_does(ncutui, install):
    install(failure=LOGS / "hang.log")
    err = ncutui("record", "-k", "exchange", "sh", "-c", "sleep 0.5; echo ended >&2").err
    assert err.index("exchange is slow to return") < err.index("\nended\n")


@pytest.mark.parametrize(("later", "code"), [([], 1), ([[BLUR, 64, 9]] * 2, 0)])
def test_a_program_that_runs_differently_the_second_time(later, code, ncutui, install):
    install(later=later)
    outcome = ncutui("record", "true")
    assert outcome.code == code and "other kernels or sizes than in the survey" in outcome.err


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
        (("--ncu-arg=--force", "true"), 2, "never overwrites"),
        (("--ncu-arg=--list-sets", "true"), 2, "runs no program"),
        (("--ncu-arg=--filter-mode=per-launch-config", "true"), 2, "Name the kernel with -k"),
        (("--ncu-arg=--filter=per-gpu", "true"), 2, "Name the kernel with -k"),
        (("--ncu-arg=--replay-mode=range", "-k", "a", "true"), 2, "Leave out -k"),
        (("--ncu-arg=--communicator=shmem", "true"), 2, "name them with -k"),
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
    assert sorted(path.name for path in Path().iterdir()) == ["bin", "here", "tools"]


def test_ncu_is_found_in_its_newest_install_folder_past_a_namesake(ncutui, monkeypatch, tmp_path):
    assert "ncu is not on the path" in ncutui("record", "true").err
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "ncu").symlink_to("/bin/true")
    older, newer = StandIn("opt/2025.9"), StandIn("opt/2025.10")
    monkeypatch.setattr(installation, "INSTALL_PATTERNS", (f"{tmp_path}/opt/*/ncu",))
    assert ncutui("record", "true").code == 0
    assert ncutui("record", "--ncu", "opt/2025.9", "-k", "blur", "true").code == 0
    assert (len(older.calls), len(newer.calls)) == (2, 2)
