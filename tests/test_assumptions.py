import pytest

from tests.support.assumptions import FACTS, modules, unexplained_numbers, unnamed_numbers


@pytest.mark.parametrize("numbers_of", [unnamed_numbers, unexplained_numbers])
def test_every_assumption_has_a_name_and_a_reason(numbers_of):
    found = [each for path in modules() if path != FACTS for each in numbers_of(path)]
    assert list(map(str, found)) == []


def test_a_bare_threshold_and_a_constant_without_a_comment_are_noticed(tmp_path):
    path = tmp_path / "rule.py"
    path.write_text(
        "# A reason.\nFIRST = 3\nSECOND = (4, 5)\n\nTHIRD = 6\n\n"
        "def find(text):\n    return 100 * int(text[3:], 16) / 2 > 0.7\n"
    )
    assert [each.node.value for each in unnamed_numbers(path)] == [0.7]
    assert [each.owner for each in unexplained_numbers(path)] == ["THIRD"]
