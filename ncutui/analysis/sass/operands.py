"""What a SASS instruction reads, writes and jumps to, as far as its text tells."""

import re
from dataclasses import dataclass
from functools import lru_cache

_INSTRUCTION = re.compile(r"\s*(?:@(!?U?P\w+)\s+)?([A-Z][\w.]*)\s*(.*?)\s*;?\s*$")
_REGISTER = re.compile(r"(desc\[)?\b(U?R|U?P|B)(\d+)\b(\.64|\.U32)?")
_PREDICATE = re.compile(r"U?P(\d|T)$")
_ADDRESS = re.compile(r"0x[0-9a-f]+\b")
_BITS = re.compile(r"[FSU]?(64|128)$")
_TYPE = re.compile(r"B?[FSU](8|16|32|64)$")

BRANCHES = frozenset({"BRA", "JMP"})
INDIRECT_BRANCHES = frozenset({"BRX", "BRXU", "JMX", "JMXU"})
ENDINGS = frozenset({"EXIT", "RET", "KILL"})
TEXTURE = frozenset({"TEX", "TLD", "TLD4", "TXD", "TXQ", "TMML"})
DOUBLE = frozenset({"DADD", "DMUL", "DFMA", "DSETP", "DMNMX", "DMMA"})
_NO_RESULT = BRANCHES | INDIRECT_BRANCHES | ENDINGS | {"CALL", "BAR", "WARPSYNC", "NANOSLEEP"}
# These write a predicate and then a register.
_TWO_RESULTS = TEXTURE | {"SHFL", "ATOM", "ATOMG", "ATOMS", "LOP3", "ULOP3", "MATCH", "SULD", "LDG"}
_CONVERSIONS = frozenset({"F2F", "F2I", "I2F", "FRND"})


@dataclass(frozen=True)
class Instruction:
    opcode: str = ""
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    conditional: bool = False
    target: int | None = None


def _result_count(opcode: str, modifiers: list[str], operands: list[str]) -> int:
    """Results come first. An operand in brackets is an address, which is always read."""
    if opcode in _NO_RESULT or not operands or "[" in operands[0]:
        return 0
    count = 1
    if opcode in _TWO_RESULTS and _PREDICATE.match(operands[0]):
        count += 1
    if opcode in TEXTURE or (opcode == "LDG" and "256" in modifiers):
        count += 1
    # A carry or a second comparison result follows the first result; PLOP3 has only two.
    limit = min(len(operands) - 1, 2 if opcode.endswith(("PLOP3", "VOTE", "VOTEU")) else 3)
    while count < limit and _PREDICATE.match(operands[count]):
        count += 1
    return count


def _conversion_widths(opcode: str, modifiers: list[str]) -> tuple[int, int]:
    """The result's and the source's. A type that is not written is 32 bits wide."""
    types = [name for name in modifiers if _TYPE.match(name)]
    if opcode in ("F2F", "FRND"):
        result, source = types[:1], types[-1:]
    else:
        floats = [name for name in types if "F" in name]
        integers = [name for name in types if "F" not in name]
        result, source = (floats, integers) if opcode == "I2F" else (integers, floats)
    return 1 + ("64" in "".join(result)), 1 + ("64" in "".join(source))


def _widths(opcode: str, modifiers: list[str], count: int) -> list[int]:
    """How many consecutive registers each operand outside brackets stands for."""
    if opcode in _CONVERSIONS:
        result, source = _conversion_widths(opcode, modifiers)
        return [result] + [source] * count
    if opcode.endswith("MMA") and opcode != "DMMA":
        accumulator = 2 if "F16" in modifiers else 4
        factors = [4, 2] if {"16816", "16832", "TF32"} & set(modifiers) else [2, 1]
        return [accumulator, *factors] + [accumulator] * count
    if "WIDE" in modifiers:
        return [2] + [1] * (count - 2) + [2]
    if opcode in DOUBLE or opcode in TEXTURE or (opcode == "CS2R" and "32" not in modifiers):
        return [2] * count
    if opcode in ("LDSM", "STSM"):
        return [int(modifiers[-1]) if modifiers[-1:] in (["2"], ["4"]) else 1] * count
    if opcode in ("SHF", "USHF"):  # the 64 in SHF.L.U64 spans two separate operands
        return [1] * count
    bits = next((int(found[1]) for found in map(_BITS.match, modifiers) if found), 32)
    return [4 if "256" in modifiers else bits // 32] * count


def _registers(operand: str, width: int, wide_addresses: bool) -> list[str]:
    if operand in ("PR", "UPR"):
        return [f"{operand[:-1]}{number}" for number in range(7)]
    names = []
    for descriptor, bank, number, suffix in _REGISTER.findall(operand):
        if not bank.endswith("R"):
            count = 1
        elif "[" in operand:
            count = 2 if descriptor or suffix == ".64" or (wide_addresses and not suffix) else 1
        else:
            count = width
        names += [f"{bank}{int(number) + offset}" for offset in range(count)]
    return names


@lru_cache(maxsize=16384)
def parse(text: str | None) -> Instruction:
    """Text that is no instruction parses to one that does nothing."""
    found = _INSTRUCTION.match(text or "")
    if not found:
        return Instruction()
    guard, mnemonic, rest = found.groups()
    opcode, *modifiers = mnemonic.split(".")
    operands = [operand.strip() for operand in rest.split(",")] if rest else []
    results = _result_count(opcode, modifiers, operands)
    registers = [
        _registers(operand, width, "E" in modifiers)
        for operand, width in zip(operands, _widths(opcode, modifiers, len(operands)), strict=False)
    ]
    target = None
    if opcode in BRANCHES or opcode in ("CALL", "BSSY"):
        addresses = _ADDRESS.findall(rest)
        target = int(addresses[-1], 16) if addresses else None
    return Instruction(
        opcode,
        reads=(
            *_registers(guard or "", 1, False),
            *(name for names in registers[results:] for name in names),
        ),
        writes=tuple(name for names in registers[:results] for name in names),
        # A branch can also take its condition as an operand, or from divergence.
        conditional=guard not in (None, "PT", "UPT") or (opcode in BRANCHES and len(operands) > 1),
        target=target,
    )
