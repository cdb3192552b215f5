"""The edit, profile, look loop."""

from pathlib import Path

import pytest

from ncutui.ui import messages
from tests.support.explorer import explore
from tests.support.reports import sample, unpacked


def capture(name, packed=False, replace=False):
    """As `ncu -f` does: into the same file, or into a new one of the same name."""
    path = Path("run.ncu-rep")
    if replace:
        path.unlink(missing_ok=True)
    path.write_bytes(sample(name).read_bytes() if packed else unpacked(name))
    return path


@pytest.mark.parametrize(("packed", "replace"), [(False, False), (True, False), (False, True)])
async def test_reading_again_keeps_the_kernel_and_the_line(packed, replace):
    async with explore(capture("stalls", packed), selector="histogram") as ui:
        await ui.press("1", "g", "3")
        await ui.loaded()
        await ui.press(":", *"14", "enter")
        line = ui.cursor_text.partition(" 14 ")[2]
        assert "file changed" not in ui.text
        capture("stalls_tuned", packed, replace)
        await ui.until("file changed: R reads it again")
        await ui.press("R")
        await ui.until("gather: 246 us to 76.5 us (-68.9%)")
        await ui.loaded()
        assert "file changed" not in ui.text
        assert "last run 246 us → 76.5 us -68.9%" in ui.words
        assert "▶ 0 gather" in ui.words
        assert ui.cursor_text.partition(" 16 ")[2] == line


async def test_the_baseline_stays():
    async with explore(capture("stalls"), baseline="stalls", selector="gather") as ui:
        assert "246 us 246 us 0.0%" in ui.words
        capture("stalls_tuned")
        await ui.press("R")
        await ui.until(lambda: "246 us 76.5 us -68.9%" in ui.words)
        await ui.loaded()
        assert "21,534 4,799 -77.7%" in ui.cursor


async def test_a_marked_baseline_follows_its_launch():
    async with explore(capture("launches"), selector="0") as ui:
        await ui.press("B", "j", "j")
        await ui.until("-89.3%")
        capture("launches", replace=True)
        await ui.press("R")
        await ui.until("Read again")
        await ui.loaded()
        assert "vs 0 relax" in ui.text
        assert "33,913" in ui.cursor


@pytest.mark.parametrize("rerun", ["stalls_tuned", "launches"])
@pytest.mark.parametrize("message", [messages.BaselineChosen, messages.ResultChosen])
async def test_a_choice_that_the_rereading_overtakes_means_the_new_result(message, rerun):
    async with explore(capture("stalls"), selector="transpose") as ui:
        gather = ui.app.screen.controller.choice.scan.results[0]
        capture(rerun, replace=True)
        await ui.press("R")
        await ui.until("Read again")
        ui.app.screen.post_message(message(gather))
        await ui.laid_out()
        await ui.loaded()
        assert "cannot be read" not in ui.text
        sign = "▶ 0 gather" if message is messages.ResultChosen else "vs 0 gather"
        assert (sign in ui.words) == (rerun == "stalls_tuned")


async def test_a_file_that_is_not_ready_changes_nothing():
    async with explore(capture("stalls"), selector="gather") as ui:
        Path("run.ncu-rep").write_bytes(b"")
        await ui.press("R")
        await ui.until("Not read again: run.ncu-rep: the file is empty")
        assert "21,534" in ui.cursor
        await ui.press("1", "j")
        await ui.until("changed")
        assert "damaged" not in ui.text
        capture("stalls_tuned")
        await ui.press("R")
        await ui.until("Read again. transpose")


async def test_a_kernel_that_is_gone_gives_way_to_another():
    async with explore(capture("stalls"), selector="gather") as ui:
        capture("launches")
        await ui.press("R")
        await ui.until("launches.cu")
        assert "▶ 0 relax" in ui.words


async def test_a_users_own_binding_wins_and_the_action_stays_in_the_palette():
    async with explore(capture("stalls"), selector="gather", keys={"ranked": "R"}) as ui:
        capture("stalls_tuned")
        await ui.until("file changed: Ctrl+P reads it again")
        await ui.press("R")
        assert "3 Source   ranked lines" in ui.text
        await ui.command("report again")
        await ui.until("76.5 us")


async def test_reading_again_explains_the_change_and_lists_that_of_every_kernel():
    async with explore(capture("cases_before"), selector="moments", size=(160, 45)) as ui:
        await ui.until("Register spills")
        capture("cases_after", replace=True)
        await ui.press("R")
        await ui.until(lambda: "fixed Register spills: estimated ~95%, saved 96%" in ui.words)
        assert "local accesses 13.6 GB → none" in ui.words
        assert "1.05 ms 63.8 us -93.9%" in ui.words
        assert ui.words.index("0 row_sums") < ui.words.index("2 moments")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_a_baseline_tells_what_was_fixed_and_what_is_next(size):
    async with explore("optix_marble_after", baseline="optix_marble_before", size=size) as ui:
        await ui.until(lambda: "fixed Doubles in float code:" in ui.words)
        assert "estimated ~55%, saved 49%" in ui.words
        assert "~30% Precise sine or cosine" in ui.words
        assert "① is new" in ui.words
