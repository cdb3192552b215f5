"""Everything that the rules know about one result."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ncutui.analysis.findings.advice.wording import Advice, Dialect
from ncutui.analysis.findings.evidence.dataflow import Dataflow
from ncutui.analysis.findings.evidence.indices import Indices
from ncutui.analysis.findings.evidence.instruction import Executed, summed
from ncutui.analysis.findings.evidence.optix_programs import Program
from ncutui.analysis.findings.evidence.streams import Stream, streams_of
from ncutui.analysis.findings.evidence.trips import SourceLoop, source_loops
from ncutui.analysis.findings.evidence.useful_work import overhead_of, reduction_steps
from ncutui.analysis.findings.verdict import TENSOR_KERNEL_PCT
from ncutui.analysis.hardware import warps
from ncutui.analysis.hardware.architectures import SCHEDULERS_PER_SM
from ncutui.analysis.hardware.floor import Floor
from ncutui.analysis.hardware.launch import Shape
from ncutui.analysis.hardware.loads import BUSY_PCT
from ncutui.analysis.hardware.parts import UNIT_NAMES, Unit
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.hardware.relaunch import warps_of_a_full_sm
from ncutui.analysis.launches.block_sizes import Fastest
from ncutui.analysis.launches.products import Product
from ncutui.analysis.sass.loops import Loop
from ncutui.analysis.sass.opcodes import Category, Pipe
from ncutui.analysis.sass.role_registers import SETS_REGISTERS
from ncutui.model.libraries import Family
from ncutui.model.source import SourceText

# A loop is hot if it takes this share of the time.
_HOT_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Kernel:
    full_name: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    readings: Readings
    shape: Shape
    busy: dict[Unit, float]  # in percent of each measured unit's peak
    instructions: Sequence[Executed]  # all of the launch, in address order within each function
    own: Sequence[Executed]  # those that a finding may be about
    time: float  # of all instructions
    source: Callable[[str], SourceText]
    dialect: Dialect
    # Whether the kernel itself is the user's, so that they choose its launch and its build.
    rebuildable: bool
    debug_build: bool
    # Whether the instructions' times were sampled, and whether at least their sums were measured.
    sampled: bool
    has_stalls: bool
    # Whether its SASS exists but could not be read. Then nothing is guessed in its place.
    sass_lost: bool
    floor: Floor | None
    cold_caches: bool  # whether `ncu` emptied them before each pass
    # The share of the samples in code that has counters. OptiX withholds the rest.
    exposed_share: float = 1.0
    programs: Mapping[str, Program] = field(default_factory=dict)  # of an OptiX launch, by name
    fastest_shape: Fastest | None = None
    # These three are known only of a library's kernel.
    family: Family | None = None  # if its name is in the table of libraries
    library_product: Product | None = None
    calling_source: str = ""  # the text of the user's line that launches it

    @property
    def program(self) -> Program | None:
        """The OptiX program that a rule is run for."""
        return self.programs.get(self.own[0].function or "") if self.own else None

    @property
    def directs_its_threads(self) -> bool:
        """Whether its author says what each lane does, and what goes into shared memory."""
        return self.rebuildable and self.dialect is not Dialect.TRITON

    @cached_property
    def dataflow(self) -> Dataflow:
        return Dataflow(self.own)

    @cached_property
    def indices(self) -> Indices:
        return Indices(self.own)

    @cached_property
    def loops(self) -> list[SourceLoop]:
        return source_loops(self.own, self.indices, self.dataflow)

    @cached_property
    def streams(self) -> list[Stream]:
        return streams_of(self.own, self.indices, self.dataflow)

    @cached_property
    def uniform_accesses(self) -> set[Executed]:
        return {each for it in self.streams if it.is_uniform for each in it.accesses}

    @cached_property
    def hot_loops(self) -> list[SourceLoop]:
        """The loops that take a good part of the time, the outer ones first."""
        least = _HOT_SHARE * summed(self.own, "time")
        return [loop for loop in self.loops if summed(loop.body, "time") >= least]

    @cached_property
    def _loops_by_part(self) -> dict[Loop | None, SourceLoop]:
        return {part: loop for loop in self.loops for part in loop.parts}

    def loop_of(self, each: Executed) -> SourceLoop | None:
        return self._loops_by_part.get(each.loop) if each.loop else None

    def stream_of(self, each: Executed) -> Stream | None:
        return next((stream for stream in self.streams if each in stream.accesses), None)

    @cached_property
    def in_step(self) -> list[Executed]:
        """The instructions that several items could run side by side: none in an uneven loop."""
        apart = {each for loop in self.loops if loop.parts_its_threads for each in loop.body}
        return [each for each in self.own if each not in apart]

    @cached_property
    def overhead(self) -> set[Executed]:
        return overhead_of(self.own, self.indices)

    @cached_property
    def reduction_steps(self) -> set[Executed]:
        return reduction_steps(self.own)

    @cached_property
    def totals(self) -> Executed:
        """The sums of the waits of all instructions."""
        names = ("latency", "fixed_wait", "fetch_wait", "barrier_wait")
        sums: dict[str, Any] = {name: summed(self.instructions, name) for name in names}
        return Executed(**sums)

    @cached_property
    def sectors(self) -> float:
        return summed(self.instructions, "sectors") + summed(self.instructions, "local_sectors")

    @cached_property
    def l1_users(self) -> set[Executed]:
        return {
            each
            for each in self.instructions
            if each.code.entry.pipe is Pipe.LSU
            or each.sectors
            or each.local_sectors
            or each.wavefronts
        }

    @property
    def mean_warps(self) -> float:
        """The warps that the whole GPU has on average, or 0 if that was not measured."""
        shape = self.shape
        full = warps_of_a_full_sm(shape) * (shape.sms or 0)
        return full * (shape.achieved_pct or 0) / 100 * (shape.active or 1)

    @cached_property
    def most_saving(self) -> float:
        """Faster OptiX programs save no more than their share, unless NVIDIA's code gains too."""
        if self.dialect is not Dialect.OPTIX or not self.own:
            return 1
        share = summed(self.own, "time") / (self.time or 1)
        return share * (1 if self.sampled else self.exposed_share)

    @cached_property
    def matrix_instructions(self) -> list[Executed]:
        return [each for each in self.own if each.category is Category.TENSOR and each.executed]

    @property
    def uses_tensor_cores(self) -> bool:
        """Whether it multiplies matrices. Plain FP16 can use their pipe too, as SASS shows."""
        multiplies = (each.category is Category.TENSOR for each in self.instructions)
        return self.load(Unit.TENSOR) >= TENSOR_KERNEL_PCT and (
            not self.has_sass or any(multiplies)
        )

    @cached_property
    def has_roles(self) -> bool:
        """Whether some warps only copy, for others that multiply."""
        return any(each.in_producer or each.code.opcode == SETS_REGISTERS for each in self.own)

    @property
    def warps(self) -> int:
        """The number of warps that the launch starts."""
        return (self.shape.blocks or 1) * (self.shape.warps_per_block or 1)

    @property
    def can_estimate(self) -> bool:
        """Whether the loads that bound a saving were measured, in the SMs and in memory."""
        return Unit.L2 in self.busy or Unit.DRAM in self.busy

    @cached_property
    def executed(self) -> float:
        """The warp instructions of the whole launch, with those that OptiX withholds."""
        counted = summed(self.instructions, "executed")
        return max(1, counted, warps.instructions_executed(self.readings) or 0)

    @cached_property
    def executed_by_pipe(self) -> Counter[Pipe | None]:
        counts: Counter[Pipe | None] = Counter()
        for each in self.instructions:
            counts[each.code.entry.pipe] += round(each.executed)
        return counts

    @cached_property
    def has_sass(self) -> bool:
        return any(each.address and each.code.opcode for each in self.instructions)

    @property
    def sm_cycles(self) -> float:
        """The cycles in which an SM had work, added up over the SMs."""
        return (warps.active_cycles(self.readings) or 0) * (self.shape.sms or 0)

    @property
    def issued_per_warp(self) -> float:
        """The instructions of the average warp, from the load on the schedulers alone."""
        return self.load(Unit.ISSUE) / 100 * self.sm_cycles * SCHEDULERS_PER_SM / self.warps

    def load(self, unit: Unit) -> float:
        """How busy a unit is, in percent. An unmeasured unit gives 0."""
        return self.busy.get(unit, 0)

    def share(self, time: float) -> str:
        """A time as a percentage of all."""
        return f"{time / (self.time or 1):.0%}"

    def text_of(self, each: Executed) -> str:
        """The source line of an instruction, or nothing."""
        return (self.source(each.file).line(each.line) or "") if each.file and each.line else ""

    def advise(self, advice: Advice, **figures: object) -> str:
        return advice.words(self.dialect, **figures)

    def pressure(self, *units: Unit) -> str:
        """A sentence on the busiest of these units, to follow others, if any of them is busy."""
        unit = max(units, key=self.load)
        pct = self.load(unit)
        return f" The load on {UNIT_NAMES[unit]} is {pct:.0f}% of peak." if pct >= BUSY_PCT else ""
