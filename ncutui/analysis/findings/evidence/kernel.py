"""Everything that the rules know about one result."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ncutui.analysis.findings.verdict import TENSOR_KERNEL_PCT
from ncutui.analysis.hardware.launch import Shape
from ncutui.analysis.hardware.loads import Unit, Values, number
from ncutui.analysis.sass.opcodes import Category, Space
from ncutui.analysis.sass.operands import Instruction
from ncutui.model.source import SourceText

Place = tuple[str | None, str | None, int | None]


class Dialect(Enum):
    """How the code was written, which decides the words of the advice."""

    CUDA = auto()
    OPTIX = auto()
    TRITON = auto()
    PYTHON = auto()
    FORTRAN = auto()
    JULIA = auto()


@dataclass(slots=True, eq=False)
class Row:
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
    loop_entries: float = 0  # how often a warp came into the innermost loop around it
    looped: bool = False  # whether it runs several times for each call of its function

    executed: float = 0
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
    def place(self) -> Place:
        return self.function, self.file, self.line

    @property
    def time(self) -> float:
        waits = self.memory_wait + self.short_wait + self.barrier_wait + self.fetch_wait
        return waits + self.fixed_wait + self.queue_wait

    @property
    def is_global(self) -> bool:
        return self.code.entry.space in (Space.GLOBAL, Space.GENERIC)

    @property
    def is_atomic(self) -> bool:
        return self.code.entry.category is Category.ATOMIC


def total(rows: Iterable[Row], name: str) -> float:
    return float(sum(getattr(row, name) for row in rows))


def by_place(rows: Iterable[Row]) -> dict[Place, list[Row]]:
    groups: dict[Place, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.place, []).append(row)
    return groups


@dataclass(frozen=True, eq=False)
class Kernel:
    values: Values
    shape: Shape
    busy: dict[Unit, float]
    rows: Sequence[Row]  # all of the launch, in address order within each function
    own: Sequence[Row]  # those that a finding may be about
    time: float  # of all rows
    source: Callable[[str], SourceText]
    dialect: Dialect
    # Whether the kernel itself is the user's, so that they choose its launch and its build.
    rebuildable: bool
    debug_build: bool
    # Whether the rows' times were sampled, and whether at least their sums were measured.
    sampled: bool
    has_stalls: bool
    # The share of the samples in code that has counters. OptiX withholds the rest.
    visible: float = 1.0

    @property
    def uses_tensor_cores(self) -> bool:
        return self.busy.get(Unit.TENSOR, 0) >= TENSOR_KERNEL_PCT

    @property
    def executed(self) -> float:
        """The warp instructions of the whole launch, with those that OptiX withholds."""
        return max(
            1, total(self.rows, "executed"), number(self.values, "smsp__inst_executed.sum") or 0
        )

    @property
    def has_sass(self) -> bool:
        return any(row.address and row.code.opcode for row in self.rows)

    def share(self, time: float) -> str:
        """A time as a percentage of all."""
        return f"{time / (self.time or 1):.0%}"

    def text_of(self, row: Row) -> str:
        """The source line of a row, or nothing."""
        return (self.source(row.file).line(row.line) or "") if row.file and row.line else ""
