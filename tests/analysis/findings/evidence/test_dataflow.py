"""The listings are in the forms that nvcc 13 gives for Turing to Blackwell."""

import pytest

from tests.support.evidence import kernel, launch


def followed(listing):
    made = kernel(listing, launch({}))
    return made.dataflow, made.own[-1]


def address_after(listing, access="LDG.E R20, [R2.64]"):
    flow, last = followed(f"{listing}\n{access} | sectors=4")
    return flow.address_of(last)


@pytest.mark.parametrize(
    ("listing", "address"),
    [
        ("IMAD.WIDE R2, R0, R5, c[0x0][0x168]", "[R2]"),
        ("LEA R2, P0, R0, c[0x0][0x168], 0x2", "[R2.64+0x10]"),
        ("IADD3 R2, P0, R0, c[0x0][0x168], RZ", "[R2.64]"),
        ("ULDC.64 UR4, c[0x0][0x168]", "[R2.U32+UR4]"),
        ("LDC.64 R2, c[0x0][0x168]\nIMAD.WIDE R2, R0, 0x4, R2", "desc[UR4][R2.64]"),
        ("LDCU.128 UR8, c[0x0][0x160]\nIADD.64 R2, R6, UR10", "desc[UR8][R2.64]"),
        ("LDCU.64 UR6, c[0x0][0x168]\nULEA UR6, UP0, UR5, UR6, 0x2\nMOV R2, UR6", "[R2.64]"),
        ("MOV R5, c[0x0][0x178]\nIMAD.WIDE R2, R5, 0x4, c[0x0][0x168]", "[R2.64]"),
    ],
)
def test_an_address_belongs_to_the_parameter_that_it_is_an_offset_from(listing, address):
    assert address_after(listing, f"LDG.E.SYS R20, {address}").arrays == {(0, 0x168)}


def test_a_device_array_is_an_array_too():
    assert address_after("LDC.64 R2, c[0x4][0x8]\nIMAD.WIDE R2, R0, 0x4, R2").arrays == {(4, 8)}


@pytest.mark.parametrize(
    ("index", "hashed"),
    [
        ("IMAD R0, R4, -0x61c8864f, RZ", True),
        ("MOV R5, 0x19660d\nIMAD R0, R4, R5, 0x3c6ef35f", True),
        ("IMAD R0, R4, -0x61c8864f, RZ\n@!P1 LOP3.LUT R0, RZ, UR6, RZ, 0x33, !PT", True),
        ("LOP3.LUT R3, R3, R4, RZ, 0x3c, !PT\nLOP3.LUT R0, R5, R3, RZ, 0x3c, !PT", True),
        ("LOP3.LUT R0, R4, UR6, RZ, 0x3c, !PT", False),
        ("SHF.R.U32.HI R6, RZ, 0x1, R6\nLOP3.LUT R0, R4, R6, RZ, 0x3c, !PT", False),
        ("LOP3.LUT R0, R4, 0x1, RZ, 0x3c, !PT\nLOP3.LUT R0, R0, 0x8, RZ, 0x3c, !PT", False),
        ("IMAD.HI R0, R7, 0x2aaaaaab, RZ\nIMAD R0, R0, -0x300, R7", False),
        ("IMAD.WIDE.U32 R0, R7, -0x55555555, RZ", False),
        ("MUFU.RCP R0, R0\nIADD3 R0, R0, 0xffffffe, RZ\nIMAD.HI.U32 R0, R0, R7, RZ", False),
    ],
)
def test_a_hash_is_told_from_a_division_and_from_a_swizzle(index, hashed):
    assert address_after(f"{index}\nIMAD.WIDE R2, R0, 0x4, R8").hashed is hashed


@pytest.mark.parametrize(
    ("listing", "gathered"),
    [
        ("IMAD.WIDE R2, R0, 0x4, R8", True),
        ("@P0 MOV R0, RZ\nIMAD.WIDE R2, R0, 0x4, R8", True),
        ("MOV R0, R7\nIMAD.WIDE R2, R0, 0x4, R8", False),
        ("@P0 MOV R0, R7\n@P0 IMAD.WIDE R2, R0, 0x4, R8", False),
        ("@P0 MOV R0, R7\n@!P0 MOV R0, R9\nIMAD.WIDE R2, R0, 0x4, R8", False),
        ("ISETP.GT.AND P0, PT, R0, RZ, PT\nSEL R2, R8, R10, P0", False),
    ],
)
def test_an_address_is_gathered_while_a_loaded_index_can_reach_it(listing, gathered):
    assert address_after(f"LDG.E R0, [R4.64] | sectors=4\n{listing}").is_data is gathered


@pytest.mark.parametrize(
    ("between", "size"),
    [
        ("@P0 I2F.BF16 R2, RZ", 4),
        ("FSEL R2, R2, RZ, P0", 4),
        ("IMAD.MOV.U32 R2, RZ, RZ, R2", 4),
        ("HADD2.F32 R2, -RZ, R2.H1_H1", 2),
        ("LOP3.LUT R2, R2, 0xffff0000, RZ, 0xc0, !PT", 2),
        ("SHF.L.U32 R2, R2, 0x10, RZ", 2),
        ("FADD R2, R2, 1", None),
    ],
)
def test_loaded_data_stays_what_it_is_until_arithmetic_is_done_on_it(between, size):
    flow, store = followed(f"@!P0 LDG.E R2, [R4.64] | sectors=4\n{between}\nSTS [R0.X4], R2")
    assert flow.accesses[store].stored.element_bytes == size


def test_a_generic_load_of_shared_memory_is_known_by_its_wavefronts():
    assert address_after("LD.E R2, [R4.64] | wavefronts=1").from_shared


@pytest.mark.parametrize(
    ("sass", "is_float", "is_product"),
    [
        ("HFMA2 R4, R2, R3, R4", True, True),
        ("HFMA2.BF16_V2 R7, R7.H0_H0, 1, 1, R13.H0_H0", True, False),
        ("HFMA2.MMA R4, -RZ, RZ, 0, 2.384185791015625e-07", False, False),
        ("HADD2.F32 R2, -RZ, R2.H0_H0", False, False),
        ("IMAD R4, R2, R3, R4", False, True),
        ("IMAD.X R17, R19, 0x1, R5, P2", False, False),
        ("IMAD.WIDE R4, R2, 0x4, R4", False, False),
    ],
)
def test_what_only_looks_like_arithmetic(sass, is_float, is_product):
    _, only = followed(sass)
    assert (only.is_float, only.is_product) == (is_float, is_product)
