"""An instruction with what it did in one launch, and sums over such instructions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ncutui.analysis.hardware.architectures import WORD_BYTES
from ncutui.analysis.sass.awaited import is_copy_in
from ncutui.analysis.sass.loops import Loop
from ncutui.analysis.sass.opcodes import Category, Space
from ncutui.analysis.sass.operands import Instruction

# A place with no line is of less use, and comes first only with this many times the weight.
_WORTH_OF_A_LINE = 4
# An average below this is nearer to one than to two.
_ONE_OR_SO = 1.5
_PRODUCTS = ("FFMA", "FMUL", "HFMA2", "HMUL2", "DFMA", "DMUL", "IMAD", "IDP")
# The fields of `Executed` that are counted, each with its column in a profile.
COUNTS = {
    "executed": "inst_executed",
    "threads": "thread_inst_executed",
    "divergent_branches": "divergent_branches",
    "sectors": "global_sectors",
    "ideal_sectors": "global_sectors_ideal",
    "wavefronts": "shared_wavefronts",
    "ideal_wavefronts": "shared_wavefronts_ideal",
    "local_sectors": "local_sectors",
}


class CodeLine(NamedTuple):
    function: str | None = None
    file: str | None = None
    line: int | None = None


@dataclass(slots=True, eq=False)
class Executed:
    """An instruction that ran, or a sum that stands for many.

    Its place is the user's line that it runs for. Times are in samples.
    """

    address: int | None = None
    function: str | None = None
    file: str | None = None
    line: int | None = None
    own: bool = False  # whether the user can change it
    helper: str = ""  # the library function that holds it, if one was called
    code: Instruction = field(default_factory=Instruction)
    local_use: str = ""  # a `LocalUse`, for a local load or store
    loop: Loop | None = None  # the innermost one around it
    loop_entries: float = 0  # how often a warp came into that loop
    in_producer: bool = False  # whether only warps that copy for others run it
    looped: bool = False  # whether it runs several times for each call of its function
    # For a global load, the most that a thread has on its way together with it.
    loads_in_flight: int = 0
    bytes_in_flight: int = 0

    executed: float = 0  # counted once for each warp
    threads: float = 0
    divergent_branches: float = 0
    sectors: float = 0
    ideal_sectors: float = 0
    wavefronts: float = 0
    ideal_wavefronts: float = 0
    local_sectors: float = 0

    # The next five are counted where the cause is, as far as that is known.
    memory_wait: float = 0  # for global and local memory, and for stores at the exit
    short_wait: float = 0  # for shared memory and special math
    barrier_wait: float = 0
    fetch_wait: float = 0
    fixed_wait: float = 0  # issuing, and the latencies that no load on the GPU changes
    queue_wait: float = 0  # for a unit that other warps keep busy
    # What the memory, short and fixed waits would be on a GPU with nothing else to do.
    latency: float = 0

    @property
    def place(self) -> CodeLine:
        return CodeLine(self.function, self.file, self.line)

    @property
    def time(self) -> float:
        waits = self.memory_wait + self.short_wait + self.barrier_wait + self.fetch_wait
        return waits + self.fixed_wait + self.queue_wait

    @property
    def category(self) -> Category:
        return self.code.entry.category

    @property
    def is_global(self) -> bool:
        return self.code.entry.space in (Space.GLOBAL, Space.GENERIC)

    @property
    def is_atomic(self) -> bool:
        return self.category is Category.ATOMIC

    @property
    def is_global_load(self) -> bool:
        loads = self.category is Category.LOAD and self.sectors > 0
        return loads or self.category is Category.TEXTURE

    @property
    def writes_globally(self) -> bool:
        return self.sectors > 0 and self.category in (Category.STORE, Category.ATOMIC)

    @property
    def is_plain_access(self) -> bool:
        """A load or store that is not volatile, and so no message to other threads."""
        moves = self.category in (Category.LOAD, Category.STORE)
        return moves and "STRONG" not in self.code.modifiers

    @property
    def copies_in(self) -> bool:
        """Whether it is an asynchronous copy to shared memory."""
        return is_copy_in(self.code)

    @property
    def is_float(self) -> bool:
        """Whether it computes with floating-point numbers. FP16 instructions also widen them."""
        widens = self.category is Category.FP16 and "F32" in self.code.modifiers
        return self.category in (Category.FP32, Category.FP64, Category.FP16) and not widens

    @property
    def is_product(self) -> bool:
        return self.code.opcode.startswith(_PRODUCTS) and "MOV" not in self.code.modifiers

    @property
    def width(self) -> int:
        """The bytes that one thread loads or stores. Where the text does not tell, it is a word."""
        return self.code.access_bytes or WORD_BYTES

    @property
    def has_one_thread(self) -> bool:
        """Whether a single thread of each warp runs it, as a rule."""
        return self.threads < _ONE_OR_SO * self.executed


# How much each instruction has to do with a cause, in any unit.
Weights = Mapping[Executed, float]


def summed(instructions: Iterable[Executed], name: str) -> float:
    return float(sum(getattr(each, name) for each in instructions))


def by_place(instructions: Iterable[Executed]) -> dict[CodeLine, list[Executed]]:
    groups: dict[CodeLine, list[Executed]] = {}
    for each in instructions:
        groups.setdefault(each.place, []).append(each)
    return groups


def ranked_places(weights: Weights) -> list[tuple[CodeLine, float]]:
    sums: dict[CodeLine, float] = defaultdict(float)
    for each, weight in weights.items():
        sums[each.place] += weight
    return sorted(
        sums.items(), key=lambda entry: -entry[1] * (_WORTH_OF_A_LINE if entry[0].line else 1)
    )


def on_worst_line(weights: Weights) -> list[Executed]:
    """The instructions of the line with the most weight, the heaviest first."""
    place = ranked_places(weights)[0][0]
    on_it = (each for each in weights if each.place == place)
    return sorted(on_it, key=lambda each: -weights[each])
