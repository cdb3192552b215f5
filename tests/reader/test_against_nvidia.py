import pytest

from tests.support import checks
from tests.support.reports import ALL_SAMPLES

each_sample = pytest.mark.parametrize("path", ALL_SAMPLES, ids=lambda path: path.stem)


@each_sample
def test_counts_values_and_rules_equal_ncu_reports(path, reports):
    checks.agrees_with_ncu_report(path, reports.results(path))


@each_sample
def test_every_view_adds_up_to_the_total(path, reports):
    checks.views_add_up(reports.results(path))


@each_sample
def test_chains_equal_nvdisasms(path, reports):
    without_lines = ("optix", "no_sass", "no_lineinfo", "range_replay", "models")
    compared = checks.agrees_with_nvdisasm(reports.results(path))
    assert compared or any(word in path.name for word in without_lines)
