import pytest

from ncutui.analysis.sass.calls import live_registers
from ncutui.analysis.sass.dependencies import dependencies
from ncutui.analysis.sass.local_memory import local_uses
from tests.analysis.sass.listings import program, routine


@pytest.mark.parametrize(
    ("listing", "counts"),
    [
        ("MOV R0, 0x1; LDS.64 R2, [R0]; STS [R2], R3; EXIT", [2, 4, 3, 1]),
        ("MOV R0, 0x1; LDS R2, [R0]; STS [RZ], R2; @P0 BRA 0x10; EXIT", [2, 3, 3, 2, 1]),
        ("MOV R0, RZ; @P0 MOV R0, 0x1; NOP; @P1 MOV R0, 0x2; STS [RZ], R0", [2, 2, 2, 2, 2]),
        ("MOV R4, 0x1; NOP; CALL.ABS.NOINC 0x100; EXIT", [2, 2, 2, 1]),
    ],
    ids=["straight", "loop", "predicated", "argument"],
)
def test_live_registers_count_the_operands_and_the_stack_pointer(listing, counts):
    assert routine(listing)[0].liveness.counts == counts


def test_a_callee_counts_what_its_caller_keeps():
    kernel = ["LDS.64 R8, [RZ]", "CALL.REL.NOINC 0x40", "STS.64 [RZ], R8", "EXIT"]
    _, code = program({"kernel": kernel, "callee": ["RET.REL.NODEC R4, 0x0"]})
    assert live_registers(code.routines)[code.routines[1]] == [5]


def test_writers_and_readers_are_found_around_a_loop():
    texts = "MOV R0, 0x1; MOV R2, 0x2; @P1 MOV R2, 0x3; FADD R0, R0, R2; @P0 BRA 0x30; STS [RZ], R0"
    _, code = program({"kernel": [*texts.split(";"), "MOV R0, RZ", "STS [RZ], R0"]})
    found = dependencies(code, "kernel", 0x30)
    assert found.writers == {0x0: ("R0",), 0x10: ("R2",), 0x20: ("R2",), 0x30: ("R0",)}
    assert found.readers == {0x30: ("R0",), 0x50: ("R0",)}


@pytest.mark.parametrize(
    ("listing", "uses"),
    [
        ("STL [R1+0x4], R0; LDL R0, [R1+0x4]", "spill spill"),
        ("STL.64 [R1], R2; LDL R0, [R4]", "array array"),
        ("STL [R1], R2; STL [R1+0x4], R3; LDL R0, [R4]; LDL.LU R3, [R1+0x4]", "array spill " * 2),
        ("STL [R1], R20; LDL R20, [R1]; RET.ABS.NODEC R20, 0x0", "saved saved"),
    ],
)
def test_spills_are_told_from_arrays(listing, uses):
    assert list(local_uses(routine(listing)[0].instructions).values()) == uses.split()
