"""Whole screens as text. `NCUTUI_UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
from pathlib import Path

import pytest

from tests.support import training
from tests.support.explorer import explore
from tests.support.workloads import PLANAR, saved_report

SNAPSHOTS = Path(__file__).with_name("snapshots")
# Each visit's report, its options, and the keys that lead from one pinned screen to the next.
VISITS = {
    "optix": ("optix_marble_before", {}, {"start": "", "finding": "w", "functions": "f"}),
    "call_tree": (
        "stalls",
        {"selector": "call_tree"},
        {
            "source": "",
            "mixed": "s",
            "sass": "s",
            "ptx": "s",
            "ranked": "r",
            "functions": ">",
            "calls": "i",
            "mix": "I",
        },
    ),
    "loops": ("cases_before", {"selector": "horner"}, {"tree": "L", "kernels": "1z"}),
    "baseline": ("stalls_tuned", {"baseline": "stalls"}, {"start": ""}),
    "no_samples": ("stalls_basic_set", {}, {"start": ""}),
    "no_lines": ("stalls_no_lineinfo", {"selector": "call_tree"}, {"start": ""}),
    "dialogs": (
        "launches",
        {"selector": "1"},
        {
            "menu": "tm",
            "help": ["escape", "?"],
            "glossary": ["tab"],
            "export": ["escape", "r", "v", "j", "e", "tab"],
        },
    ),
    "workload": (PLANAR, {}, {"start": "", "finding": "Aw"}),
    "library": (
        training.eager_report,
        {"selector": "5"},
        {"start": "", "finding": "w", "backward": "1kk3"},
    ),
    "generated": (training.compiled_report, {"selector": "0"}, {"start": "", "source": "s"}),
}


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids="{0[0]}x{0[1]}".format)
@pytest.mark.parametrize("visit", VISITS)
async def test_screens(visit, size, reports):
    report, options, steps = VISITS[visit]
    path = SNAPSHOTS / "{}-{}x{}.txt".format(visit, *size)
    screens = []
    if report is PLANAR:
        report = saved_report(Path("eager.ncu-rep"), PLANAR)
    elif callable(report):
        training.save_sources()
        report = report()
    if visit == "library":
        training.save_survey(report, reports.results(report))
    async with explore(report, size=size, **options) as ui:
        await ui.judged()
        for name, keys in steps.items():
            await ui.press(*keys)
            await ui.loaded()
            await ui.laid_out()
            screens += [f"# {name}", *(line.rstrip() for line in ui.lines), ""]
    if os.getenv("NCUTUI_UPDATE_SNAPSHOTS"):
        path.write_text("\n".join(screens), encoding="utf-8")
    assert "\n".join(screens) == path.read_text(encoding="utf-8")
