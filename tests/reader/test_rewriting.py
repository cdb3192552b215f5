"""A report that keeps only some results, held against what ncu_report reads in the originals."""

import subprocess
from pathlib import Path

import pytest

from ncutui.reader.format.rewriting import write_results
from tests.support.reference import ncu_report_facts
from tests.support.reports import findings_of, unpacked
from tests.support.stand_in import on_each_ncu

PARTS = [
    pytest.param({"stalls": [1, 4]}, id="some of one report"),
    pytest.param({"optix_pathtracer": [3]}, id="an OptiX launch"),
    pytest.param({"stalls_basic_set": [2], "stalls": [0, 5]}, id="two reports"),
]


def rewritten(parts):
    for name in parts:
        Path(f"{name}.ncu-rep").write_bytes(unpacked(name))
    write_results(
        [(Path(f"{name}.ncu-rep"), ids) for name, ids in parts.items()], Path("a.ncu-rep")
    )
    return Path("a.ncu-rep")


@pytest.mark.parametrize("parts", PARTS)
def test_nvidias_reader_finds_the_same_results(parts):
    path = rewritten(parts)
    before = [
        facts
        for name, ids in parts.items()
        for facts in ncu_report_facts(f"{name}.ncu-rep", ids)["results"]
    ]
    after = ncu_report_facts(path, range(len(before)))
    assert after["count"] == len(before)
    for old, new in zip(before, after["results"], strict=True):
        assert {**new, "units": None} == {**old, "units": None}


@pytest.mark.parametrize("parts", PARTS)
def test_the_kept_results_have_their_samples_and_findings(parts, reports):
    def told(result):
        return result.name, result.samples, [(it.kind, it.line) for it in findings_of(result)]

    before = [reports.results(name)[index] for name, ids in parts.items() for index in ids]
    after = reports.results(rewritten(parts))
    assert list(map(told, after)) == list(map(told, before)) and not after[0].report.damage


@on_each_ncu
def test_ncu_imports_it(real):
    def imported(path):
        done = subprocess.run([real, "--import", path], capture_output=True, text=True)
        return done.returncode, done.stdout.count("Section: Launch Statistics")

    path = rewritten({"stalls_basic_set": [2], "stalls": [0, 5]})
    if imported("stalls.ncu-rep") != (0, 6):
        pytest.skip("this ncu is older than the reports")
    assert imported(path) == (0, 3)
