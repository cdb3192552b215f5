import pytest

from ncutui.analysis.sass.awaited import Awaited
from tests.analysis.sass.listings import routine

LONG, SHORT = "long_scoreboard", "short_scoreboard"
COPY = "LDGSTS.E [R0], [R2.64]; LDGDEPBAR"
PRODUCT = "HGMMA.64x8x16.F32 R24, gdesc[UR8], R24"
TMA = "UTMALDG.2D [UR8], [UR4]"
TRY = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR6{}], R4"


def ask(listing, question, *arguments, never=()):
    code, marked = routine(listing)
    executed = [int(index not in never) for index in range(len(code.addresses))]
    return question(Awaited(code, executed), marked, *arguments)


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
        pytest.param(
            "@P0 LDL R4, [R1]; @!P0 MOV R4, RZ; LDL R7, [R1]; *MOV R6, R4", [0], id="else"
        ),
        pytest.param("LDL R4, [R1]; @P0 BRA 0x20; STL [R1], R0; *NOP", [2], id="no name, near"),
        pytest.param("STG.E [R2.64], R4; LDL R5, [R1]; *MOV R4, RZ", [0], id="operand"),
        pytest.param("LDL R4, [R1]; LDL R5, [R1]; *MOV R4, RZ", [0], id="overwrites a result"),
        pytest.param("LDL R4, [R1]; LDL R5, [R1]; *RET.REL.NODEC R20, 0x0", [1], id="return"),
        pytest.param("LDL R4, [R1]; EXIT; *MOV R6, R4", [], id="after the exit"),
        pytest.param("LDL R4, [R1]; BRX R2, -0x10; EXIT; *MOV R6, R4", [0], id="jump table"),
        pytest.param("LDS R4, [R1]; *MOV R6, R4", [], id="the other scoreboard"),
        pytest.param("DADD R4, R2, R2; LDL R7, [R1]; *MOV R6, R4", [0], id="slow doubles"),
        pytest.param("LDS R8, [R4]; LDL R7, [R1]; *MOV R4, RZ", [0], id="any slow reader"),
        pytest.param("*MOV R6, R0; LDL R4, [R1]; STL [R1], R0; BRA 0x0", [1], id="no name, loop"),
        pytest.param(f"{COPY}; {COPY}; DEPBAR.LE SB0, 0x0; *NOP", [0, 2], id="all copies"),
        pytest.param(f"{COPY}; {COPY}; DEPBAR.LE SB0, 0x1; *NOP", [0], id="older copies"),
        pytest.param(
            f"{COPY}; {COPY}; DEPBAR.LE SB0, 0x1; *NOP; {COPY}; @P0 BRA 0x40",
            [0, 2, 6],
            id="pipeline",
        ),
        pytest.param(
            "LDL R4, [R1]; @P0 CALL.REL.NOINC 0x30; BRA 0x0; *MOV R6, R4; EXIT",
            [0],
            id="a call that leaves a loop",
        ),
    ],
)
def test_long_scoreboard(listing, causes):
    assert ask(listing, Awaited.on_scoreboard, LONG) == causes


@pytest.mark.parametrize(
    ("listing", "causes"),
    [
        ("S2UR UR4, SR_CTAID.X; LDS R0, [R1]; *IMAD R2, R2, UR4, R3", [0]),
        ("FCHK P1, R2, R3; LDS R0, [R1]; *@P1 BRA 0x0", [0]),
        ("LDS R4, [R1]; LDS R5, [R1+0x4]; MUFU.RCP R6, R0; *FFMA R0, R4, R5, R6", [1, 2]),
    ],
)
def test_short_scoreboard(listing, causes):
    assert ask(listing, Awaited.on_scoreboard, SHORT) == causes


def test_a_debug_build_waits_at_the_next_instruction():
    code, _ = routine("STL [R1], R4; LDL R2, [R1]; LDL R4, [R1]")
    answers = [Awaited(code, [1] * 3, debug).on_scoreboard(2, LONG) for debug in (False, True)]
    assert answers == [[0], [1]]


def test_what_never_ran_is_no_cause():
    listing = "LDL R4, [R1]; @P0 BRA 0x30; LDL R4, [R2]; *MOV R6, R4"
    assert ask(listing, Awaited.on_scoreboard, LONG, never=[2]) == [0]


@pytest.mark.parametrize(
    ("listing", "causes"),
    [
        ("BAR.SYNC 0x0; BAR.SYNC 0x0; BAR.ARV 0x1, 0x40; NOP; *NOP", [1]),
        (f"BAR.SYNC 0x0; {PRODUCT}; {PRODUCT}, gsb0; *WARPGROUP.DEPBAR.LE gsb0, 0x0", [1, 2]),
        (f"{PRODUCT}.gsb0; {PRODUCT}.gsb0; WARPGROUP.DEPBAR.LE gsb0, 0x1; *NOP", [0]),
        ("NOP; *NOP", []),
    ],
)
def test_barriers(listing, causes):
    assert ask(listing, Awaited.at_barrier) == causes


@pytest.mark.parametrize("offsets", [("+0x10", "+0x20"), ("", "")], ids=["by offset", "by role"])
def test_a_consumer_waits_for_copies_and_a_producer_for_its_consumer(offsets):
    full, empty = offsets
    consumer = f"{TRY.format(full)}; {PRODUCT}; SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR6{empty}], RZ"
    producer = f"{TRY.format(empty)}; SYNCS.ARRIVE.TRANS64 RZ, [UR6{full}], R4; {TMA}; {TMA}"
    assert ask(f"@P0 BRA 0x50; *{consumer}; EXIT; {producer}; EXIT", Awaited.behind) == [7, 8]
    assert ask(f"@P0 BRA 0x50; {consumer}; EXIT; *{producer}; EXIT", Awaited.behind) == [3]


def test_drain_goes_to_the_stores_since_the_last_load():
    listing = "STG.E [R2], R0; LDG.E R0, [R2]; STG.E [R2], R0; REDG.E.ADD [R4], R0; EXIT; *NOP"
    assert ask(listing, Awaited.draining) == [2, 3]
