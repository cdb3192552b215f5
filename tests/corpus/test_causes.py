"""Against the tables from NVIDIA's GUI below $NCUTUI_CORPUS. Run with `-m corpus`."""

import os

import pytest

from tests.benchmarks.causes import beside_the_gui, close_registers, confirmed_share, references

pytestmark = pytest.mark.corpus
REFERENCES = list(references(os.environ["NCUTUI_CORPUS"])) if os.getenv("NCUTUI_CORPUS") else []


@pytest.mark.parametrize("reference", REFERENCES, ids=lambda reference: reference[0].stem)
def test_blame_is_confirmed(reference, reports):
    table, report, number = reference
    assert confirmed_share(beside_the_gui(table, reports.results(report)[number])) >= 0.9


@pytest.mark.skipif(not REFERENCES, reason="no tables from the GUI")
def test_live_registers_are_close(reports):
    counts = [
        close_registers(beside_the_gui(table, reports.results(report)[number]))
        for table, report, number in REFERENCES
    ]
    assert sum(close for close, _ in counts) >= 0.9 * sum(count for _, count in counts)
