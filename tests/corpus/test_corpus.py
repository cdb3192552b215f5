"""Over the reports below $NCUTUI_CORPUS, which may be anybody's. Run with `-m corpus`."""

import pytest

from ncutui.analysis.views.registry import VIEWS
from tests.support import checks
from tests.support.explorer import explore, visit_every_view
from tests.support.reports import CORPUS, analysis_of, by, line, spread

pytestmark = pytest.mark.corpus
each_report = pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)


def named(name):
    return next((path for path in CORPUS if path.stem == name), None) or pytest.skip(f"no {name}")


@each_report
def test_agrees_with_ncu_report_and_adds_up(path, reports):
    results = reports.results(path)
    checks.agrees_with_ncu_report(path, results)
    checks.views_add_up(results)


@each_report
def test_every_view_exports(path, reports, ncutui):
    results = reports.results(path)
    for view in VIEWS:
        every = view != "instruction" or len(results) < 40
        for selector in [()] if every else [("-k", result.id) for result in spread(results)]:
            outcome = ncutui("export", path, "--by", view, *selector)
            assert outcome.code == 0
            assert outcome.out.startswith("id,kernel,")
    assert ncutui("check", path).code == 0


@each_report
async def test_every_view_can_be_visited(path, reports):
    async with explore(path) as ui:
        for result in spread(reports.results(path), 40):
            await ui.press("1", ":", *str(result.id), "enter")
            await ui.loaded()
            assert await visit_every_view(ui)


@pytest.mark.parametrize("name", ["triton_softmax", "wide"])
def test_chains_equal_nvdisasms(name, reports):
    assert checks.agrees_with_nvdisasm(reports.results(named(name)))


def test_triton(reports):
    analysis = reports.analysis(named("triton_softmax"), blame=True)
    assert by(analysis.origins(), "origin") == {"user": 5149, "library": 9945}
    assert by(analysis.functions(), "function", "inlined_library") == {"softmax": 9945}
    assert analysis.lines()["file"][0].endswith("standard.py")
    assert "tl.load" in analysis.lines().sort("blamed", descending=True)["source"][0]


def test_wide(reports):
    analysis = reports.analysis(named("wide"))
    assert analysis.total()["samples"] == 836_264
    assert analysis.lines().select("line", "samples").row(0) == (5937, 745)
    assert line(analysis, "wide.cu", 5937)["source"]


def test_train_step_is_all_library_and_has_ranges_and_stacks(reports):
    results = reports.results(named("train_step"))
    assert len(results) == 185
    assert not any(result.has_user_code for result in results)
    assert {result.nvtx for result in results} >= {("forward",), ("backward",), ("step",)}
    stack = results[30].report.stack(results[30])
    assert any(frame.file.endswith("train_step.py") for frame in stack)
    for result in spread(results):
        assert set(analysis_of(result).origins()["origin"]) <= {"library", "unattributed"}


@pytest.mark.parametrize(
    ("name", "index", "samples"),
    [("volta_fortran", 2, 312_936), ("ampere_julia", 0, 48_443), ("volta_2020", 1, 2_373_285)],
)
def test_known_totals(name, index, samples, reports):
    assert reports.analysis(named(name), index).total()["samples"] == samples


def test_older_counter_names(reports):
    lines = reports.analysis(named("volta_2020"), 1).lines()
    assert (lines["global_sectors"].sum(), lines["global_sectors_ideal"].sum()) == (
        2_448_143_563,
        2_052_559_539,
    )
    assert 0 < lines["avg_threads"][0] <= 32


def test_unreadable_sass_leaves_the_lines(ncutui):
    outcome = ncutui("export", named("volta_fortran"), "-k", "2", "--blame", "--top", "1")
    assert "cannot disassemble" in outcome.err
    assert [(row["line"], row["blamed"]) for row in outcome.rows] == [("288", "")]


async def test_moving_through_many_results_ends_on_the_last():
    async with explore(named("train_step")) as ui:
        # A workload opens grouped by name, and `x` passes three more groupings on its way to none.
        await ui.until("by name")
        await ui.press("1", *"xxxx", "g", *"j" * 184)
        await ui.loaded()
        assert "▶ 184" in " ".join(ui.text.split())
        await ui.press("3", "f")
        assert {row["id"] for row in await ui.export()} == {"184"}
