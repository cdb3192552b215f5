"""No sequence of keys and resizes ends in a traceback, or leaves a stale result on screen."""

import os
import random

import pytest

from ncutui.ui.keys import KEYS
from tests.support import training
from tests.support.explorer import explore, visit_every_view

_KEYS = [key.keys.split()[0] for key in KEYS if key.id != "quit"]
_KEYS += ["enter", "escape", "j", "k", "1"] * 3
# These lead to the most screens: the tabs, the listings, the menu and the dialogs with two sides.
_KEYS += ["<", ">", "s", "m", "e", "?"] * 2
_IN_A_DIALOG = ["down", "up", "up", "pageup", "tab", "1", "3", "s"]
_SIZES = [(80, 24), (160, 45), (100, 34), (40, 12), (7, 3)]


async def press_at_random(ui, seed, bursts):
    """Keys come in bursts and never wait for loading, so they meet every stage of it."""
    chooser = random.Random(seed)
    for _ in range(bursts):
        if chooser.random() < 0.08:
            await ui.pilot.resize_terminal(*chooser.choice(_SIZES))
        await ui.press(*chooser.choices(_KEYS, k=chooser.choice([1, 1, 3])))
        if len(ui.app.screen_stack) > 2:
            typed = chooser.choices(_IN_A_DIALOG, k=chooser.randrange(4))
            await ui.press(*typed, "enter")
        while len(ui.app.screen_stack) > 2:
            await ui.press("escape")
        assert ui.text


def shows_what_is_chosen(ui):
    controller = ui.app.screen_stack[1].controller
    choice, analysis = controller.choice, controller.state.analysis
    if analysis is None:
        return False
    baseline = analysis.baseline.results if analysis.baseline else ()
    return (analysis.profile.results, baseline) == choice.on_screen


SETUPS = {
    "one report": (["optix_pathtracer"], None, (80, 24)),
    "a baseline": (["stalls_tuned"], "stalls", (160, 45)),
    "one result each": (["sampling_only"], "sampling_only", (100, 30)),
    "a folder": (["launches", "no_sass", "range_replay", "stalls_basic_set"], None, (100, 30)),
    "a poor baseline": (["stalls_no_lineinfo"], "stalls_source_not_embedded", (40, 12)),
}


@pytest.mark.parametrize("seed", range(int(os.getenv("NCUTUI_MONKEY_SEEDS", "1"))))
@pytest.mark.parametrize("setup", SETUPS)
async def test_random_keys(setup, seed):
    names, baseline, size = SETUPS[setup]
    async with explore(*names, baseline=baseline, size=size, wait=False, as_shipped=True) as ui:
        await ui.until(lambda: len(ui.app.screen_stack) > 1)
        await press_at_random(ui, f"{setup} {seed}", bursts=70)
        await ui.until(lambda: shows_what_is_chosen(ui))


@pytest.mark.parametrize("seed", range(int(os.getenv("NCUTUI_MONKEY_SEEDS", "1"))))
async def test_random_keys_on_calling_lines(seed):
    training.save_sources()
    names = training.eager_report(), training.compiled_report()
    baseline = names[0] if seed % 2 else None
    async with explore(*names, baseline=baseline, size=(100, 30), as_shipped=True) as ui:
        await press_at_random(ui, f"calling lines {seed}", bursts=70)
        await ui.until(lambda: shows_what_is_chosen(ui))


@pytest.mark.parametrize("name", ["stalls_basic_set", "no_sass", "range_replay", "graph"])
async def test_every_view_of_an_incomplete_report(name):
    async with explore(name, size=(80, 24)) as ui:
        assert await visit_every_view(ui) >= 10
