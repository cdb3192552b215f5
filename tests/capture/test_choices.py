"""The parts of a recording that are pure: reading the log, and choosing names and launches."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncutui.capture import choice, progress, selection
from ncutui.capture.log import Log
from ncutui.capture.request import Request, run_name
from ncutui.capture.sampling import sampling_interval
from ncutui.model.report import Optix
from ncutui.model.survey import survey_of
from tests.support.reports import Reports
from tests.support.stand_in import LOGS

ALL_LOGS = [path.read_bytes() for path in sorted(LOGS.glob("*.log"))]


def parsed(*pieces):
    log = Log(Path("absent"))
    for piece in pieces:
        log.feed(piece)
    return log


@given(st.sampled_from(ALL_LOGS), st.integers(1, 90))
def test_a_log_reads_the_same_in_any_pieces(data, size):
    whole = parsed(data)
    pieces = parsed(*(data[at : at + size] for at in range(0, len(data), size)))
    assert vars(pieces) == vars(whole)


def test_launches_and_their_passes():
    replays = parsed((LOGS / "by_kernel_id.log").read_bytes()).replays
    assert [each.kernel for each in replays] == ["aa", "aa", "tt<2>", "tt<2>"]
    assert (
        parsed(b'==PROF== Profiling "void ns::tt<(int)2>(int)" - 3: 0%').replays[0].kernel
        == "tt<2>"
    )
    in_named_stream = b'==PROF== Profiling "1:14 (Stream #0: compute):ns::tt(int):2": 0%'
    assert parsed(in_named_stream).replays[0].kernel == "tt"
    replays = parsed((LOGS / "interrupted.log").read_bytes()).replays
    assert [(each.kernel, each.passes) for each in replays] == [("work", 13), ("work", None)]


def test_progress_names_the_kernel_and_how_far_it_is(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_UPDATES", 0)
    log, said = parsed(), []
    poll = progress.DetailProgress(log, said.append, "capture", limit=1, stops=False)
    for piece in (
        b'==PROF== Profiling "1:7:_Z4blurPf:2": 0%',
        b"....50%",
        b"....100% - 9 passes\n",
    ):
        log.feed(piece)
        poll()
        poll()
    assert [line.removeprefix("capture: ") for line in said] == [
        "launch 1, blur: replaying",
        "launch 1, blur: 50% of its passes",
        "launch 1, blur: captured in 9 passes",
        "done; the program runs on to its end, which `--stop-early` would skip",
    ]


@pytest.mark.parametrize(
    ("logged", "words"),
    [
        ("", "has not used CUDA yet"),
        ("==PROF== Connected to process 7 (app)\n", "busy with work that is not captured"),
        ('==PROF== Connected to process 7\n==PROF== Profiling "spin": 0%', "spin may be slow"),
    ],
)
def test_a_silent_run_says_once_what_it_may_wait_for(logged, words, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_OF_SILENCE", 0)
    said = []
    poll = progress.SurveyProgress(parsed(logged.encode()), said.append, "run", 9, stops=False)
    for _ in range(3):
        poll()
    assert len(said) == 1 and words in said[0]


def test_a_silent_run_names_the_process_that_holds_ncus_lock(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_OF_SILENCE", 0)
    log, said = parsed(b"==PROF== Connected to process 7 (app)\n"), []
    poll = progress.SurveyProgress(log, said.append, "run", 9, stops=False)
    with Path("nsight-compute-lock").open("w"):
        poll()
        poll()
    assert "another ncu holds" in said[0] and f"(process {os.getpid()})" in said[0]


@pytest.fixture(scope="module")
def launch():
    with Reports() as reports:
        real = reports.results("launches")[0]

        def make(symbol, nanoseconds, blocks=1, **more):
            facts = {"name": symbol, "symbol": symbol, "grid": (blocks,)} | more
            return replace(real, duration_ns=nanoseconds, **facts)

        yield make


def surveyed(launches, nvtx=None):
    numbered = [replace(launch, id=number) for number, launch in enumerate(launches)]
    return choice.surveyed_kernels(survey_of(numbered, None), nvtx)


@pytest.mark.parametrize(
    ("launches", "number"),
    [
        ([(50, 1)], 1),
        ([(900, 1), (100, 1), (100, 1)], 2),
        ([(900, 64), (10, 1), (10, 1)], 1),
        ([(10, 1), (10, 1), (400, 64), (400, 64)], 3),
        ([(10, 1), (10, 1), (10, 1), (300, 1), (310, 1)], 4),
        ([(900, 1), (120, 1), (250, 1), (250, 1), (250, 1)], 3),
        ([(900, 1), (200, 1), (100, 1), (100, 1), (100, 1)], 3),
    ],
)
def test_the_launch_is_warm_and_stands_for_most_of_the_time(launches, number, launch):
    kernels = surveyed([launch("a", 1000 * time, blocks) for time, blocks in launches])
    assert selection.launch_numbers(kernels) == [number]


@given(
    st.lists(
        st.tuples(st.sampled_from("abcd"), st.integers(0, 1000), st.integers(1, 3)), min_size=1
    )
)
def test_every_kernel_gets_a_typical_launch(launch, launches):
    kernels = surveyed([launch(*each) for each in launches])
    numbers = selection.launch_numbers(kernels)
    assert len(numbers) <= sum(1 + kernel.is_tuned for kernel in kernels)
    for kernel in kernels:
        replayed = [it for number, it in enumerate(kernel.launches, 1) if number in numbers]
        assert kernel.among(replayed)


def test_a_range_chooses_the_kernels_and_their_launches(launch):
    forward = [launch("a", 900), launch("a", 900), launch("b", 5000)]
    backward = [launch(name, 10, nvtx=("backward",)) for name in "aa"]
    kernels = surveyed(forward + backward, "backward")
    (chosen,) = choice.worth_capturing(kernels, None)
    assert (chosen.first.symbol, chosen.total_ns) == ("a", 20)
    assert selection.launch_numbers([chosen]) == [3]


def test_the_users_kernel_is_captured_and_an_optix_build_is_not(launch):
    library = [launch(f"library{n}", 1000 - n, has_user_code=False) for n in range(6)]
    others = [launch("mine", 1), launch("optixAccelBuild", 9000, optix=Optix.BUILD)]
    chosen = choice.worth_capturing(surveyed(library + others), None)
    assert [kernel.first.name for kernel in chosen] == [*(f"library{n}" for n in range(4)), "mine"]


def test_an_edit_may_change_the_parameters_unless_kernels_share_the_name(launch):
    names = {"_Z4blurPf": "blur", "_Z6blur_yPf": "blur_y", "_Z1fILi1EEvv": "f<1>"}
    names["_Z1fILi2EEvv"] = "f<2>"
    kernels = surveyed([launch(each, 5, name=names[each]) for each in names])

    def matched(kernel):
        options = dict(selection.after_edit(kernel, 1, kernels, Request((), Path())).options)
        pattern = options["--kernel-id"].split(":")[3]
        return [each for each in (*names, "_Z4blurPKfi") if re.search(pattern, each)]

    assert matched(kernels[0]) == ["_Z4blurPf", "_Z4blurPKfi"]
    assert matched(kernels[2]) == ["_Z1fILi1EEvv"]


@pytest.mark.parametrize(
    ("microseconds", "interval"),
    [([5], 3), ([5, 1000], 3), ([5, 3000], 4), ([5, 16_000], None), ([200], None), ([0], None)],
)
def test_short_kernels_are_sampled_more_unless_a_long_one_would_overflow(
    microseconds, interval, launch
):
    assert sampling_interval([launch("a", 1000 * each) for each in microseconds]) == interval


@pytest.mark.parametrize(
    ("given_name", "program", "name"),
    [
        (None, "./build/app data.py", "app"),
        (None, "python3.12 -u src/train.py --out x.py", "train"),
        (None, "python -m models.train", "models_train"),
        (None, "mpirun -np 2 /bin/true", "true"),
        (None, "./-50%", "50"),
        ("a.survey", "./app", "a_survey"),
        ("runs/", "./app", "runs/app"),
        ("v1.2.ncu-rep", "./app", "v1.2"),
    ],
)
def test_the_name_of_a_run(given_name, program, name):
    assert run_name(given_name, program.split()) == Path(name)
