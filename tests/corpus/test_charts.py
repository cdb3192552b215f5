"""The hardware tables and their charts, over the reports below $NCUTUI_CORPUS."""

import re

import polars as pl
import pytest

from ncutui.analysis.views.registry import VIEWS
from ncutui.queries.inputs import load
from ncutui.queries.request import Request
from ncutui.ui.charts import loading, names
from ncutui.ui.widgets.spans import width_of
from tests.analysis.hardware import against_ncu
from tests.corpus.test_corpus import named
from tests.support.reports import CORPUS, spread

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
    pairs = [(each, printed[at]) for at, each in enumerate(sorted(results, key=process_id))]
    assert sum(
        against_ncu.check_roofline(*pair) + against_ncu.check_memory(*pair) for pair in pairs
    )


@each_report
def test_every_chart_draws_or_says_what_is_missing(path, reports):
    results = reports.results(path)
    pages = [loading.launches_page(results, lambda: None)]
    for result in spread(results, 20):
        analysis = load(Request(VIEWS[names.FLAME]), [result], lambda _: None)
        pages.append(loading.flame_page(analysis))
        for name in names.TITLES.keys() - {names.FLAME}:
            pages += [loading.hardware_page(name, result, old) for old in (None, results[0])]
    for page in pages:
        assert page.chart or re.search(
            "--section|--set|NaN|nothing in the|has samples|needs .* or later", " ".join(page.notes)
        )
        for width, height in ((76, 20), (156, 27)):
            lines = page.lines(width, height)
            assert len(lines) <= height
            assert max(map(width_of, lines)) <= width
            assert not page.chart or len(lines) >= 5
            assert not re.search(
                r"\b(None\b(?! of)|nan\b)", str([text for line in lines for text in line])
            )


def test_library_frames_around_a_lambda_stay_the_librarys(reports):
    chart = loading.flame_page(reports.analysis(named("solver"), 2)).chart
    origins = chart.table.filter(pl.col("inclusive") > 19_000)["origin"].to_list()
    assert origins == ["library"] * (len(origins) - 1) + ["user"]
