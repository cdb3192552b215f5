"""OptiX launches for the rules, constructed from listings like those of `evidence.py`.

A program is split after each `RET`. The launch has 8,000 blocks of 256 threads, so `x=1` is once
for each of its launch indices.
"""

from dataclasses import replace

import polars as pl

from ncutui.analysis.findings import ranking
from ncutui.analysis.findings.evidence.assembly import kernel_of
from ncutui.analysis.sass.blame import Disassembly, analysed
from ncutui.model.names import INTERNAL_NAME
from ncutui.model.report import Optix, Routine
from ncutui.model.stalls import stall_column
from tests.support.evidence import constructed, launch

WARPS = 8000 * 8


def _parts(text, result):
    """Each routine with its SASS."""
    ends = text["sass"].str.starts_with("RET").shift(fill_value=False).cum_sum()
    seen = set()
    for (name, _), part in text.with_columns(part=ends).group_by(
        "function", "part", maintain_order=True
    ):
        start, last = part["address"][0], part["address"][-1]
        yield Routine(name, start, last + 16, result, is_entry=name not in seen), part.drop("part")
        seen.add(name)


def optix_kernel(listing, source="", withheld_samples=9000, withheld_instructions=4000, **launched):
    """NVIDIA's code has so many samples, and runs so many instructions for each warp."""
    values = launch({"issue": 50}, **launched)
    result, readings, profile, code = constructed(
        listing, values, source=source, optix=Optix.LAUNCH
    )
    if withheld_instructions:
        own = profile.frame["inst_executed"].sum()
        values["smsp__inst_executed.sum"] = own + withheld_instructions * WARPS
    internal = {
        "address": 1 << 20,
        "function": INTERNAL_NAME,
        "calls": [],
        **dict.fromkeys(("function_origin", "origin"), "internal"),
        **dict.fromkeys(("samples", stall_column("wait")), withheld_samples),
    }
    frame = pl.concat([profile.frame, pl.DataFrame([internal], profile.frame.schema)])
    parts = list(_parts(code.text, result))
    profile = replace(profile, frame=frame, routines=tuple(routine for routine, _ in parts))
    code = Disassembly.joined([analysed(profile, *part) for part in parts], complete=True)
    return kernel_of(result, readings, profile, code)


def optix_finding(rule, listing, source="", **options):
    return next(
        iter(ranking.ranked(optix_kernel(listing, source, **options), rules=[rule]).findings), None
    )
