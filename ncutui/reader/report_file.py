"""A report on disk: the reader's implementation of `model.report.Report`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import polars as pl

from ncutui.model.errors import ReportError
from ncutui.model.origins import OriginRules
from ncutui.model.report import (
    Kind,
    MetricInfo,
    Profile,
    Result,
    Routine,
    Rule,
    Section,
    StackFrame,
    Value,
)
from ncutui.model.text import decode, visible
from ncutui.reader.binary.module import Module
from ncutui.reader.binary.symbols import is_optix_symbol
from ncutui.reader.call_stacks import read_stack
from ncutui.reader.format.container import Container, Span
from ncutui.reader.format.record import MetricNames, Record
from ncutui.reader.format.rules import read_rules
from ncutui.reader.format.session import read_session
from ncutui.reader.format.storage import UnavailableError
from ncutui.reader.nvidia.client import NcuReportClient, excerpt
from ncutui.reader.nvidia.worker import WorkerPool
from ncutui.reader.profile import read_profile
from ncutui.reader.result_summary import summarise
from ncutui.reader.source_files import SourceFinder

# These bound the memory of a long visit.
_CACHED_MODULES, _CACHED_PROFILES, _CACHED_INSTRUCTIONS = 24, 4, 500_000


class ReportFile:
    def __init__(
        self,
        path: Path,
        container: Container,
        rules: OriginRules,
        sources: SourceFinder,
        children: WorkerPool,
        name: str = "",
    ) -> None:
        self.path = path
        self.name = visible(name or path.name)
        self._container = container
        self._rules = rules
        self.sources = sources
        self._children = children
        self._metric_names = MetricNames(container.string)
        self._descriptions: dict[str, MetricInfo] = {}
        self._code: dict[tuple[object, ...], pl.DataFrame] = {}
        self._cached_record = lru_cache(maxsize=1)(self._read_record)
        self._module = lru_cache(_CACHED_MODULES)(self._read_module)
        self._profile = lru_cache(_CACHED_PROFILES)(self._read_profile)

    @property
    def warnings(self) -> Sequence[str]:
        return self._container.warnings

    @property
    def progress(self) -> float:
        return self._container.progress

    def has_changed(self) -> bool:
        return self._container.has_changed()

    def scan(self, keep: Collection[str] = ()) -> Iterator[Result]:
        try:
            yield from self._readable_results(keep)
        except ReportError as error:
            raise ReportError(visible(f"{self.path}: {error}")) from None

    def _readable_results(self, keep: Collection[str]) -> Iterator[Result]:
        readable = 0
        for entry in self._container.entries():
            try:
                result = self._summarise(self._record(entry.id), keep)
            except UnavailableError:
                raise
            except ReportError as error:
                self._container.warn(f"result {entry.id} is left out: {error}")
            else:
                readable += 1
                yield result
        if not readable:
            raise ReportError(self.warnings[0])

    def profile(self, result: Result) -> Profile:
        self._container.check_open()
        return self._profile(result)

    def disassemble(self, routine: Routine) -> pl.DataFrame:
        record = self._record(routine.result.id)
        modules = self._modules(record)
        if not any(module.has_code for module in modules):
            raise ReportError("the report holds no code; capture with `--import-sass on`")
        # Launches of one kernel share their code.
        key = (record.entry.process, *record.references, routine.start, routine.end)
        code = self._code.get(key)
        if code is None:
            step = modules[0].instruction_size
            code = self._nvidia(routine.result).code(routine.start, routine.end, step)
            if sum(map(len, list(self._code.values()))) > _CACHED_INSTRUCTIONS:
                self._code = {}
            self._code[key] = code
        return code

    def values(self, result: Result, names: Iterable[str] | None = None) -> Mapping[str, Value]:
        record = self._record(result.id)
        return record.values(record.positions if names is None else names)

    def metric_names(self, result: Result) -> Collection[str]:
        return self._record(result.id).positions.keys()

    def instances(self, result: Result, name: str) -> Sequence[tuple[Value, Value]]:
        return self._record(result.id).instances(name)

    def describe(self, result: Result) -> Mapping[str, MetricInfo]:
        # A metric means the same in every result, so most results need no child.
        names = self._record(result.id).positions
        if not names.keys() <= self._descriptions.keys():
            described = self._nvidia(result).describe()
            self._descriptions |= {name: described.get(name, MetricInfo()) for name in names}
        return self._descriptions

    def sections(self, result: Result) -> Sequence[Section]:
        return self._nvidia(result).sections()

    def rules(self, result: Result) -> Sequence[Rule]:
        return list(read_rules(self._record(result.id)))

    def stack(self, result: Result) -> Sequence[StackFrame]:
        return read_stack(self._record(result.id))

    def session(self, result: Result) -> Sequence[tuple[str, str]]:
        return read_session(
            self._container.sessions.get(self._container.entry(result.id).process, ())
        )

    def source_path(self, recorded: str) -> Path | None:
        return self.sources.on_disk(recorded)

    def point_to_source(self, recorded: str, location: Path) -> None:
        self.sources.point(recorded, location)

    def close(self) -> None:
        """Free the file, the workers and the memory. Any read after this is an error."""
        self._container.close()
        for cache in (self._cached_record, self._module, self._profile):
            cache.cache_clear()
        self._code = {}

    def _summarise(self, record: Record, keep: Collection[str]) -> Result:
        return summarise(self, record, lambda: self._modules(record), self._rules, keep)

    def _record(self, result_id: int) -> Record:
        self._container.check_open()
        return self._cached_record(result_id)

    def _read_record(self, result_id: int) -> Record:
        entry = self._container.entry(result_id)
        return Record(entry, self._container.read(entry.span), self._metric_names)

    def _read_module(self, spans: tuple[Span, ...]) -> Module:
        return Module(map(self._container.read, spans))

    def _modules(self, record: Record) -> list[Module]:
        sources, process = self._container.sources, record.entry.process
        found = (sources.get((process, reference)) for reference in record.references)
        modules = [self._module(tuple(spans)) for spans in found if spans]
        if record.entry.kind is Kind.KERNEL and is_optix_symbol(decode(record.message.mangled)):
            # A kernel names one module, but an OptiX launch runs programs from several.
            starts = set(record.function_starts).difference(*(each.loaded for each in modules))
            for (owner, _), spans in list(sources.items()):
                if starts and owner == process:
                    other = self._module(tuple(spans))
                    modules += [other] if starts & other.loaded.keys() else []
                    starts -= other.loaded.keys()
        return modules

    def _nvidia(self, result: Result) -> NcuReportClient:
        def report() -> bytes:
            record = self._record(result.id)
            return excerpt(record, self._modules(record))

        return NcuReportClient(self._children, result, report)

    def _read_profile(self, result: Result) -> Profile:
        record = self._record(result.id)
        modules, nvidia = self._modules(record), self._nvidia(result)
        return read_profile(result, record, modules, nvidia, self._rules, self.sources.find)
