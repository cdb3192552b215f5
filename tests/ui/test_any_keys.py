"""No sequence of keys ends in a traceback."""

import random

import pytest

from ncutui.ui.keys import KEYS
from tests.support.explorer import explore, visit_every_view

_KEYS = [key.keys.split()[0] for key in KEYS if key.id != "quit"] + ["enter", "escape", "j"] * 4


async def press_at_random(ui, seed, count):
    chooser = random.Random(seed)
    for _ in range(count):
        await ui.press(chooser.choice(_KEYS))
        if len(ui.app.screen_stack) > 2:
            await ui.press(
                *chooser.choices(["down", "1", "3", "s"], k=chooser.randrange(3)), "enter"
            )
        while len(ui.app.screen_stack) > 2:
            await ui.press("escape")
        assert ui.text


@pytest.mark.parametrize(
    ("names", "baseline", "size"),
    [
        (["optix_pathtracer"], None, (80, 24)),
        (["stalls_tuned"], "stalls", (160, 45)),
        (["launches", "no_sass", "range_replay", "stalls_basic_set"], None, (100, 30)),
        (["stalls_no_lineinfo"], "stalls_source_not_embedded", (40, 12)),
    ],
)
async def test_random_keys(names, baseline, size):
    async with explore(*names, baseline=baseline, size=size, wait=False) as ui:
        await ui.until("1 Kernels")
        await press_at_random(ui, seed=len(names[0]), count=120)
        assert ui.app.is_running


@pytest.mark.parametrize("name", ["stalls_basic_set", "no_sass", "range_replay", "graph"])
async def test_every_view_of_an_incomplete_report(name):
    async with explore(name, size=(80, 24)) as ui:
        assert await visit_every_view(ui) >= 10
