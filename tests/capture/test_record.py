"""`ncutui record` from end to end, with the stand-in for ncu."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from ncutui.capture import program_input
from tests.support.commands import INSTALLED
from tests.support.reports import sample
from tests.support.stand_in import BLUR, IN_ONE_RUN, SHARPEN, STEPS, TINY


def files():
    return sorted(path.name for path in Path().glob("*.ncu-*"))


def captured(ncutui, report="true-01.ncu-rep"):
    rows = ncutui("export", report, "--by", "kernel").rows
    return [(row["kernel"], int(row["duration_ns"])) for row in rows]


def test_a_survey_and_then_a_warm_launch_of_each_kernel_that_matters(ncutui, install):
    ncu = install()
    code, out, err = ncutui("record", "-o", "app", "--", "sh", "-c", "printf 'a\\rb'; echo c >&2")
    assert code == 0
    assert err.startswith("ncutui: the program runs twice")
    assert out.startswith("a\rba\rbapp-01.ncu-rep: 2 launches")
    assert err.count("\nc\n") == 2
    assert "run 2 of 2: launch 2, sharpen<3>: captured in 38 passes" in err
    assert files() == ["app-01.ncu-rep", "app.survey-01.ncu-rep"]
    assert captured(ncutui, "app-01.ncu-rep") == [("blur", 200_000), ("fx::sharpen<3>", 100_000)]
    survey, detail = ncu.calls
    assert (survey["--import-sass"], survey["--clock-control"]) == ("off", "none")
    assert "--set" not in detail and "SourceCounters" in detail["--section"]
    assert detail["--import-source"] == "on"
    assert all(call["--target-processes"] == "all" and "--kill" not in call for call in ncu.calls)


def test_every_output_has_the_shares_of_the_surveyed_time(ncutui, install):
    install()
    out = ncutui("record", "true").out
    assert "blur (ID 0, 200 us, 60.0% of the steady time in 3 launches)" in out
    assert "timed 9 launches of 3 kernels: 1.00 ms, of which the kernels above take 99.7%.\n" in out
    data = json.loads(ncutui("summary", "true-01.ncu-rep", "--format", "json").out)
    assert data["survey"] == {"launches": 9, "kernels": 3, "total_ns": 1_000_000, "cut": False}
    assert data["kernels"][1]["surveyed"] == {"launches": 3, "total_ns": 397_000, "share_pct": 39.7}
    rows = ncutui("export", "true-01.ncu-rep", "--by", "kernel").rows
    assert [float(row["surveyed_pct"]) for row in rows] == pytest.approx([60, 39.7])


def test_the_survey_ranks_the_kernels_and_a_report_does_without_it(ncutui, install):
    install(launches=[[BLUR, 1, 900], *[[SHARPEN, 1, 100]] * 20])
    out = ncutui("record", "--top", "2", "true").out
    assert out.index("sharpen") < out.index("blur")
    Path("true.survey-01.ncu-rep").write_text("damaged")
    code, out, _ = ncutui("summary", "true-01.ncu-rep")
    assert code == 0
    assert out.index("blur") < out.index("sharpen") and "survey" not in out


def test_a_survey_of_very_many_launches_is_cut_and_says_so(ncutui, install):
    install(launches=[[TINY, 1, 1000]] * 10_000)
    code, out, err = ncutui("record", "true")
    assert code == 0
    assert "the survey was cut after 1,000 launches" in err
    assert "timed 1,000 launches of 1 kernel" in out and "It was cut there" in out


def test_a_range_needs_the_survey_and_must_be_in_it(ncutui, install):
    ncu = install()
    assert "allow none" in ncutui("record", "--nvtx", "step", "-k", "blur", IN_ONE_RUN, "true").err
    code, _, err = ncutui("record", "--nvtx", "step", "true")
    assert (code, len(ncu.calls)) == (2, 1)
    assert "no NVTX range of true.survey-01.ncu-rep matches 'step'" in err


def test_the_survey_can_be_moved_and_resized(ncutui, install):
    install(launches=[*[[TINY, 1, 9_000_000]] * 4, [BLUR, 1, 5], *STEPS])
    err = ncutui("record", "--ncu-arg=--launch-skip=5", "--ncu-arg", "-c 4", "true").err
    assert "cut after 4 launches" in err
    assert sorted(captured(ncutui))[0] == ("blur", 200_000)


@pytest.mark.parametrize(
    ("pattern", "kernels"),
    [
        ("blur", ["blur"] * 2),
        ("^blur$", ["blur"] * 2),
        ("^sharpen$", ["fx::sharpen<3>"] * 2),
        ("^[^b]..y", ["tiny"] * 2),
        ("(r|t|fx|void)$", ["blur"] * 2),
        ("fx::sharpen<3>", ["fx::sharpen<3>"] * 2),
        ("(?:tiny|blur)", ["blur", "tiny"] * 2),
    ],
)
def test_a_pattern_names_the_same_kernels_with_and_without_a_survey(
    pattern, kernels, ncutui, install
):
    ncu = install()
    assert "twice" not in ncutui("record", "-k", pattern, IN_ONE_RUN, "true").err
    assert (len(ncu.calls), files()) == (1, ["true-01.ncu-rep"])
    assert [name for name, _ in captured(ncutui)] == kernels
    assert ncutui("record", "-k", pattern, "true").code == 0
    assert [name for name, _ in captured(ncutui, "true-02.ncu-rep")] == kernels[: len(kernels) // 2]


def test_a_later_launch_of_a_named_kernel(ncutui, install):
    install(launches=[[BLUR, 1, time] for time in (1, 2, 3, 4, 5)])
    ncutui("record", "-k", "blur", "--ncu-arg=--launch-skip=3", "true")
    assert captured(ncutui) == [("blur", 4)]


def test_a_raygen_program_finds_its_optix_launch(ncutui, install):
    install(launches=[["optixAccelBuild", 1, 900], ["optixLaunch", 1, 100]])
    ncutui("record", "-k", "__raygen__camera", IN_ONE_RUN, "true")
    assert captured(ncutui) == [("optixLaunch", 100)]


def test_top(ncutui, install):
    install()
    ncutui("record", "--top", "1", "true")
    ncutui("record", "--top", "3", "true")
    assert [len(captured(ncutui, f"true-0{run}.ncu-rep")) for run in (1, 2)] == [1, 3]


@pytest.mark.parametrize(
    ("choice", "counts"), [((), ["1000", "2"]), (("-k", "blur", IN_ONE_RUN), ["2"])]
)
def test_stopping_early_asks_for_counts_that_are_reached(choice, counts, ncutui, install):
    ncu = install()
    ncutui("record", "--stop-early", *choice, "true")
    assert [(call["--kill"], call["--launch-count"]) for call in ncu.calls] == [
        ("yes", count) for count in counts
    ]


def test_no_run_overwrites_another(ncutui, install):
    install()
    Path("runs").mkdir()
    Path("runs/a-07.ncu-rep").write_text("mine")
    Path("runs/a-08.ncu-log").write_text("of a run that is under way")
    for _ in range(2):
        assert ncutui("record", "-o", "runs/a.ncu-rep", "-k", "blur", "true").code == 0
    assert Path("runs/a-07.ncu-rep").read_text() == "mine"
    assert ncutui("diff", "runs/a-09.ncu-rep", "runs/a-10.ncu-rep", "--by", "kernel").rows


@pytest.mark.parametrize(
    ("version", "clocks", "sampling"),
    [
        ("2021.1", "base", "--sampling-interval"),
        ("2025.3", "base", "--warp-sampling-interval"),
        ("2026.1", "boost", "--warp-sampling-interval"),
    ],
)
def test_each_version_gets_its_own_flags(version, clocks, sampling, ncutui, install):
    ncu = install(version, launches=[[BLUR, 1, 5000]])
    assert ncutui("record", "true", "train.py").code == 0
    detail = ncu.calls[1]
    assert (detail["--clock-control"], detail[sampling]) == (clocks, "3")
    is_new = version != "2021.1"
    assert ("--call-stack-type" in detail, "--graph-profiling" in detail) == (is_new, is_new)


def test_the_users_flags_replace_ours(ncutui, install):
    ncu = install()
    flags = ["--clock-control", "none", "--section=SourceCounters", "--profile-from-start off"]
    assert ncutui("record", *(f"--ncu-arg={flag}" for flag in flags), "true").code == 0
    survey, detail = ncu.calls
    assert "--section" not in survey and "--set" not in detail
    assert (detail["--clock-control"], detail["--section"]) == ("none", "SourceCounters")
    assert survey["--profile-from-start"] == detail["--profile-from-start"] == "off"


def test_the_program_gets_its_arguments_as_they_are_and_its_input_twice(install):
    install()
    Path("input").write_text("data\n")
    program = ["sh", "-c", 'cat; echo "$@"', "sh", "-k", "$(echo no) *", "--help"]
    with Path("input").open() as stdin:
        done = subprocess.run([INSTALLED, "record", *program], stdin=stdin, capture_output=True)
    assert done.stdout.startswith(b"data\n-k $(echo no) * --help\n" * 2)


def shell(script, **more):
    script = f'ncutui() {{ {shlex.quote(INSTALLED)} "$@"; }}; {script}'
    return subprocess.run(["/bin/bash", "-c", script], capture_output=True, text=True, **more)


def test_both_runs_read_what_is_piped_in_and_the_build_reads_none_of_it(install):
    install()
    data = "".join(f"{number}\n" for number in range(100_000))
    done = shell("ncutui record --build cat -- sh -c 'cat >> read'", input=data)
    assert done.returncode == 0 and Path("read").read_text() == data * 2


def test_a_pipe_that_never_ends_holds_nothing_up(install):
    install()
    read_end, write_end = os.pipe()
    with os.fdopen(read_end) as stdin, os.fdopen(write_end, "w") as feed:
        print("first\nsecond", file=feed, flush=True)
        done = shell("ncutui record -- sh -c 'read line; echo $line'", stdin=stdin)
    assert done.stdout.startswith("first\nfirst\n")


def test_input_that_is_too_large_to_keep_serves_one_run_only(ncutui, install, monkeypatch):
    ncu = install()
    with subprocess.Popen(["sh", "-c", "echo data"], stdout=subprocess.PIPE) as writer:
        monkeypatch.setattr(program_input, "_STDIN", writer.stdout.fileno())
        monkeypatch.setattr(program_input, "_MOST_KEPT_BYTES", 2)
        code, out, err = ncutui("record", "cat")
    assert (code, out.count("data\n"), len(ncu.calls)) == (1, 1, 1) and "too large to keep" in err


def test_a_pipe_among_the_arguments_serves_one_run_only(install):
    ncu = install()
    done = shell("ncutui record cat <(echo data); ncutui record -k blur cat <(echo data)")
    assert "is a pipe, which two runs cannot read" in done.stderr
    assert done.stdout.startswith("data\n") and len(ncu.calls) == 1


def test_no_room_to_write_gets_a_message(install):
    install()
    done = shell("ulimit -f 0; ncutui record -o new/app --build 'echo built' true")
    assert done.returncode == 1 and not Path("new").exists()
    assert "\nbuilt\nncutui: cannot write into" in done.stderr


def test_the_command_that_opens_a_report_works_for_any_name(ncutui, install):
    install()
    hint = ncutui("record", "--output=-x y", "true").err.rpartition("explore it with: ncutui ")[2]
    assert ncutui("summary", *shlex.split(hint)).code == 0


def test_the_programs_arguments_are_not_printed(ncutui, install):
    install()
    for choice in ((), ("-k", "blur")):
        _, out, err = ncutui("record", *choice, "true", "--api-key", "secret")
        assert "secret" not in out + err


@pytest.mark.parametrize(
    "choice", [(), ("-k", "^blur$", IN_ONE_RUN), ("-k", "sharpen<3", IN_ONE_RUN)]
)
def test_the_commands_can_be_read_back_from_their_reports(choice, ncutui, install, reports):
    ncu = install()
    ncutui("record", *choice, "true", "an argument")
    for path, call in zip(reversed(files()), ncu.calls, strict=True):
        result = reports.results(Path(path))[0]
        command = result.report.command(result)
        values = {flag: [it or "" for same, it in command.options if same == flag] for flag in call}
        assert {flag: " ".join(values[flag]) for flag, _ in command.options} == call
        assert command.program[0] == "true"


def test_a_config_file_of_ncus_changes_nothing(ncutui, install):
    install(launches=[[BLUR, 1, time] for time in (1, 2, 3, 4, 5)])
    Path("config.ncu-cfg").write_text("[Default]\n--launch-skip = 2\n")
    ncutui("record", "-k", "blur", IN_ONE_RUN, "true")
    assert captured(ncutui) == [("blur", 1), ("blur", 2)]


def test_ranges_take_one_run(ncutui, install):
    ncu = install()
    assert ncutui("record", "--ncu-arg=--replay-mode=range", "true").code == 0
    assert [call["--launch-count"] for call in ncu.calls] == ["5"]


def test_runs_are_numbered_past_99(ncutui, install):
    install()
    Path("true-99.ncu-rep").touch()
    for _ in range(2):
        ncutui("record", "-k", "blur", "true")
    assert files() == ["true-100.ncu-rep", "true-101.ncu-rep", "true-99.ncu-rep"]


def test_compilers_in_the_program_keep_source_and_lines(ncutui, install, monkeypatch):
    ncu = install()
    monkeypatch.setenv("CUPY_CACHE_DIR", "cache")
    monkeypatch.setenv("CUTE_DSL_LINEINFO", "0")
    script = "echo $CUPY_CACHE_SAVE_CUDA_SOURCE $CUPY_CACHE_DIR $CUTE_DSL_LINEINFO"
    arguments = ("-k", "blur", IN_ONE_RUN, "sh", "-c", script, "a.py")
    assert ncutui("record", *arguments).out.startswith("1 cache/with_source 0\n")
    assert ncu.calls[0]["--source-folders"] == "cache/with_source"
    assert shell(ncutui("record", "--dry-run", *arguments).out).stdout == "1 cache/with_source 0\n"


def test_the_build_comes_first_and_a_failed_one_captures_nothing(ncutui, install):
    ncu = install()
    code, out, err = ncutui("record", "--build", "echo 'a.cu(3): error' && exit 2", "./app")
    assert (code, out, ncu.calls, files()) == (1, "", [], [])
    assert "\na.cu(3): error\nncutui: the build failed with code 2" in err
    build = "cat /bin/true > app && /bin/chmod +x app"
    assert ncutui("record", "--build", build, "./app").code == 0


@pytest.mark.parametrize(
    ("report", "words"),
    [("stalls_no_lineinfo", "Build with `-lineinfo`"), ("stalls_debug", "without `-G`")],
)
def test_the_compiler_flag_is_named(report, words, ncutui, install):
    install(reports=[sample(report)])
    assert words in ncutui("record", "-k", ".", IN_ONE_RUN, "--no-open", "true").err


def test_a_launch_with_few_samples_is_told_how_to_get_more(ncutui, install):
    install(reports=[sample("launches")])
    err = ncutui("record", "-k", ".", IN_ONE_RUN, "true").err
    assert "--ncu-arg=--warp-sampling-interval=3" in err


def test_a_dry_run_runs_nothing_and_its_commands_work(ncutui, install):
    ncu = install()
    arguments = ("record", "--dry-run", "-o", "new folder/app", "--", "sh", "-c", "echo 'a b' >ran")
    first = ncutui(*arguments).out
    assert ncu.calls == [] and not Path("ran").exists() and not Path("new folder").exists()
    subprocess.run(["sh", "-ec", first], check=True)
    assert Path("ran").read_text() == "a b\n"
    assert len(captured(ncutui, "new folder/app-01.ncu-rep")) == 6

    Path("new folder/app-01.ncu-rep").unlink()
    subprocess.run(["sh", "-ec", ncutui(*arguments).out], check=True)
    assert len(ncu.calls) == 3
    assert len(captured(ncutui, "new folder/app-01.ncu-rep")) == 2


def test_a_dry_run_needs_no_ncu_and_keeps_its_macros(ncutui):
    code, out, err = ncutui("record", "--dry-run", "-k", "blur", "-o", "r%q{RANK}", "./app")
    assert code == 0 and "there is no ncu here" in err
    assert out.startswith("ncu ") and out.endswith(" --export 'r%q{RANK}-01.ncu-rep' ./app\n")
