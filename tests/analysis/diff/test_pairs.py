"""A pair is two launches that do the same job."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ncutui.analysis.diff.comparison import RunComparison
from ncutui.analysis.diff.gate import regressions
from ncutui.analysis.diff.pairing import pair_up
from tests.support.programs import Launch, numbered, recorded, report

_RUNS = count(1)
with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def compare(reports):
    def of(*paths):
        before, after = (reports.results(path.resolve()) for path in paths)
        return RunComparison(before, after, pair_up(before, after))

    return of


def ids(runs):
    return [(old.id, new.id) for old, new in runs.paired]


def grids(*blocks):
    return [Launch("k", 1000, each) for each in blocks]


@pytest.mark.parametrize("flags", [None, "--set full"])
@pytest.mark.parametrize(
    ("before", "after", "pairs"),
    [
        ([100], [25], [(0, 0)]),
        ([100, 200], [200, 400], [(0, 0), (1, 1)]),
        ([4, 900], [900], [(1, 0)]),
        ([4, 900], [900, 4], [(1, 0), (0, 1)]),
        ([4, 900, 900], [8, 1800], [(0, 0), (1, 1)]),
    ],
    ids=["a new grid", "doubled grids", "a warm-up less", "another order", "fewer launches"],
)
def test_a_changed_grid_pairs_and_a_moved_launch_is_followed(before, after, pairs, flags, compare):
    runs = compare(report("a", grids(*before), flags), report("b", grids(*after), flags))
    assert ids(runs) == pairs


def test_a_grid_that_was_capped_pairs_by_its_place(compare):
    runs = compare(report("a", grids(132, 900), "-f"), report("b", grids(132, 132), "-f"))
    assert ids(runs) == [(0, 0), (1, 1)]


MIXED = [Launch("k", 50_000, 900)] * 2 + [Launch("k", 1000, 4)] * 40


@pytest.mark.parametrize("surveyed", [True, False])
def test_a_large_launch_and_a_small_one_are_no_pair(surveyed, compare):
    sides = [
        recorded(run, MIXED, {number}) if surveyed else report(str(run), *numbered(MIXED, {number}))
        for run, number in ((1, 2), (2, 3))
    ]
    runs = compare(*sides)
    assert (runs.paired, len(runs.mismatched)) == ([], 1)


def test_the_surveys_vouch_for_a_new_grid_at_another_place(compare):
    tuned = [each._replace(blocks=each.blocks * 3) for each in MIXED]
    before = recorded(1, MIXED, {5})
    assert ids(compare(before, recorded(2, tuned, {9}))) == [(0, 0)]
    assert ids(compare(before, recorded(3, tuned, {2}))) == []


@pytest.mark.parametrize(("instructions", "is_pair"), [(150, True), (151, False)])
def test_one_grid_at_two_places_pairs_if_the_work_is_near(instructions, is_pair, compare):
    before = report("a", [("k", 10, 132, 100)], "-k k -c 1")
    after = report("b", [("k", 10, 132, instructions)], "-k k -s 4 -c 1")
    assert bool(compare(before, after).paired) is is_pair


@pytest.mark.parametrize(("instructions", "is_pair"), [(120, True), (900, False), (None, False)])
def test_two_grids_at_unknown_places_pair_only_if_the_work_is_near(instructions, is_pair, compare):
    before = report("a", [("k", 10, 4, instructions and 100)], "-c 1")
    assert (
        bool(compare(before, report("b", [("k", 10, 9, instructions)], "-s 7")).paired) is is_pair
    )


@pytest.mark.parametrize(("second_ns", "is_pair"), [(1500, True), (1501, False)])
def test_the_survey_tells_apart_the_jobs_of_one_grid(second_ns, is_pair, compare):
    program = [("k", 1000, 132), ("k", second_ns, 132)]
    assert bool(compare(recorded(1, program, {1}), recorded(2, program, {2})).paired) is is_pair


def test_a_kernel_that_both_runs_launch_is_not_the_new_name_of_another(compare):
    program = [("blur", 900), ("_Z4tileILi4EEvv", 50), ("_Z4tileILi8EEvv", 100)]
    runs = [recorded(run, program, {1}, [launch[0]]) for run, launch in enumerate(program, 1)]
    assert not compare(runs[0], runs[1]).paired
    assert not compare(runs[1], runs[2]).paired


def test_two_operators_of_a_library_are_no_pair_even_if_each_is_its_only_one(compare):
    add, multiply = (
        f"_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_{name}IfEEEEvv"
        for name in ("15CUDAFunctor_add", "11FillFunctor")
    )
    runs = compare(report("a", [(add, 1), ("k", 1)]), report("b", [(multiply, 1), ("k", 1)]))
    assert ids(runs) == [(1, 1)]


JOBS = st.builds(
    lambda name, size, by_grid: Launch(name, 1000 * size, size if by_grid else 132, 77 * size),
    st.sampled_from("ab"),
    st.sampled_from([1, 4, 50]),
    st.booleans(),
)
PROGRAMS = st.lists(JOBS, min_size=1, max_size=8)
NUMBERS = st.sets(st.integers(1, 4), min_size=1)


@st.composite
def captures(draw, program):
    """Draws a function that saves some of a program's launches in one of the usual ways."""
    numbers, limit = draw(NUMBERS) | {1} if draw(st.booleans()) else draw(NUMBERS), draw(NUMBERS)
    skip = draw(st.integers(0, len(program) - 1))
    numbers = numbers if numbered(program, numbers)[0] else {1}
    ways = [
        lambda run, launches: recorded(run, launches, numbers),
        lambda run, launches: report(str(run), *numbered(launches, numbers)),
        lambda run, launches: report(str(run), launches, "--set full"),
        lambda run, launches: report(str(run), launches[: max(limit)], f"-c {max(limit)}"),
        lambda run, launches: report(str(run), launches[skip:], f"-s {skip}"),
    ]
    way = draw(st.sampled_from(ways))
    return lambda launches: way(next(_RUNS), launches)


@with_files
@given(PROGRAMS, st.data())
def test_an_unchanged_program_shows_no_change_whatever_was_captured(compare, program, data):
    runs = compare(*(data.draw(captures(program))(program) for _ in "12"))
    assert all(old.duration_ns == new.duration_ns for old, new in runs.paired)
    assert not any(change and change.ns for change in (runs.change, runs.surveyed()))


@with_files
@given(PROGRAMS, PROGRAMS, st.data())
def test_swapping_the_sides_inverts_the_ratio(compare, first, second, data):
    paths = [data.draw(captures(program))(program) for program in (first, second)]
    forward, backward = compare(*paths), compare(*paths[::-1])
    assert sorted(ids(forward)) == sorted(pair[::-1] for pair in ids(backward))
    assert forward.change == (backward.change and backward.change[::-1])
    # Surveys are measured in the earlier run's steps, so only their ratio stays the same.
    one, other = forward.surveyed(), backward.surveyed()
    assert (one is None) == (other is None)
    if one:
        assert one.after_ns * other.after_ns == pytest.approx(
            one.before_ns * other.before_ns, rel=0.002
        )


@with_files
@given(PROGRAMS, PROGRAMS, st.sampled_from([1.03, 1.4, 10]), st.data())
def test_a_slower_launch_never_makes_the_gate_pass(compare, first, second, factor, data):
    baseline, capture = data.draw(captures(first))(first), data.draw(captures(second))
    slower, at = list(second), data.draw(st.integers(0, len(second) - 1))
    slower[at] = slower[at]._replace(ns=slower[at].ns * factor)
    if regressions(compare(baseline, capture(second)), 5):
        assert regressions(compare(baseline, capture(slower)), 5)
