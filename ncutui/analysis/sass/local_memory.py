"""Telling spilled registers from arrays in local memory.

The compiler gives a spill a fixed place in the stack frame, so its address is the stack pointer and
a constant. An array is in local memory because it is indexed at run time or its address is taken.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

import polars as pl

from ncutui.analysis.sass.calls import ExecutedRoutine
from ncutui.analysis.sass.opcodes import Category, Flow, Space
from ncutui.analysis.sass.operands import Instruction

_SLOT = re.compile(r"\[R1(?:\+(-?0x[0-9a-f]+))?\]")
_SCHEMA = {"function": pl.String, "address": pl.UInt64, "local_use": pl.String}


class LocalUse(StrEnum):
    SPILL = "spill"
    ARRAY = "array"
    SAVED = "saved"  # a register of the caller's, which a function puts back before it returns
    UNKNOWN = "unknown"
    # Only the findings tell these apart, since it takes all the programs of an OptiX launch.
    TRACE_SAVED = "saved across a trace"
    TRACE_ARRAY = "array across a trace"
    PAYLOAD = "payload"
    PROLOGUE = "prologue"  # what a program saves for OptiX itself


OPTIX_USES = (LocalUse.TRACE_SAVED, LocalUse.TRACE_ARRAY, LocalUse.PAYLOAD, LocalUse.PROLOGUE)


def _words(each: Instruction) -> range | None:
    """The 32-bit words of the frame that an access touches, if its address is fixed."""
    found = _SLOT.fullmatch(each.address or "")
    if not found:
        return None
    first = int(found[1] or "0", 16) // 4
    return range(first, first + max(1, (each.access_bytes or 4) // 4))


def _saved_words(code: Sequence[Instruction]) -> set[int]:
    """The words of the stack frame in which a function saves its caller's registers."""
    saved: set[int] = set()
    written: set[str] = set()
    if any(each.entry.flow is Flow.RETURN for each in code):
        for each in code:
            values = {name for name in each.reads if name[0] == "R"} - {"R1"}
            if each.opcode == "STL" and values and not values & written:
                saved.update(_words(each) or ())
            # A convergence barrier is saved by way of a register.
            written.update(each.writes if each.opcode != "BMOV" else ())
    return saved


def local_uses(code: Sequence[Instruction]) -> dict[int, LocalUse]:
    """What each local load and store is for, by its index."""
    slots = {at: _words(each) for at, each in enumerate(code) if each.entry.space is Space.LOCAL}
    if not slots:
        return {}
    has_arrays = None in slots.values() or any(
        "R1" in each.reads and "R1" not in each.writes and at not in slots
        for at, each in enumerate(code)
    )
    seen: dict[int, set[str]] = defaultdict(set)
    for at, words in slots.items():
        for word in words or ():
            seen[word].add(code[at].entry.category)
            seen[word].update(code[at].modifiers)
    saved = _saved_words(code)
    # A spill's last load is marked .LU, and spills lie above the arrays in the frame.
    first_spill = min(
        (word for word in seen if "LU" in seen[word] and word not in saved), default=None
    )

    def use(words: range | None) -> LocalUse:
        if words is None:
            return LocalUse.ARRAY
        both_ways = {Category.LOAD, Category.STORE} <= seen[words[0]]
        if both_ways and words[0] in saved:
            return LocalUse.SAVED
        if not has_arrays or (first_spill is not None and words[0] >= first_spill):
            return LocalUse.SPILL
        return LocalUse.UNKNOWN if both_ways and first_spill is not None else LocalUse.ARRAY

    return {at: use(words) for at, words in slots.items()}


def local_accesses(routines: Sequence[ExecutedRoutine]) -> pl.DataFrame:
    """function, address and local_use of every local load and store."""
    rows = [
        (routine.function, routine.code.addresses[at], use.value)
        for routine in routines
        for at, use in local_uses(routine.code.instructions).items()
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
