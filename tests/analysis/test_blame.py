import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncutui.analysis.sass import operands as sass
from ncutui.analysis.sass.blame import split
from ncutui.analysis.sass.in_flight import InFlight
from ncutui.model.view_options import ViewOptions
from tests.support.reports import analysis_of, line

LONG, SHORT = "long_scoreboard", "short_scoreboard"


def awaited(listing, reason=LONG):
    """Instructions are 0x10 apart, and the one that waits is marked with `*`."""
    texts = [text.strip() for text in listing.split(";")]
    flow = InFlight(range(0, 16 * len(texts), 16), [sass.parse(text.lstrip("*")) for text in texts])
    return flow.awaited(next(n for n, text in enumerate(texts) if text[0] == "*"), reason)


@pytest.mark.parametrize(
    ("text", "writes", "reads"),
    [
        ("@!P0 LDG.E.128 R4, desc[UR4][R2.64+0x10]", "R4 R5 R6 R7", "P0 UR4 UR5 R2 R3"),
        ("LDG.E.SYS R0, [R2]", "R0", "R2 R3"),
        ("STS.64 [R1.X4+0x8], R6", "", "R1 R6 R7"),
        ("IMAD.WIDE.U32 R6, R7, 0x4, R4", "R6 R7", "R7 R4 R5"),
        ("IADD3 R2, P1, R4.reuse, UR6, RZ", "R2 P1", "R4 UR6"),
        ("ISETP.GE.AND P0, PT, R1, c[0x0][0x8], P2", "P0", "R1 P2"),
        ("SHFL.BFLY PT, R5, R0, 0x1, 0x1f", "R5", "R0"),
        ("DFMA R8, -R6, |R4|, 1", "R8 R9", "R6 R7 R4 R5"),
        ("F2F.F64.F32 R6, R3", "R6 R7", "R3"),
        ("F2I.F64.TRUNC R6, R2", "R6", "R2 R3"),
        ("SHF.L.U64.HI R3, R2, 0x2, R5", "R3", "R2 R5"),
        ("LDSM.16.M88.4 R8, [R3+UR4]", "R8 R9 R10 R11", "R3 UR4"),
        ("S2UR UR4, SR_CTAID.X", "UR4", ""),
        ("???", "", ""),
    ],
)
def test_operands(text, writes, reads):
    instruction = sass.parse(text)
    assert (instruction.writes, instruction.reads) == (tuple(writes.split()), tuple(reads.split()))


@given(
    st.lists(
        st.sampled_from(
            [
                "LDG",
                ".64",
                ".WIDE",
                "@P0",
                ",",
                "R1",
                "P1",
                "[",
                "]",
                "BRA",
                "TEX",
                "F2F",
                "0x",
                "MMA",
                ".",
                ";",
            ]
        )
    )
)
def test_any_text_parses(words):
    for text in ("".join(words), " ".join(words)):
        assert all(name[0] in "RUPB" for name in sass.parse(text).writes)


@pytest.mark.parametrize(
    ("listing", "causes"),
    [
        pytest.param("LDG.E.128 R4, [R2.64]; *FADD R0, R7, R1", [0], id="vector"),
        pytest.param("LDG.E R4, [R2.64]; LDL R5, [R1]; *FADD R0, R4, R5", [0, 1], id="two"),
        pytest.param("LDL R4, [R1]; MOV R6, R4; LDL R5, [R1]; *FADD R0, R4, R5", [2], id="read"),
        pytest.param("LDL R4, [R1]; @P0 BRA 0x30; MOV R6, R4; *MOV R7, R4", [0], id="one path"),
        pytest.param(
            "LDL R4, [R1]; @P0 BRA 0x40; MOV R6, R4; BRA 0x50; MOV R8, R4; *MOV R7, R4",
            [],
            id="read on every path",
        ),
        pytest.param("LDL R4, [R1]; *MOV R6, R4; LDL R4, [R1]; @P0 BRA 0x10", [0, 2], id="loop"),
        pytest.param("@P0 LDL R4, [R1]; @!P0 LDL R4, [R2]; *MOV R6, R4", [0, 1], id="predicated"),
        pytest.param("STG.E [R2.64], R4; *MOV R4, RZ", [0], id="overwrites an operand"),
        pytest.param("LDL R4, [R1]; *MOV R4, RZ", [0], id="overwrites a result"),
        pytest.param("LDL R4, [R1]; LDL R5, [R1]; *RET.REL.NODEC R20, 0x0", [1], id="return"),
        pytest.param("LDL R4, [R1]; EXIT; *MOV R6, R4", [], id="after the exit"),
        pytest.param("LDL R4, [R1]; BRX R2, -0x10; EXIT; *MOV R6, R4", [0], id="jump table"),
        pytest.param("LDS R4, [R1]; *MOV R6, R4", [], id="the other scoreboard"),
    ],
)
def test_what_is_awaited(listing, causes):
    assert awaited(listing) == causes


def test_uniform_registers_and_predicates():
    assert awaited("S2UR UR4, SR_CTAID.X; *IMAD R2, R2, UR4, R3", SHORT) == [0]
    assert awaited("FCHK P1, R2, R3; *@P1 BRA 0x0", SHORT) == [0]


@given(st.integers(0, 10**9), st.lists(st.integers(0, 10**9), min_size=1, max_size=8))
def test_a_split_is_exact_and_proportional(count, weights):
    shares = split(count, weights)
    assert sum(shares) == count
    assert min(shares) >= 0
    if any(weights):
        assert all(
            abs(s - count * w / sum(weights)) <= 1 for s, w in zip(shares, weights, strict=True)
        )


@pytest.mark.parametrize(
    ("name", "index", "file", "waits", "loads", "samples"),
    [
        ("stalls", 0, "stalls.cu", 13, 11, 21_431),
        ("optix_pathtracer", 3, "pathtracer.cu", 27, 26, 27_299),
    ],
)
def test_the_planted_loads_are_found(name, index, file, waits, loads, samples, reports):
    analysis = reports.analysis(name, index, blame=True)
    assert analysis.cause_of(line(analysis, file, waits))["line"] == loads
    moved = analysis.causes().filter(
        pl.col("file").str.ends_with(file), line=waits, cause_line=loads
    )
    assert moved["moved"].sum() >= 0.9 * samples
    assert analysis.located_lines().sort("blamed")["line"][-1] == loads


@pytest.mark.parametrize("name", ["stalls", "optix_pathtracer", "lookup_release", "odd_text"])
def test_blame_adds_up_and_is_mostly_resolved(name, reports):
    for result in reports.results(name):
        for suffix in ("", "_not_issued"):
            analysis = analysis_of(result, ViewOptions(not_issued=bool(suffix)), blame=True)
            if not analysis.profile.routines:
                continue
            waits = sum(analysis.total()[f"stall_{reason}{suffix}"] for reason in (LONG, SHORT))
            for view in (analysis.instructions(), analysis.lines(), analysis.functions()):
                assert view["blamed"].sum() == waits
            visible = analysis.hot_instructions()
            assert visible["unresolved"].sum() <= 0.1 * visible["blamed"].sum()
