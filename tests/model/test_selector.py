import pytest

from tests.support.builder import Builder
from tests.support.reports import sample


def ids(ncutui, report, selector):
    return [int(row["id"]) for row in ncutui("export", report, "--by=kernel", "-k", selector).rows]


@pytest.mark.parametrize(
    ("selector", "expected"), [("1-4", [1, 2, 3, 4]), ("0-1, 5", [0, 1, 5]), ("4-99", [4, 5])]
)
def test_ranges_of_ids(selector, expected, ncutui):
    assert ids(ncutui, sample("stalls"), selector) == expected


def test_a_name_wins_over_a_range_but_not_over_an_id(ncutui, tmp_path):
    path = Builder().kernel("a").kernel("b").kernel("stage 0-1").save(tmp_path / "r")
    assert (ids(ncutui, path, "0-1"), ids(ncutui, path, "1")) == ([2], [1])


@pytest.mark.parametrize(
    "selector",
    ["a{99999999999}", "(" * 3000 + ")" * 3000, "9" * 5000, f"a{{{'9' * 5000}}}", "4-1"],
    ids=lambda selector: selector[:12],
)
@pytest.mark.parametrize("command", [["export"], ["summary"], ["diff", sample("stalls")], []])
def test_a_hopeless_selector_is_a_short_usage_error(command, selector, ncutui):
    code, _, error = ncutui(*command, sample("stalls"), "-k", selector)
    assert (code, error.count("\n")) == (2, 1)
    assert len(error) < 400
