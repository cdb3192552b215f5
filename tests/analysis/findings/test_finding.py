import pytest

from ncutui.analysis.findings.finding import rough, rough_duration


@pytest.mark.parametrize(
    ("pct", "told"), [(3.2, "~3%"), (7.4, "~5%"), (7.6, "~10%"), (100, "~95%")]
)
def test_a_saving_is_told_in_steps_of_five_and_never_as_all(pct, told):
    assert rough(pct) == told


def test_a_rough_duration_has_two_significant_digits():
    assert [rough_duration(ns) for ns in (876_543, 1_849_000, 72_400)] == [
        "880 us",
        "1.8 ms",
        "72 us",
    ]
