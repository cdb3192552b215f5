"""The findings against OptiX programs whose fixes were measured."""

from tests.benchmarks.optix import optix_cases


def test_each_mistake_is_found_at_its_line_and_goes_with_its_fix():
    found = optix_cases("optix_cases")
    mistakes = [case for case in found if case.kind != "none"]
    assert (len(found), len(mistakes)) == (6, 5)
    assert [case.kernel for case in found if not case.right_kind or case.left_after_fix] == []
    assert [case.kernel for case in mistakes if not case.right_line] == []
    assert [case.kernel for case in mistakes if not case.within_a_factor_of_two] == []
