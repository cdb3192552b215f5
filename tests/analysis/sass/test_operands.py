import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.analysis.sass.opcodes import OPCODES
from ncutui.analysis.sass.operands import parse


def names(text):
    """`R4-7` stands for R4 to R7."""
    for word in text.split():
        first, _, last = word.partition("-")
        bank = first.rstrip("0123456789")
        start = int(first[len(bank) :])
        yield from (f"{bank}{number}" for number in range(start, int(last or start) + 1))


@pytest.mark.parametrize(
    ("text", "writes", "reads"),
    [
        ("@!P0 LDG.E.128 R4, desc[UR4][R2.64+0x10]", "R4-7", "P0 UR4-5 R2-3"),
        ("LDG.E.SYS R0, [R2]", "R0", "R2-3"),
        ("LDG.E.ENL2.256 R4, R8, desc[UR4][R14.64]", "R4-11", "UR4-5 R14-15"),
        ("STS.64 [R1.X4+0x8], R6", "", "R1 R6-7"),
        ("IMAD.WIDE.U32 R6, R7, 0x4, R4", "R6-7", "R7 R4-5"),
        ("IMAD.WIDE.U32 R20, P0, R18, R7, R20", "R20-21 P0", "R18 R7 R20-21"),
        ("IADD3 R2, P1, R4.reuse, UR6, RZ", "R2 P1", "R4 UR6"),
        ("ISETP.GE.AND P0, PT, R1, c[0x0][0x8], P2", "P0", "R1 P2"),
        ("SHFL.BFLY PT, R5, R0, 0x1, 0x1f", "R5", "R0"),
        ("DFMA R8, -R6, |R4|, 1", "R8-9", "R6-7 R4-5"),
        ("F2F.F64.F32 R6, R3", "R6-7", "R3"),
        ("F2I.F64.TRUNC R6, R2", "R6", "R2-3"),
        ("SHF.L.U64.HI R3, R2, 0x2, R5", "R3", "R2 R5"),
        ("LDSM.16.M88.4 R8, [R3+UR4]", "R8-11", "R3 UR4"),
        ("S2UR UR4, SR_CTAID.X", "UR4", ""),
        ("HGMMA.64x128x16.F32 R24, gdesc[UR8].tnspB, R24.gsb0", "R24-87", "UR8-11 R24-87"),
        ("HGMMA.64x16x16.F16 R24, R28, gdesc[UR8], R24, gsb0", "R24-27", "R28-31 UR8-11 R24-27"),
        ("HMMA.1688.F32.TF32 R4, R8, R2, R4", "R4-7", "R8-11 R2-3 R4-7"),
        ("IMMA.8816.S8.S8 R4, R0.ROW, R7.COL, R4", "R4-5", "R0 R7 R4-5"),
        ("DMMA.16x8x8 R8, R16, R4, R8", "R8-15", "R16-23 R4-7 R8-15"),
        ("QMMA.16832.F32.E4M3.E4M3 R4, R8, R2, R4", "R4-7", "R8-11 R2-3 R4-7"),
        ("LDTM.16dp128bit.x2 R8, tmem[UR5+0x8]", "R8-11", "UR5"),
        ("FFMA2 R12, R4.F32x2.HI_LO, R13.F32, R6.F32x2.HI_LO", "R12-13", "R4-5 R13 R6-7"),
        ("ATOMG.E.ADD.F32x4.FTZ.RN.STRONG.GPU PT, R4, [R2.64], R8", "R4-7", "R2-3 R8-11"),
        ("ATOMS.CAST.SPIN P0, [R3], R4, R5", "P0", "R3 R4 R5"),
        ("MATCH.ANY.U64 R0, R4", "R0", "R4-5"),
        ("TLD.LZ RZ, R7, R12, UR4, 1D, 0x1", "R7", "R12 UR4-5"),
        ("LDGSTS.E.BYPASS.128 [R35], desc[UR14][R18.64], P0", "", "R35 UR14-15 R18-19 P0"),
        ("UTMALDG.2D [UR12], [UR6]", "", "UR12-15 UR6-7"),
        ("???", "", ""),
    ],
)
def test_operands(text, writes, reads):
    assert (parse(text).writes, parse(text).reads) == (tuple(names(writes)), tuple(names(reads)))


@pytest.mark.parametrize(
    ("text", "space", "size"),
    [
        ("LDG.E.U8 R0, [R2.64]", "global", 1),
        ("STL.128 [R1], R4", "local", 16),
        ("LDSM.16.M88.2 R8, [R3]", "shared", 8),
        ("REDG.E.ADD.F64.RN.STRONG.GPU [R2.64], R4", "global", 8),
        ("FADD R0, R1, R2", None, None),
    ],
)
def test_what_is_accessed(text, space, size):
    assert (parse(text).entry.space, parse(text).access_bytes) == (space, size)


_MODIFIERS = re.findall(r"\.\w*", ".64.WIDE.E.F64.256.16816.64x256x8.x128.2D.SCR.")
_OPERANDS = ["R1", "P1", "PT", "PR", "UR4", "[R2.64]", "0x", "0x3", "2D", *"[],;-"]


@settings(derandomize=True, max_examples=400)
@given(
    st.sampled_from(["", "@P0 ", "@"]),
    st.sampled_from([*OPCODES, "NEW"]),
    st.lists(st.sampled_from(_MODIFIERS), max_size=3),
    st.lists(st.sampled_from(_OPERANDS) | st.text(max_size=3), max_size=10),
)
def test_any_text_parses(guard, opcode, modifiers, words):
    for operands in ("".join(words), ", ".join(words)):
        for text in (operands, f"{guard}{opcode}{''.join(modifiers)} {operands}"):
            each = parse(text)
            assert all(name[0] in "RUPB" for name in each.reads + each.writes)
            assert each.access_bytes is None or each.access_bytes > 0
