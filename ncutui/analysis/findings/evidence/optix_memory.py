"""What the local memory of an OptiX program is for, and which line of the user's needs it.

A program ends at each trace call, and another part of it resumes afterwards. What must last from
one part to the next lies on the continuation stack, which is local memory outside the part's own
frame. The compiler puts the stores on a line of the SDK, and the loads on the program's signature.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from ncutui.analysis.findings.evidence.instruction import Executed, summed
from ncutui.analysis.findings.evidence.optix_programs import TRACE, Program, calls_intrinsic
from ncutui.analysis.optix.source import Definition
from ncutui.analysis.sass.address_bases import Base, address_bases, address_registers
from ncutui.analysis.sass.blame import Disassembly
from ncutui.analysis.sass.local_memory import LocalUse
from ncutui.analysis.sass.opcodes import Category, Space
from ncutui.model.report import Profile

_DEVICE_HEADER = re.compile(r"optix\w*_device_impl\.h$")
# Behind a pointer to at most this many words, a caller has nothing that it would index.
_FEW_WORDS = 8


def _bases(code: Disassembly) -> dict[int | None, Base]:
    return {
        routine.code.addresses[at]: base
        for routine in code.routines
        for at, base in address_bases(routine.code.instructions).items()
    }


def _trace_addresses(profile: Profile) -> set[int]:
    """The instructions that have local accesses, and stand on the line of the trace intrinsic."""
    rows = profile.frame.filter(profile.frame["local_sectors"] > 0).drop_nulls("line")
    return {
        address
        for address, file, line in rows.select("address", "file", "line").iter_rows()
        if _DEVICE_HEADER.search(file) or calls_intrinsic(profile.source(file), line, TRACE)
    }


def _is_store(each: Executed) -> bool:
    return each.category is Category.STORE


def _mark_continuation(
    kept: Sequence[Executed], payload: Sequence[Executed], bases: Mapping[int | None, Base]
) -> None:
    """What is no saved register is an object in memory: the payload's structure, or an array."""
    objects = [each for each in kept if each.local_use != LocalUse.TRACE_SAVED]
    stores = [each for each in objects if _is_store(each)]
    indexed = any(bases[each.address] is Base.COMPUTED for each in objects)
    small = not any(each.looped for each in payload) and (
        len({each.code.address for each in payload}) <= _FEW_WORDS
    )
    use = LocalUse.PAYLOAD if payload and not (indexed and small) else LocalUse.TRACE_ARRAY
    if use is LocalUse.TRACE_ARRAY and not indexed:
        use = LocalUse.TRACE_SAVED
    # A load from a fixed place does not show what it brings back, so it goes with most stores.
    saves = summed(set(kept) - set(objects), "local_sectors")
    restores = saves > summed([*stores, *filter(_is_store, payload)], "local_sectors")
    for each in objects:
        is_restore = restores and not _is_store(each) and bases[each.address] is Base.GIVEN
        each.local_use = LocalUse.TRACE_SAVED if is_restore else use


def _related(
    body: Sequence[Executed], at: int, counts: Callable[[Executed], bool]
) -> Executed | None:
    """What makes the value that a store writes, or uses the one that a load reads."""
    access = body[at]
    if _is_store(access):
        wanted = set(access.code.reads) - set(address_registers(access.code))
        others: Iterable[Executed] = reversed(body[:at])
    else:
        wanted, others = set(access.code.writes), body[at + 1 :]
    for each in others:
        touched, onward = each.code.reads, each.code.writes
        if _is_store(access):
            touched, onward = onward, touched
        if wanted.intersection(touched):
            if counts(each):
                return each
            wanted = wanted.difference(touched).union(onward)
        if not wanted:
            break
    return None


def _trace_line(definition: Definition, before: Sequence[Executed]) -> int | None:
    """The first trace call from the line on that the program has last worked on."""
    inside = (each for each in reversed(before) if definition.holds(each.file, each.line))
    last = next((each.line or 0 for each in inside if each.line != definition.signature), 0)
    lines = definition.trace_lines
    return next((line for line in lines if line >= last), lines[-1] if lines else None)


def _place(body: Sequence[Executed], program: Program, starts: set[int], saves: set[int]) -> None:
    """Moves accesses off the signature and the SDK's line, and leaves the prologue with no line."""
    definition = program.definition
    if definition and len(definition.lines) == 1:
        return
    # Without its text, the signature is where the parts of a program begin.
    signatures = {(each.file, each.line) for each in body if each.address in starts}
    signatures = {(definition.file, definition.signature)} if definition else signatures

    def counts(each: Executed) -> bool:
        is_inside = definition.holds(each.file, each.line) if definition else True
        is_own_line = (each.file, each.line) not in signatures and each.address not in saves
        return is_inside and is_own_line and each.category is not Category.MOVE

    places = {}
    for at, each in enumerate(body):
        is_save = each.address in saves
        if not each.local_sectors or not (is_save or (each.file, each.line) in signatures):
            continue
        if related := _related(body, at, counts):
            places[each] = related.file, related.line
        elif definition and is_save and (line := _trace_line(definition, body[:at])):
            places[each] = definition.file, line
    has_other_lines = any(each.line and (each.file, each.line) not in signatures for each in body)
    for each in body:
        if each in places:
            each.file, each.line = places[each]
        elif definition and has_other_lines and (each.file, each.line) in signatures:
            each.file = each.line = None


def mark_optix_memory(
    instructions: Sequence[Executed],
    programs: Mapping[str, Program],
    profile: Profile,
    code: Disassembly,
) -> None:
    bodies: dict[str, list[Executed]] = {}
    for each in instructions:
        if each.function and each.function in programs and not each.helper:
            bodies.setdefault(each.function, []).append(each)
    bases, saves = _bases(code), _trace_addresses(profile)
    outside = [
        each
        for body in bodies.values()
        for each in body
        if each.local_sectors and bases.get(each.address, Base.STACK) is not Base.STACK
    ]
    # Only through the payload can a program get a pointer into its caller's local memory.
    payload = [
        each
        for each in outside
        if each.code.entry.space is Space.GENERIC and "_callable__" not in (each.function or "")
    ]
    for each in payload:
        each.local_use = LocalUse.PAYLOAD
    starts = {routine.start for routine in profile.routines}
    for name, body in bodies.items():
        for each in body:
            if each.local_use == LocalUse.SAVED:
                each.local_use = LocalUse.PROLOGUE
        if programs[name].traces:
            kept = [e for e in outside if e.function == name and e.code.entry.space is Space.LOCAL]
            for each in kept:
                if each.address in saves:
                    each.local_use = LocalUse.TRACE_SAVED
            _mark_continuation(kept, payload, bases)
        _place(body, programs[name], starts, saves)
