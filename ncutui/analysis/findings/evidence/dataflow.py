"""Where the values of a kernel come from, followed through the instructions that ran.

The walk is in address order, and goes through each loop a second time, so that what one trip
leaves for the next is seen. Branches are not told apart, so this is evidence and no proof.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ncutui.analysis.findings.evidence.instruction import Executed, summed
from ncutui.analysis.hardware.architectures import WORD_BYTES
from ncutui.analysis.hardware.readings import ratio
from ncutui.analysis.sass.opcodes import Category, Flow, Space
from ncutui.analysis.sass.operands import Instruction

_REGISTER = re.compile(r"\bU?R\d+")
_DESCRIPTOR = re.compile(r"desc\[\w+\]")
_PARAMETER = re.compile(r"c\[0x0\]\[(0x[0-9a-f]+)\]")
_PREDICATE = re.compile(r"!?U?P[\dT]")
# A hash multiplies by an odd constant of at least seven hexadecimal digits. No stride is like that.
_HASH_FACTOR = re.compile(r"-?0x[0-9a-f]{6,}[13579bdf]")
# The truth tables of LOP3 that are an exclusive or.
_EXCLUSIVE_OR = ("0x3c", "0x5a", "0x66", "0x96")
# These pass on a pointer that is in any operand, and the others only one that they add.
_ADDITIONS = ("IADD", "IADD3", "VIADD", "MOV", "SEL", "R2UR")
# What takes one of two 16-bit numbers out of a word: a shift by 16, or a mask of the upper half.
_UNPACKING = {"SHF": "0x10", "SHL": "0x10", "IMAD": "0x10000", "LOP3": "0xffff0000"}


class Source(NamedTuple):
    """What is known of a value."""

    # The kernel's parameters that it is an offset from, by their place among the parameters.
    arrays: frozenset[int] = frozenset()
    load: Executed | None = None  # the last global load that it was computed from
    from_shared: bool = False  # whether it was computed from a load of shared memory
    hashed: bool = False
    # If it is loaded data with no arithmetic done on it yet, the bytes of one element of that.
    element_bytes: int | None = None


_UNKNOWN = Source()


class Access(NamedTuple):
    address: Source
    # The instructions that last wrote the registers of its address, and that address as text.
    # Accesses with an equal `key` go to the same place until one of those runs again.
    key: tuple[str, tuple[Executed, ...]]
    stored: Source = _UNKNOWN


def _merged(sources: Iterable[Source]) -> Source:
    load, from_shared, hashed = None, False, False
    for each in sources:
        if each.load and (load is None or (each.load.address or 0) > (load.address or 0)):
            load = each.load
        from_shared, hashed = from_shared or each.from_shared, hashed or each.hashed
    return (
        Source(frozenset(), load, from_shared, hashed)
        if load or from_shared or hashed
        else _UNKNOWN
    )


def registers_in(operand: str) -> list[str]:
    """The first register of each that it names, without an access's descriptor."""
    return _REGISTER.findall(_DESCRIPTOR.sub("", operand))


def inputs_of(code: Instruction) -> list[str]:
    """The operands after the result, without predicates."""
    return [each for each in code.operands if not _PREDICATE.fullmatch(each)][1:]


def _hashes(code: Instruction) -> bool:
    if code.opcode == "LOP3":
        return any(table in code.operands[-2:] for table in _EXCLUSIVE_OR)
    # A division by a constant multiplies too, but keeps the upper half of the product.
    lower_half = code.opcode == "IMAD" and not {"HI", "WIDE", "MOV"} & set(code.modifiers)
    return lower_half and any(map(_HASH_FACTOR.fullmatch, inputs_of(code)[:2]))


def _added_operands(code: Instruction) -> Sequence[str]:
    opcode, inputs = code.opcode.removeprefix("U"), inputs_of(code)
    if opcode in _ADDITIONS or (opcode == "IMAD" and "0x1" in inputs[1:2]):
        return inputs
    return {"IMAD": inputs[2:], "LEA": inputs[1:2]}.get(opcode, ())


class Dataflow:
    """`accesses` has every load and store, and `factors` the two factors of every product."""

    def __init__(self, instructions: Sequence[Executed]) -> None:
        self.accesses: dict[Executed, Access] = {}
        self.factors: dict[Executed, tuple[Source, Source]] = {}
        self._sources: dict[str, Source] = {}
        self._writers: dict[str, Executed] = {}
        # The size of the elements that were last copied to shared memory.
        self._shared_bytes: int | None = None
        for _, body in groupby(instructions, lambda each: (each.function, each.helper)):
            self._sources, self._writers = {}, {}
            for each in _with_loops_twice(list(body)):
                self._run(each)

    def _of(self, operand: str) -> Source:
        if parameter := _PARAMETER.search(operand):
            return Source(frozenset([int(parameter[1], 16)]))
        register = _REGISTER.search(operand)
        return self._sources.get(register[0], _UNKNOWN) if register else _UNKNOWN

    def _run(self, each: Executed) -> None:
        code = each.code
        # A predicate says whether an instruction runs, and not what it computes.
        results = [name for name in code.writes if "R" in name]
        if code.entry.space is Space.CONSTANT and (first := self._of(code.address or "").arrays):
            for number, name in enumerate(results):
                self._sources[name] = Source(frozenset([min(first) + WORD_BYTES * number]))
        elif code.entry.space not in (None, Space.CONSTANT):
            self._sources |= dict.fromkeys(results, self._access(each))
        elif results:
            self._sources |= dict.fromkeys(results, self._computed(each))
        self._writers |= dict.fromkeys(results, each)

    def _access(self, each: Executed) -> Source:
        text = _DESCRIPTOR.sub("", each.code.address or "")
        registers = _REGISTER.findall(text)
        sources = [self._sources.get(name, _UNKNOWN) for name in registers]
        arrays = frozenset().union(*(source.arrays for source in sources))
        writers = tuple(self._writers[name] for name in registers if name in self._writers)
        stored = self._of(each.code.operands[-1]) if each.category is Category.STORE else _UNKNOWN
        self.accesses[each] = Access(
            _merged(sources)._replace(arrays=arrays), (text, writers), stored
        )
        size = min(each.width, WORD_BYTES)
        if each.code.entry.space is not Space.SHARED:
            return Source(load=each if each.is_global_load else None, element_bytes=size)
        if each.category is Category.STORE and stored.load:
            self._shared_bytes = stored.element_bytes
        return Source(from_shared=True, element_bytes=min(size, self._shared_bytes or size))

    def _computed(self, each: Executed) -> Source:
        code = each.code
        read = [self._sources[name] for name in code.reads if name in self._sources]
        source = _merged(read)
        size = _element_bytes(code, read)
        if each.is_product and size is None and len(inputs := inputs_of(code)) > 1:
            self.factors[each] = self._of(inputs[0]), self._of(inputs[1])
        if each.category not in (Category.INTEGER, Category.UNIFORM, Category.MOVE):
            return source._replace(element_bytes=size) if size else source
        arrays = frozenset().union(*(self._of(added).arrays for added in _added_operands(code)))
        return Source(arrays, source.load, source.from_shared, source.hashed or _hashes(code), size)

    def address_of(self, each: Executed) -> Source:
        return self.accesses[each].address if each in self.accesses else _UNKNOWN

    def is_gathered(self, each: Executed) -> bool:
        """Whether its address comes from a global load."""
        return self.address_of(each).load is not None

    def is_irregular(self, each: Executed) -> bool:
        """Whether its address comes from data or a hash, so that no index tells where it goes."""
        address = self.address_of(each)
        return bool(address.load or address.from_shared or address.hashed)

    def by_address(self, accesses: Iterable[Executed]) -> Iterator[tuple[list[Executed], float]]:
        """Accesses to one place, with how often they run each time that its address is computed."""
        groups: dict[object, list[Executed]] = {}
        for each in accesses:
            groups.setdefault(self.accesses[each].key, []).append(each)
        for same in groups.values():
            computed = max((it.executed for it in self.accesses[same[0]].key[1]), default=0)
            yield same, ratio(summed(same, "executed"), computed) or 1


def _element_bytes(code: Instruction, read: Sequence[Source]) -> int | None:
    """Moving, widening and unpacking leave loaded data as it is."""
    sizes = [each.element_bytes for each in read if each.element_bytes]
    if not sizes:
        return None
    half = min(*sizes, WORD_BYTES // 2)
    if _UNPACKING.get(code.opcode) in code.operands or code.opcode == "PRMT":
        return half
    if {"F32", "F16"} & set(code.modifiers) and code.opcode in ("HADD2", "F2F"):
        return half
    moves = code.entry.category is Category.MOVE or "MOV" in code.modifiers
    return min(sizes) if moves else None


def _with_loops_twice(body: Sequence[Executed]) -> Iterator[Executed]:
    """The second trip runs from the branch's target up to the branch."""
    index_of = {each.address: index for index, each in enumerate(body)}
    repeated = set()
    for index, each in enumerate(body):
        yield each
        start = index_of.get(each.code.target) if each.code.entry.flow is Flow.BRANCH else None
        if start is not None and start < index and start not in repeated and each.looped:
            repeated.add(start)
            yield from body[start:index]
