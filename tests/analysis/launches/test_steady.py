from itertools import groupby

import pytest

from ncutui.analysis.launches.outliers import outliers
from ncutui.analysis.launches.steady import phase_of, steady_of
from tests.support.traces import (
    NOT_REPEATING,
    REPEATING,
    Program,
    overlap_pct,
    saved_trace,
    surveyed,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", REPEATING)
def test_the_steady_part_is_the_real_work(shape, seed):
    run = REPEATING[shape](Program(seed))
    steady = [run[each.id] for each in steady_of(surveyed(run)).part.results]
    real = [each for each in run if each.is_real]
    assert overlap_pct(steady, real) >= 90
    assert sum(each.is_real for each in steady) >= 0.75 * max(len(steady), len(real))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", NOT_REPEATING)
def test_a_run_without_one_step_has_no_steady_part(shape, seed):
    assert steady_of(surveyed(NOT_REPEATING[shape](Program(seed)))) is None


def step_and_repeats(run, limit=None):
    steady = steady_of(surveyed(run, limit))
    return steady and (steady.launches, steady.repeats)


@pytest.mark.parametrize("layers", [1, 6])
def test_a_step_that_accumulates_ends_with_the_optimiser(layers):
    it = Program(0, layers)
    step = (it.forward + it.backward) * 4 + it.optimiser
    assert step_and_repeats(it.start_up() + step * 5) == (len(step), 5)


def test_an_evaluation_is_steady_and_no_part_of_a_step():
    it = Program(0, layers=3)
    run = (it.step * 10 + it.forward * 4) * 4 + it.step * 5
    steady = steady_of(surveyed(run))
    assert (steady.launches, steady.repeats) == (len(it.step), pytest.approx(44, abs=1))
    assert len(steady.part.results) >= len(run) - len(it.step)


def test_steps_count_however_few_come_between_evaluations():
    it = Program(0, layers=6)
    run = it.step * 5 + (it.forward * 3 + it.step * 2) * 2 + it.forward + it.step
    assert step_and_repeats(run) == (len(it.step), pytest.approx(10, abs=1))


def test_trials_between_steps_have_the_phase_of_the_start(reports, tmp_path):
    run = REPEATING["compiled again"](Program(0, layers=2))
    phases = list(map(phase_of, reports.results(saved_trace(tmp_path / "run.json", run))))
    assert [phase for phase, _ in groupby(phases)] == ["start", "steady", "start", "steady"]
    assert phases.count("steady") == pytest.approx(sum(each.is_real for each in run), abs=2)


def test_a_step_of_many_layers_is_not_taken_for_one_layer():
    it = Program(0, layers=32)
    assert step_and_repeats(it.forward * 3) == (len(it.forward), 3)


def test_a_survey_that_was_cut_needs_a_long_step_that_was_still_running():
    it = Program(0)
    run = it.kernels("fill", 5) * 80 + it.kernels("once", 9, (1, 2))
    assert step_and_repeats(run) == (5, 80)
    assert step_and_repeats(run, limit=len(run)) is None
    assert step_and_repeats(run[:301], limit=301) == (5, 60)
    assert step_and_repeats(run[:2] * 150, limit=300) is None


@pytest.mark.parametrize("count", [1, 2])
def test_too_few_launches_repeat_nothing(count):
    assert step_and_repeats(Program(0).kernels("only", 1) * count) is None


def test_a_long_launch_that_comes_in_each_step_is_no_outlier(reports, tmp_path):
    norm, product, last = Program(0).kernels("layer", 3)
    step = [norm, product] * 3 + [norm._replace(us=4 * norm.us), product, last]
    run = step * 8
    run[19] = product._replace(us=5 * product.us)
    results = reports.results(saved_trace(tmp_path / "run.json", run))
    assert [each.id for each in outliers(results)] == [19]
