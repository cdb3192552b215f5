"""`ncutui record` with a survey of the whole run: the step, its launches, and what is kept."""

import gzip
import json
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

from ncutui.capture import keeper, processes
from ncutui.capture.tracing import watch
from tests.support import traced_program
from tests.support.stand_in import BLUR, LOGS, SHARPEN, TINY
from tests.support.traces import TRACES

pytestmark = pytest.mark.usefixtures("traced")

FILL, CLEAR, PRODUCT = "_Z4fillPf", "_Z5clearPf", "product"
STEP = [[BLUR, 64, 200_000], [SHARPEN, 8, 100_000], [TINY, 1, 1000]]
SET_UP = [[FILL, 1000, 5_000_000]] * 3 + [[f"init{n % 700}", 1, 20_000] for n in range(1200)]


def trials(count):
    """An autotuner's, of which the second configuration wins."""
    tried = [(16, 900_000), (4, 200_000), (8, 400_000)]
    return [each for one in tried for each in [[CLEAR, 9, 60_000], [PRODUCT, *one]] * count]


WINNER = [[PRODUCT, 4, 200_000]] * 20


def program(launches, *then):
    Path("launches.json").write_text(json.dumps(launches))
    return "-o", "app", "--", sys.executable, "-S", traced_program.__file__, "launches.json", *then


def captured(ncutui, report="app-01.ncu-rep"):
    rows = ncutui("export", report, "--by", "kernel").rows
    return [(row["kernel"], int(row["grid"]), int(row["duration_ns"])) for row in rows]


def files():
    return sorted(path.name for path in Path().glob("app*"))


def test_the_step_is_captured_however_long_the_setting_up(ncutui, install):
    launches = SET_UP + STEP * 30
    ncu = install(launches=launches)
    code, out, err = ncutui("record", *program(launches))
    assert (code, len(ncu.calls), files()) == (0, 1, ["app-01.ncu-rep", "app.survey-01.json.gz"])
    assert captured(ncutui) == [("blur", 64, 200_000), ("fx::sharpen<3>", 8, 100_000)]
    assert "capturing 2 of the 3 kernels in a step that came 30 times" in err
    assert "A step of 3 launches repeats 30 times" in out
    assert "blur (ID 0, 200 us, 66.4% of the steady time" in out and "warning" not in err


def test_the_survey_is_a_trace_as_pytorch_writes_it(ncutui, install):
    install()
    ncutui("record", *program(STEP * 3))
    trace = json.loads(gzip.decompress(Path("app.survey-01.json.gz").read_bytes()))
    assert trace["deviceProperties"][0]["name"] == "NVIDIA H200"
    kernel, call = (
        next(event for event in trace["traceEvents"] if event["cat"] == category)
        for category in ("kernel", "cuda_runtime")
    )
    assert (kernel["name"], kernel["ts"], kernel["dur"]) == ("blur(float*, int)", 2, 200)
    assert (kernel["args"]["grid"], kernel["args"]["block"]) == ([64, 1, 1], [32, 1, 1])
    assert call["name"] == "cudaLaunchKernel"
    assert call["args"]["correlation"] == kernel["args"]["correlation"]


def test_a_named_kernel_gets_the_launch_that_carries_its_time(ncutui, install):
    launches = [[BLUR, 2, 4000]] * 3 + [[BLUR, 256, 2_700_000]] * 10
    install(launches=launches)
    assert ncutui("record", "-k", "blur", *program(launches)).code == 0
    assert captured(ncutui) == [("blur", 256, 2_700_000)]


def test_a_named_kernel_need_not_be_in_the_step(ncutui, install):
    install(launches=SET_UP + STEP * 30)
    ncutui("record", "-k", "^fill$", *program(SET_UP + STEP * 30))
    assert captured(ncutui) == [("fill", 1000, 5_000_000)]


@pytest.mark.parametrize(
    ("second_run", "runs"),
    [
        pytest.param(WINNER, 1, id="cached"),
        pytest.param(trials(100) + WINNER, 1, id="the same trials"),
        pytest.param(trials(90) + WINNER, 1, id="fewer trials"),
        pytest.param(trials(7) + WINNER, 2, id="far fewer trials"),
    ],
)
def test_only_the_winner_of_an_autotuner_is_kept(second_run, runs, ncutui, install):
    ncu = install(launches=second_run)
    code, _, err = ncutui("record", *program(trials(100) + WINNER))
    assert (code, len(ncu.calls), captured(ncutui)) == (0, runs, [("product", 4, 200_000)])
    assert "warning" not in err and files() == ["app-01.ncu-rep", "app.survey-01.json.gz"]


def test_a_winner_that_runs_once_is_preferred_to_its_trials(ncutui, install):
    install(launches=WINNER[:1])
    ncutui("record", *program(trials(100) + WINNER[:1]))
    assert captured(ncutui) == [("product", 4, 200_000)]


def test_a_third_run_adds_to_what_the_second_found(ncutui, install):
    steps = [[BLUR, 64, 200_000], [SHARPEN, 8, 100_000]] * 10
    install(launches=[[SHARPEN, 1, 2000]] * 15 + steps)
    code, _, err = ncutui("record", *program(steps))
    assert code == 0 and "run 3: sharpen<3> came in another order" in err
    assert captured(ncutui) == [("blur", 64, 200_000), ("fx::sharpen<3>", 8, 100_000)]


@pytest.mark.parametrize("other", [[SHARPEN, 1, 100_000], [SHARPEN, 8, 3000]])
def test_a_launch_of_another_shape_or_time_is_never_shown(other, ncutui, install):
    install("2021.1", launches=[STEP[0], other] * 10)
    code, _, err = ncutui("record", *program([other, *STEP * 10]))
    assert code == 0 and "warning: not captured: sharpen<3>" in err
    assert captured(ncutui) == [("blur", 64, 200_000)]


def test_launches_that_the_filter_brings_along_are_dropped(ncutui, install):
    launches = [[BLUR, 1, 2000], [BLUR, 64, 200_000], [SHARPEN, 8, 100_000], [SHARPEN, 1, 2000]] * 9
    ncu = install(launches=launches)
    ncutui("record", *program(launches))
    assert ncu.calls[0]["--launch-count"] == "4"
    assert captured(ncutui) == [("blur", 64, 200_000), ("fx::sharpen<3>", 8, 100_000)]


def test_collectives_are_in_the_survey_and_never_captured(ncutui, install):
    launches = [*STEP, ["ncclDevKernel_AllReduce_Sum_f32_RING_LL", 2, 900_000]] * 5
    install(launches=launches)
    ncutui("record", *program(launches))
    assert [name for name, *_ in captured(ncutui)] == ["blur", "fx::sharpen<3>"]
    assert "AllReduce" in ncutui("summary", "app.survey-01.json.gz").out


def test_when_ncu_fails_the_surveys_summary_still_comes(ncutui, install):
    install(failure=LOGS / "no_permission.log", code=1)
    code, out, err = ncutui("record", *program(STEP * 30))
    assert code == 1 and "A step of 3 launches repeats 30 times" in out
    assert "ERR_NVGPUCTRPERM" in err and err.endswith("ncutui app.survey-01.json.gz\n")


def test_a_name_that_matches_nothing_needs_no_second_run(ncutui, install):
    ncu = install()
    code, _, err = ncutui("record", "-k", "blurr", *program(STEP * 3))
    assert (code, ncu.calls) == (1, []) and "no kernel matches 'blurr'" in err


def test_a_program_that_fails_leaves_no_survey_to_compare_with(ncutui, install):
    ncu = install()
    code, _, err = ncutui("record", *program(STEP * 3, "3"))
    assert (code, ncu.calls, files()) == (1, [], ["app.survey-01.json.gz.failed"])
    assert "the program failed with code 3." in err
    assert ncutui("summary", "app.survey-01.json.gz.failed").code == 0
    assert ncutui("record", "--ncu-arg=--check-exit-code=no", *program(STEP * 3, "3")).code == 0


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_BETWEEN_UPDATES", 0)


LONG_STEP = [[symbol, blocks, 1000 * time] for symbol, blocks, time in STEP]


@pytest.mark.usefixtures("impatient")
def test_an_endless_job_is_ended_once_its_step_has_repeated_enough(ncutui, install):
    ncu = install(launches=LONG_STEP * 3)
    code, out, err = ncutui("record", "--stop-early", *program(LONG_STEP, "forever"))
    assert code == 0 and "so the program is ended" in err and ncu.calls[0]["--kill"] == "yes"
    assert "66.4% of the steady time" in out


def test_silence_ends_a_program_once_it_has_launched_the_named_kernel(ncutui, install, monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_OF_SILENCE", 0.2)
    install(launches=STEP)
    code, out, _ = ncutui("record", "--stop-early", "-k", "blur", *program(STEP, "wait"))
    assert (code, captured(ncutui)) == (0, [("blur", 64, 200_000)])
    assert "%" not in out.partition("blur (ID 0")[2].partition(")")[0]


@pytest.mark.usefixtures("impatient")
def test_ctrl_c_keeps_the_survey_of_a_job_in_its_steps(ncutui, install, monkeypatch):
    follow = watch.Watch._end

    def interrupt(self, reason):
        signal.raise_signal(signal.SIGINT)
        return follow(self, reason) or keeper.STOP

    monkeypatch.setattr(watch.Watch, "_end", interrupt)
    monkeypatch.setattr(processes, "_SECONDS_BETWEEN_POLLS", 0.01)
    ncu = install()
    code, _, err = ncutui("record", *program(LONG_STEP, "forever"))
    assert (code, ncu.calls, files()) == (130, [], ["app.survey-01.json.gz"])
    assert "`--stop-early` would end it here" in err
    assert "A step of 3 launches" in ncutui("summary", "app.survey-01.json.gz").out


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["true"], "the tracer saw no kernel"),
        (["--ncu-arg=--launch-skip=1", "true"], "which launches its --launch-skip chooses"),
        (
            [
                "sh",
                "-c",
                r'cd ${NCUTUI_RECORDS:-.}; printf "!\t1%s\tin use\n" "$0" >1-1.tsv',
                "\t0" * 13,
            ],
            "CUPTI failed: in use",
        ),
    ],
)
def test_where_tracing_cannot_work_ncu_takes_the_survey(words, reason, ncutui, install):
    ncu = install()
    code, _, err = ncutui("record", "-o", "app", *words)
    assert (code, len(ncu.calls), files()) == (0, 2, ["app-01.ncu-rep", "app.survey-01.ncu-rep"])
    assert f"{reason}, so ncu takes the survey" in err


def test_a_dry_run_captures_the_step_of_a_survey_that_has_no_report(ncutui, install):
    install(launches=[])
    ncutui("record", *program(SET_UP + STEP * 30))
    out = ncutui("record", "--dry-run", *program([])).out
    assert BLUR in out and FILL not in out and "--export app-01.ncu-rep" in out


LIBRARYS = "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64_align1"


def profiled_again(recorder, install, before, after):
    """Records a program, and presses P on its heaviest kernel once its launches have changed."""
    again = recorder(install(launches=before), program(before)[3:])
    result = max(again.record(), key=lambda result: result.duration_ns)
    program(after)
    ncu = install(launches=after)
    (later,) = again.record_again(result)
    return (later.name, later.grid[0]), ncu.calls


def test_p_needs_no_new_survey_for_the_users_own_kernel(recorder, install):
    faster = [[BLUR, 32, 9000], *STEP[1:]]
    launch, (call,) = profiled_again(recorder, install, STEP * 9, faster * 9)
    assert launch == ("blur", 32) and "PmSampling" not in call["--section"]
    assert files() == ["app-01.ncu-rep", "app-02.ncu-rep", "app.survey-01.json.gz"]


def test_p_finds_the_kernel_that_a_library_runs_after_an_edit_at_the_call(recorder, install):
    before, after = ([[name, 64, 900_000], *STEP] * 9 for name in (LIBRARYS, "nvjet_tst_192x192"))
    assert profiled_again(recorder, install, before, after)[0] == ("nvjet_tst_192x192", 64)
    assert "app.survey-02.json.gz" in files()


def test_p_finds_the_new_winner_of_an_autotuner(recorder, install):
    after = trials(60) + [[PRODUCT, 8, 400_000]] * 20
    assert profiled_again(recorder, install, trials(100) + WINNER, after)[0] == ("product", 8)


def test_a_real_survey_has_a_graphs_kernels_their_ranges_and_a_forked_child(ncutui):
    rows = ncutui("export", TRACES / "mixed.json.gz", "--by", "kernel").rows
    assert Counter((row["kernel"], row["grid"], row["nvtx"], row["phase"]) for row in rows) == {
        ("in_child", "65536", "", "start"): 9,
        ("scale", "65536", "step", "steady"): 50,
        ("shift", "4096", "step", "steady"): 50,
        ("shift", "65536", "step", "steady"): 50,
    }


def test_the_trials_of_xlas_autotuner_are_no_step(ncutui):
    summary = json.loads(ncutui("summary", TRACES / "xla.json.gz", "--format", "json").out)
    # The program makes ten steps, and compiles in the first.
    assert summary["steady"]["launches"] == 26 and summary["steady"]["repeats"] in (9, 10)
