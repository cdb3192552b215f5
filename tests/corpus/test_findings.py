"""Findings and summaries of the reports below $NCUTUI_CORPUS. Run with `-m corpus`."""

import pytest

from ncutui.export.summaries import render_summaries
from ncutui.prose.size import MOST_BYTES
from ncutui.queries.summary import summaries_of
from tests.corpus.test_corpus import each_report, named
from tests.support.reports import findings_of
from tests.support.wording import assert_well_worded

pytestmark = pytest.mark.corpus


@each_report
def test_the_summary_is_short(path, reports):
    summary = summaries_of(reports.results(path))
    for format_name in ("text", "markdown", "json"):
        assert 0 < len(render_summaries(summary, format_name, limited=True).encode()) < MOST_BYTES
    for kernel in summary.reports[0].kernels:
        assessment = kernel.assessment
        texts = [text for each in assessment.findings for text in (each.evidence, each.advice)]
        assert_well_worded([*texts, *assessment.about_the_kernel, *assessment.about_the_capture])
        is_done = assessment.note.startswith(("Near its floor", "At its roof"))
        assert is_done is (assessment.outcome == "near_floor")


@pytest.mark.parametrize(
    ("name", "index", "kind"),
    [
        ("sobelDouble", 0, "double_precision"),
        ("transposeCoalesced", 0, "bank_conflicts"),
        ("triton_matmul", 0, "async_wait"),
        ("triton_matmul", 1, "tensor_pipeline"),
    ],
)
def test_known_causes(reports, name, index, kind):
    assert findings_of(reports.results(named(name))[index])[0].kind == kind


@pytest.mark.parametrize(
    ("name", "index", "most_pct"),
    [
        ("addConstDouble3", 0, 15),
        ("triton_matmul", 0, 20),
        *(("compiled_block", index, 20) for index in (4, 5, 6)),
    ],
)
def test_no_false_alarms(reports, name, index, most_pct):
    found = findings_of(reports.results(named(name))[index])
    assert [each for each in found if each.saving_pct >= most_pct] == []


def test_the_backward_pass_of_a_norm_is_not_told_to_batch_its_calls(reports):
    assert findings_of(reports.results(named("train_step"))[78]) == []
