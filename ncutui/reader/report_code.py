"""One report's modules, and what ncu_report has to say about them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import polars as pl

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.instructions import DISASSEMBLY
from ncutui.model.report import Kind, Result, Routine
from ncutui.model.text import decode, visible
from ncutui.reader.binary.function_ranges import FunctionRange, cubin_functions, narrowest_wins
from ncutui.reader.binary.module import Module
from ncutui.reader.binary.symbols import is_optix_symbol
from ncutui.reader.cache import Cache
from ncutui.reader.format.container import Container, Span
from ncutui.reader.format.record import Record, Records
from ncutui.reader.nvidia.client import NcuReportClient
from ncutui.reader.nvidia.code_pieces import CodePiece, pieces_of
from ncutui.reader.nvidia.disassembler import Disassembler
from ncutui.reader.nvidia.excerpts import excerpt_of
from ncutui.reader.nvidia.pool import WorkerPool
from ncutui.reader.nvidia.worker import Excerpt

_CACHED_MODULES = 24
_UNREADABLE_SASS = {"", "???", "N/A"}


def _lines(text: str | None, count: int) -> list[str | None]:
    if text is None:
        return [None] * count
    return [(line if line.isprintable() else visible(line)) or None for line in text.split("\n")]


class ReportCode:
    """Finds the modules of a result, and has their code disassembled."""

    def __init__(
        self, container: Container, records: Records, pool: WorkerPool, disassembler: Disassembler
    ) -> None:
        self._container, self._records = container, records
        self._pool, self._disassembler = pool, disassembler
        # Workers and cached text outlive a report, and must not keep it in memory.
        self._owner = object()
        self._modules: Cache[tuple[Span, ...], Module] = Cache(_CACHED_MODULES)
        self._launches: Cache[int, tuple[list[Module], Excerpt]] = Cache(2)

    def modules(self, record: Record) -> list[Module]:
        sources, process = self._container.sources, record.entry.process
        found = (sources.get((process, reference)) for reference in record.references)
        modules = [self._module(spans) for spans in found if spans]
        if record.entry.kind is Kind.KERNEL and is_optix_symbol(decode(record.message.mangled)):
            # A kernel names one module, but an OptiX launch runs programs from several.
            starts = set(record.function_starts).difference(*(each.loaded for each in modules))
            for (owner, _), spans in list(sources.items()):
                if starts and owner == process:
                    other = self._module(spans)
                    modules += [other] if starts & other.loaded.keys() else []
                    starts -= other.loaded.keys()
        return modules

    def about_code(self, record: Record) -> NcuReportClient:
        return NcuReportClient(self._pool, self._code_excerpt(record, self.modules(record)))

    def about_metrics(self, result: Result) -> NcuReportClient:
        if result.optix:
            # The worker that gave the lines of its protected modules has all the metrics too.
            record = self._records(result.id)
            if any(module.protected for module in self.modules(record)):
                return self.about_code(record)

        def content() -> bytes:
            return excerpt_of(self._records(result.id), (), all_metrics=True)

        return NcuReportClient(self._pool, Excerpt(self._owner, result.id, content))

    def disassemble(self, routine: Routine, with_ptx: bool) -> pl.DataFrame:
        pieces = self._pieces(routine, with_ptx)
        sass: list[str | None] = []
        ptx: list[str | None] = []
        for piece, text in zip(pieces, self._disassembler.texts(pieces), strict=True):
            sass += _lines(routine.moves.moved_in(text.sass) if routine.moves else text.sass, 0)
            ptx += _lines(text.ptx if with_ptx else None, len(piece))
        if any(sass) and all((line or "") in _UNREADABLE_SASS for line in sass):
            raise ReportError("this version of ncu_report cannot disassemble code for this GPU")
        addresses = list(
            range(routine.start, routine.end, pieces[0].function.step if pieces else 1)
        )
        return pl.DataFrame({"address": addresses, "sass": sass, "ptx": ptx}, DISASSEMBLY)

    def prefetch(self, wanted: Iterable[Result | Routine], with_ptx: bool) -> None:
        wanted = list(wanted)
        if results := [each for each in wanted if isinstance(each, Result)]:
            plans = (partial(self._likely_pieces, result.id, with_ptx) for result in results)
            self._disassembler.expect_later(self._owner, plans)
        routines = (each for each in wanted if isinstance(each, Routine))
        self._disassembler.expect([p for each in routines for p in self._pieces(each, with_ptx)])

    def close(self) -> None:
        self._disassembler.release(self._owner)
        self._pool.release(self._owner)
        self._modules.clear()
        self._launches.clear()

    def _module(self, spans: tuple[Span, ...]) -> Module:
        return self._modules.get(spans, lambda _: Module(map(self._container.read, spans)))

    def _read_launch(self, result_id: int) -> tuple[list[Module], Excerpt]:
        record = self._records(result_id)
        modules = self.modules(record)
        return modules, self._code_excerpt(record, modules)

    def _code_excerpt(self, record: Record, modules: Sequence[Module]) -> Excerpt:
        """One for all launches of a kernel. With a protected module it has all metrics."""
        result_id, protected = record.entry.id, any(module.protected for module in modules)

        def content() -> bytes:
            again = self._records.aside(result_id)
            return excerpt_of(again, self.modules(again), all_metrics=protected)

        key = (record.entry.process, *record.references, record.fingerprint(metrics.FUNCTION_PCS))
        return Excerpt(self._owner, key, content, needs_own_process=protected)

    def _pieces(self, routine: Routine, with_ptx: bool) -> list[CodePiece]:
        modules, excerpt = self._launches.get(routine.result.id, self._read_launch)
        if not any(module.has_code for module in modules):
            raise ReportError("the report holds no code; capture with `--import-sass on`")
        start = routine.start if routine.loaded_at is None else routine.loaded_at
        end = start + routine.end - routine.start
        function = FunctionRange(routine.function, start, end, modules[0])
        for module in modules:
            if found := module.section_at(start):
                function = FunctionRange(routine.function, start, end, module, *found)
        return list(pieces_of(function, excerpt, with_ptx))

    def _likely_pieces(self, result_id: int, with_ptx: bool) -> Iterator[CodePiece]:
        """The code that a result says it ran. Its samples, which are slow to read, may add more."""
        record = self._records.aside(result_id)
        modules, starts = self.modules(record), record.function_starts
        excerpt = self._code_excerpt(record, modules)
        functions = [each for module in modules for each in cubin_functions(module, starts)]
        for function in narrowest_wins(functions):
            yield from pieces_of(function, excerpt, with_ptx)
