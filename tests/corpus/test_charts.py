"""The hardware tables and their charts, over the reports below $NCUTUI_CORPUS."""

import pytest

from tests.analysis.hardware import against_ncu
from tests.support.reports import CORPUS

pytestmark = pytest.mark.corpus
each_report = pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)


def process_id(result):
    return int(result.process.rpartition("[")[2].rstrip("]") or 0)


@each_report
@against_ncu.needs_ncu
def test_roofline_and_memory_equal_what_ncu_prints(path, reports):
    results = reports.results(path)
    if not any(each.report.values(each, ["dram__bytes.sum.per_second"]) for each in results):
        pytest.skip("the report has neither")
    printed = against_ncu.printed_by_ncu(path) or pytest.skip("ncu cannot read the report")
    # ncu numbers the results in order of their process IDs.
    pairs = list(zip(sorted(results, key=process_id), printed.values(), strict=True))
    assert sum(
        against_ncu.check_roofline(*pair) + against_ncu.check_memory(*pair) for pair in pairs
    )
