"""Which result opens, what it is compared with, and that the order of events cannot change it."""

import threading

import pytest

from ncutui.model.errors import UsageError
from ncutui.reader.report_file import ReportFile
from ncutui.ui.explorer import scanning
from tests.support.builder import Builder
from tests.support.explorer import explore
from tests.support.reports import sample


@pytest.mark.parametrize("first_rows_come_early", [True, False])
@pytest.mark.parametrize("user_moves", [True, False])
async def test_either_order_of_the_start_up_race(first_rows_come_early, user_moves, monkeypatch):
    """The report's rows reach the screen either before the baseline is read, or with it."""
    monkeypatch.setattr(scanning, "_FIRST_BATCH_SECONDS", -1 if first_rows_come_early else 1e9)
    baseline_may_come = threading.Event()
    read_baseline = scanning.all_results

    def held_back(*arguments):
        baseline_may_come.wait()
        return read_baseline(*arguments)

    monkeypatch.setattr(scanning, "all_results", held_back)
    async with explore("sampling_only", baseline="sampling_only", wait=False) as ui:
        try:
            await ui.until("gather" if first_rows_come_early else "1 Kernels")
            if user_moves:
                await ui.press("1", "j", "3")
            if user_moves and first_rows_come_early:
                await ui.until("Top stall")
        finally:
            baseline_may_come.set()
        await ui.until("vs sampling_only")
        await ui.loaded()
        await ui.press("f")
        (row,) = await ui.export()
        assert (row["before_samples"], row["after_samples"]) == ("32659", "32659")


async def test_a_late_answer_about_an_earlier_choice_is_dropped(monkeypatch):
    entered, release = threading.Event(), threading.Event()
    profile = ReportFile.profile

    def slow(report, result):
        if result.id == 1 and not release.is_set():
            entered.set()
            release.wait()
        return profile(report, result)

    async with explore("stalls", selector="0") as ui:
        await ui.judged()
        monkeypatch.setattr(ReportFile, "profile", slow)
        try:
            await ui.press("1", "j")
            await ui.until(entered.is_set)
            await ui.press("k", "u")
        finally:
            release.set()
        await ui.loaded()
        assert "out[i] = value * scale" in ui.cursor


async def test_a_comparison_opens_on_the_largest_change():
    async with explore("stalls_tuned", baseline="stalls") as ui:
        assert "▶ 0 gather 246 us 76.5 us -68.9%" in ui.words


async def test_the_kernel_with_the_most_time_over_its_launches_opens(tmp_path):
    builder = Builder().kernel("once", duration=5000.0).kernel("cublasGemm", duration=9e9)
    for duration in (2000.0, 3000.0, 2000.0):
        builder.kernel("often", duration=duration)
    async with explore(builder.save(tmp_path / "r")) as ui:
        assert "▶ 3 often" in ui.words


async def test_no_kernel_opens_before_the_whole_list_is_known(tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "_FIRST_BATCH_SECONDS", -1)
    rest_may_come, each_result = threading.Event(), scanning.each_result

    def held_back(report):
        for result in each_result(report):
            yield result
            rest_may_come.wait()

    monkeypatch.setattr(scanning, "each_result", held_back)
    builder = Builder().kernel("brief", duration=2600.0).kernel("heavy", duration=9e4)
    async with explore(builder.save(tmp_path / "r"), wait=False) as ui:
        try:
            await ui.until("0 brief")
            assert ui.app.screen.controller.state.results == ()
            await ui.press("r")
        finally:
            rest_may_come.set()
        await ui.until(lambda: "▶ 1 heavy" in ui.words)
        await ui.until("3 Source   ranked lines")


@pytest.mark.parametrize(
    ("often", "selector", "cursor", "more"),
    [
        (20, None, "▶ 20x ▸ often", "20 launches merged"),
        (40, None, "▶ 41 often", "40x ▾ often"),
        (20, "often", "▶ 41 often", "42 often"),
        (9, None, "▶ 41 often", "42 often"),
    ],
)
async def test_a_long_list_of_repeats_opens_grouped_by_name(
    often, selector, cursor, more, tmp_path
):
    builder = Builder().kernel("once", duration=9000.0)
    for name, duration in [("brief", 10.0)] * 40 + [("often", 2000.0)] * often:
        builder.kernel(name, duration=duration)
    async with explore(builder.save(tmp_path / "r"), selector=selector) as ui:
        assert cursor in ui.words
        assert more in ui.words
        assert ("by name" in ui.words) == (often > 9 and not selector)


@pytest.fixture
def changed_kernels(tmp_path):
    before = Builder().kernel("same").kernel("untimed", duration=None).kernel("gone")
    after = Builder().kernel("same", duration=500.0).kernel("untimed").kernel("fresh")
    return before.save(tmp_path / "before.ncu-rep"), after.save(tmp_path / "after.ncu-rep")


async def test_the_screen_and_diff_agree_on_removed_and_untimed_kernels(changed_kernels, ncutui):
    before, after = changed_kernels
    printed = ncutui("diff", before, after, "--by", "kernel").rows
    statuses = {row["kernel"]: (row["status"], row["change_pct"]) for row in printed}
    assert statuses == {
        "same": ("", "-50.0"),
        "untimed": ("", ""),
        "fresh": ("added", ""),
        "gone": ("removed", ""),
    }
    async with explore(after, baseline=before) as ui:
        assert "gone 1.00 us removed" in ui.words
        await ui.press("1")
        shown = await ui.export()
        assert [{name: row[name] for name in printed[0]} for row in shown] == printed
        await ui.press("G")
        await ui.until("only in the baseline")


async def test_a_renamed_kernel_pairs_and_says_so(tmp_path):
    paths = [
        Builder().kernel(name, stalls={"wait": {16: samples}}, starts=[16]).save(tmp_path / name)
        for name, samples in (("blur_double", 4000), ("blur_float", 1000))
    ]
    async with explore(paths[1], baseline=paths[0]) as ui:
        assert "Comparing blur_float with blur_double" in ui.text
        assert "4,000 1,000 -75.0%" in ui.cursor


async def test_pairs_can_be_named(changed_kernels):
    before, after = changed_kernels
    async with explore(after, baseline=before, pairs=[("gone", "fresh")]) as ui:
        assert "fresh 1.00 us 1.00 us 0.0%" in ui.words
        assert "removed" not in ui.text


async def test_a_pair_that_names_no_kernel_is_an_error():
    async with explore("stalls", baseline="stalls", pairs=[("nope", "gather")], wait=False) as ui:
        await ui.until(lambda: ui.app.return_value)
        assert isinstance(ui.app.return_value, UsageError)
        assert "no result matches 'nope'" in str(ui.app.return_value)


async def test_all_listed_results_as_one_profile(reports):
    results = reports.results("stalls")
    async with explore(sample("stalls")) as ui:
        await ui.press("A")
        await ui.until("6 launches merged")
        await ui.loaded()
        await ui.press("f")
        assert {"gather", "collatz"} <= {row["function"] for row in await ui.export()}
        await ui.press("A")
        await ui.loaded()
        assert "merged" not in ui.text
        assert len({row["id"] for row in await ui.export()} & {str(r.id) for r in results}) == 1
