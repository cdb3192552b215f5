"""Small SASS programs for the tests: written out, or drawn at random."""

import polars as pl
from hypothesis import strategies as st

from ncutui.analysis.sass.blame import Disassembly, analysed
from ncutui.analysis.sass.routine_code import RoutineCode
from ncutui.model.report import Profile, Routine
from ncutui.model.stalls import stall_column

REASONS = ("long_scoreboard", "short_scoreboard", "barrier", "gmma", "sleeping", "drain", "wait")


def routine(listing):
    """Instructions are 0x10 apart. Also gives the index of the one that is marked with `*`."""
    texts = [text.strip() for text in listing.split(";")]
    marked = next((n for n, text in enumerate(texts) if text[0] == "*"), None)
    return RoutineCode(range(0, 16 * len(texts), 16), [text.lstrip("*") for text in texts]), marked


def program(functions, stalls=None, executed=None):
    """The frame and disassembly of `functions`, which lie one after another from address 0.

    `stalls` has samples by (index, reason), and `executed` a count by index, which defaults to 1.
    """
    rows = [(name, text.strip()) for name, texts in functions.items() for text in texts]
    stalls, executed, indices = stalls or {}, executed or {}, range(len(rows))
    text = pl.DataFrame(
        [(16 * n, sass, None, name) for n, (name, sass) in enumerate(rows)],
        Disassembly().text.schema,
        orient="row",
    )
    counts = {stall_column(r): [stalls.get((n, r), 0) for n in indices] for r in REASONS}
    frame = text.select("function", "address").with_columns(
        *(pl.Series(name, column) for name, column in counts.items()),
        file=pl.lit("a.cu"),
        line=pl.Series(indices) + 1,
        inst_executed=pl.Series([executed.get(n, 1) for n in indices]),
    )
    frame = frame.with_columns(samples=pl.sum_horizontal(*counts))
    profile = Profile((), frame, (), None, None)
    parts = [
        analysed(profile, Routine(name, part["address"][0], part["address"][-1] + 16, None), part)
        for (name,), part in text.group_by("function", maintain_order=True)
    ]
    return frame, Disassembly.joined(parts, complete=True)


_FLOW = ("BRA {to}", "@P0 BRA {to}", "@P1 BRA {to}", "BRX R2 -0x10", "EXIT", "@P0 EXIT", "NOP")
_WORK = (
    *("CALL.REL.NOINC {to}", "@P0 CALL.REL.NOINC {to}", "RET.REL.NODEC R{a}, 0x0"),
    *("LDG.E R{a}, [R{b}.64]", "LDS R{a}, [R{b}]", "STG.E [R{a}.64], R{b}", "FADD R{a}, R{b}, 1"),
    *("LDGSTS.E [R{a}], [R{b}.64]", "LDGDEPBAR", "DEPBAR.LE SB0, 0x{a}", "BAR.SYNC 0x0"),
    *("HGMMA.64x8x16.F32 R0, gdesc[UR4], R0, gsb0", "WARPGROUP.DEPBAR.LE gsb0, 0x{a}"),
    *("SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4+0x{a}], R0", "SYNCS.ARRIVE.TRANS64 RZ, [UR4+0x{a}]"),
    *("UTMALDG.2D [UR8], [UR4]", "NANOSLEEP.SYNCS 0x10", "UTMACMDFLUSH", "???"),
)


@st.composite
def instructions(draw, only_flow=False):
    count = draw(st.integers(1, 24))
    forms, small = st.sampled_from(_FLOW if only_flow else _FLOW + _WORK), st.integers(0, 3)
    return [
        draw(forms).format(to=hex(16 * draw(st.integers(0, count))), a=draw(small), b=draw(small))
        for _ in range(count)
    ]
