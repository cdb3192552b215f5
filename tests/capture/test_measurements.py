"""A full capture, with all hidden that a quick one would lack, gives the same advice and charts."""

import re

import pytest

from ncutui.capture import measurements
from ncutui.reader.format.container import Container
from tests.support.reports import SAMPLES, sample

_FULL = [
    *sorted((SAMPLES / "ladders").rglob("*.ncu-repz")),
    *map(sample, ("stalls", "cases_before", "optix_cases")),
]
# These cost no counter, or are the sections' values for each instruction.
_WITH_THE_SECTIONS = re.compile(
    r"(launch|device|profiler|derived|sass)__|group:|breakdown:|memory_|smsp__(pcsamp|branch)_"
    r"|(thread_)?inst_executed"
)


def quick_metrics(result):
    report, asked = result.report, re.compile("|".join(measurements.METRICS))
    names = set(report.metric_names(result))
    kept = {name for name in names if asked.fullmatch(name) or _WITH_THE_SECTIONS.match(name)}
    for section in report.sections(result):
        if section.identifier in measurements.SECTIONS:
            kept.update(name for _, name in section.metrics)
    roofs = [f"breakdown:{name}" for name in kept if f"breakdown:{name}" in names]
    for parts in report.values(result, roofs).values():
        kept.update(parts.split(","))
    return kept


@pytest.mark.parametrize("path", _FULL, ids=lambda path: path.stem)
def test_ncutui_reads_nothing_that_a_quick_capture_lacks(path, ncutui, reports, monkeypatch):
    def tables():
        views = ("kernel", "finding", "unit", "roofline", "memory", "occupancy")
        return {view: ncutui("export", path, "--by", view).rows for view in views}

    results, full = reports.results(path), tables()
    every = {name for result in results for name in result.report.metric_names(result)}
    lacking, string = every.difference(*map(quick_metrics, results)), Container.string
    assert 2 * len(lacking) > len(every)

    def hidden(container, number):
        return f"lacking{number}" if (name := string(container, number)) in lacking else name

    monkeypatch.setattr(Container, "string", hidden)
    assert not ncutui("export", path, "--by", "metric").out.count("sm__inst_executed_pipe_alu.sum.")
    for view, rows in tables().items():
        assert rows == full[view], view
