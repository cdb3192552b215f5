"""What a report holds, as the layers above the reader see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ncutui.model.addresses import AddressMap
from ncutui.model.cutlass import is_cutlass
from ncutui.model.generated import Generator, generator_of_name
from ncutui.model.ncu_command import NcuCommand
from ncutui.model.ncu_versions import NcuVersion
from ncutui.model.origins import OriginRules
from ncutui.model.stacks import StackFrame
from ncutui.model.trace import Trace

if TYPE_CHECKING:
    import polars as pl

    from ncutui.model.source import SourceText

Value = int | float | str | None


class Kind(StrEnum):
    KERNEL = "kernel"
    RANGE = "range"
    COMMAND_LIST = "command list"
    GRAPH = "graph"


class Optix(StrEnum):
    LAUNCH = "launch"
    BUILD = "build"


@dataclass(frozen=True, eq=False)
class Result:
    """One profiled workload, with what a list shows of it."""

    report: Report = field(repr=False)
    id: int
    kind: Kind
    name: str
    full_name: str
    optix: Optix | None
    has_user_code: bool  # by its name: the user's, or a library's that runs a functor of theirs
    duration_ns: int | float | None  # NaN in a failed result
    samples: int | None
    interval_cycles: int | None
    grid: tuple[int, ...]
    block: tuple[int, ...]
    sub_launches: int | None
    device: str
    process: str
    stream: str
    nvtx: tuple[str, ...]
    # The first of `callers` as "function file:line", or blank.
    call_site: str = ""
    symbol: str = ""  # the name by which ncu's filters know it: for a kernel, the mangled one
    # The values of those metrics that `Report.scan` was asked to keep, and that the result has.
    metrics: Mapping[str, Value] = field(default_factory=dict, repr=False)
    start_ns: int | None = None  # since the first event of its trace; ncu records no such time
    # The user's own frames in the host's call stack at the launch, the innermost first.
    callers: tuple[StackFrame, ...] = field(default=(), repr=False)
    is_cupy_kernel: bool = False  # whether CuPy generated it, though the user chose its name

    @property
    def users_line(self) -> StackFrame | None:
        """The innermost frame of the user's, if it has a line."""
        return self.callers[0] if self.callers and self.callers[0].line else None

    @property
    def generator(self) -> Generator | None:
        """The compiler that wrote this kernel, unless the user has claimed it with a pattern."""
        if self.has_user_code:
            return None
        return Generator.CUPY if self.is_cupy_kernel else generator_of_name(self.name)


@dataclass(frozen=True)
class Routine:
    """An unbroken run of one function's instructions."""

    function: str
    start: int
    end: int
    result: Result
    # The same wherever the same code was loaded, in any process.
    fingerprint: str = field(default="", compare=False)
    # In a merged profile code can have moved: where this was in `result`, and what else has moved.
    loaded_at: int | None = field(default=None, compare=False)
    moves: AddressMap | None = field(default=None, compare=False, repr=False)
    # Whether calls begin here. They do not in what follows an embedded callee, or a trace call.
    is_entry: bool = field(default=True, compare=False)
    # The offsets from `start` of the instructions to disassemble. If there are none, all are.
    only: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @property
    def start_in_report(self) -> int:
        return self.start if self.loaded_at is None else self.loaded_at


@dataclass(frozen=True)
class Marker:
    """A note that one of NVIDIA's rules left on an instruction or a line."""

    text: str
    address: int | None
    file: str | None
    line: int | None
    rule: str = ""  # the rule's identifier


@dataclass(frozen=True, eq=False)
class Profile:
    """The samples of one result, or of several merged.

    `frame` has a row per instruction, in address order, with the columns of `model.instructions`.
    """

    results: tuple[Result, ...]
    frame: pl.DataFrame
    routines: tuple[Routine, ...]
    source: Callable[[str], SourceText]
    interval_cycles: int | None
    # Every file of the modules, including those that gave this result no instruction.
    files: frozenset[str] = frozenset()
    headlines: Mapping[str, Value] = field(default_factory=dict)
    # The report's own words for the stall reasons that we have none for.
    reason_descriptions: Mapping[str, str] = field(default_factory=dict)
    markers: tuple[Marker, ...] = ()
    has_code: bool = True
    debug_build: bool = False
    # Why a part is missing that the report should have had.
    problems: tuple[str, ...] = ()
    origin_rules: OriginRules = field(default_factory=OriginRules)

    @property
    def is_users_cutlass(self) -> bool:
        """Whether the user instantiated these CUTLASS templates, and so can change their arguments.

        The kernels that come compiled, as cuBLAS's do, have no lines.
        """
        named = all(is_cutlass(result.name) for result in self.results)
        return named and self.frame["line"].count() > 0

    def why_origin(self, function: str | None, file: str | None) -> str:
        """A sentence on which rule decided a row's origin, and how to override it."""
        origins = self.frame["function_origin"].filter(self.frame["function"] == (function or ""))
        return self.origin_rules.why(function, file, origins[0] if len(origins) else None)


class RuleKind(StrEnum):
    """What a rule's message is: advice, a remark that all is well, or the rule's own failure."""

    FINDING = "finding"
    NOTE = "note"
    ERROR = "error"


@dataclass(frozen=True)
class Rule:
    """One message from NVIDIA's rules."""

    name: str
    title: str
    message: str
    speedup_pct: float | None
    kernel_wide: bool
    sections: tuple[str, ...]  # identifiers of the sections that it links to
    kind: RuleKind = RuleKind.FINDING


@dataclass(frozen=True)
class Section:
    identifier: str
    name: str
    metrics: tuple[tuple[str, str], ...]  # label, metric name


@dataclass(frozen=True)
class MetricInfo:
    unit: str = ""
    description: str = ""


@dataclass(frozen=True)
class Capture:
    """How, where and when a process was profiled. What a report does not record is blank."""

    ncu_command: str
    program: str  # with its arguments
    host: str
    started: int  # in seconds since 1970


@dataclass(frozen=True, eq=False)
class Survey:
    """The launches of a run that only timed them. `model.survey` counts them by kernel."""

    launches: Counter[str]
    nanoseconds: Counter[str]
    is_cut: bool  # whether it reached its limit, so that later launches may be missing
    # In launch order. Beside a report their own fields are true, but `report` cannot read them.
    results: tuple[Result, ...] = field(repr=False)
    trace: Trace | None = field(default=None, repr=False)
    # What the analysis has worked out from it.
    memos: dict[str, Any] = field(default_factory=dict, repr=False)


class Report(Hashable, Protocol):
    """An open report. Methods may block, are safe across threads, and raise `ReportError`."""

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> Path: ...

    @property
    def warnings(self) -> Sequence[str]:
        """What is wrong with the file or with its survey. Complete once `scan` has ended."""

    @property
    def damage(self) -> Sequence[str]:
        """The warnings about the file itself, which may then lack launches."""

    @property
    def progress(self) -> float:
        """How much of the file `scan` has passed, from 0 to 1."""

    @property
    def ncu_version(self) -> NcuVersion:
        """The version of the ncu that wrote it. It never blocks, and is sure after `scan`."""

    @property
    def survey(self) -> Survey | None:
        """The survey of the same run, or the file itself if it is one. Sure once `scan` ends."""

    @property
    def is_survey(self) -> bool:
        """Whether its launches were only timed: it is a trace, or the first run of `record`."""

    def has_changed(self) -> bool:
        """Whether the file was rewritten, replaced or deleted since it was opened. One `stat`."""

    def scan(self, keep: Collection[str] = ()) -> Iterator[Result]:
        """The results in ID order, each as soon as it is found, with the metrics to `keep`.

        A name with `*` in it is a glob.
        """

    def neighbours(self, result: Result, reach: int) -> Sequence[Result]:
        """Find the results up to so many before and after this one."""

    def profile(self, result: Result) -> Profile: ...

    def disassemble(self, routine: Routine, ptx: bool = True) -> pl.DataFrame:
        """A frame of `instructions.DISASSEMBLY`. Without `ptx` that column is null."""

    def prefetch(self, wanted: Iterable[Result | Routine], ptx: bool = True) -> None:
        """Start to disassemble, in the background, what will be asked for in this order.

        Routines come before results. It looks only so far ahead, and never fails.
        """

    def values(self, result: Result, names: Iterable[str] | None = None) -> Mapping[str, Value]:
        """The value of each named metric that the result has; by default, of all."""

    def metric_names(self, result: Result) -> Collection[str]: ...

    def instances(self, result: Result, name: str) -> Sequence[tuple[Value, Value]]:
        """A metric's values, each after its correlation ID."""

    def describe(self, result: Result) -> Mapping[str, MetricInfo]: ...

    def sections(self, result: Result) -> Sequence[Section]: ...

    def rules(self, result: Result) -> Sequence[Rule]: ...

    def stack(self, result: Result) -> Sequence[StackFrame]:
        """The host call stacks at the launch, innermost frame first."""

    def session(self, result: Result) -> Sequence[tuple[str, str]]:
        """Labelled facts about the run that produced the result, which are safe to pass on."""

    def capture(self, result: Result) -> Capture: ...

    def command(self, result: Result) -> NcuCommand:
        """The ncu command that captured the result. It is empty if unrecorded or unreadable."""

    def source_path(self, recorded: str) -> Path | None:
        """Where a recorded file is on this machine, even if the report has its own copy."""

    def point_to_source(self, recorded: str, location: Path) -> None:
        """Look for a recorded file at `location`, which is the file or a folder above it."""
