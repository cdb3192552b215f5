"""What ncu_report has to say about the code and the metrics of one report."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from ncutui.model.errors import ReportError
from ncutui.model.instructions import DISASSEMBLY
from ncutui.model.report import Result, Routine
from ncutui.model.text import visible
from ncutui.reader.binary.function_ranges import FunctionRange, cubin_functions, narrowest_wins
from ncutui.reader.binary.module import Module
from ncutui.reader.cache import Cache
from ncutui.reader.format.record import Record
from ncutui.reader.nvidia.client import NcuReportClient
from ncutui.reader.nvidia.code_pieces import CodePiece, pieces_of
from ncutui.reader.nvidia.disassembler import Disassembler
from ncutui.reader.nvidia.pool import WorkerPool
from ncutui.reader.nvidia.worker import Excerpt
from ncutui.reader.report_modules import ReportModules

_UNREADABLE_SASS = {"", "???", "N/A"}


def _lines(text: str | None, count: int) -> list[str | None]:
    if text is None:
        return [None] * count
    return [(line if line.isprintable() else visible(line)) or None for line in text.split("\n")]


class ReportCode:
    """Asks the disassembler for the code of one report's results."""

    def __init__(
        self, modules: ReportModules, pool: WorkerPool, disassembler: Disassembler
    ) -> None:
        self._modules, self._records = modules, modules.records
        self._pool, self._disassembler = pool, disassembler
        self._launches: Cache[tuple[int, bool], tuple[list[Module], Excerpt]] = Cache(4)

    def about_code(self, record: Record) -> NcuReportClient:
        excerpt = self._modules.code_excerpt(record, self._modules.of(record), with_ptx=False)
        return NcuReportClient(self._pool, excerpt)

    def about_metrics(self, result: Result) -> NcuReportClient:
        if result.optix:
            # The worker that gave the lines of its protected modules has all the metrics too.
            record = self._records(result.id)
            if any(module.protected for module in self._modules.of(record)):
                return self.about_code(record)
        return NcuReportClient(self._pool, self._modules.metrics_excerpt(result.id))

    def disassemble(self, routine: Routine, with_ptx: bool) -> pl.DataFrame:
        pieces = self._pieces(routine, with_ptx)
        sass: list[str | None] = []
        ptx: list[str | None] = []
        for piece, text in zip(pieces, self._disassembler.texts(pieces), strict=True):
            sass += _lines(routine.moves.moved_in(text.sass) if routine.moves else text.sass, 0)
            ptx += _lines(text.ptx if with_ptx else None, len(piece))
        if any(sass) and all((line or "") in _UNREADABLE_SASS for line in sass):
            raise ReportError("this version of ncu_report cannot disassemble code for this GPU")
        moved = routine.start - routine.start_in_report
        addresses = [address + moved for piece in pieces for address in piece.addresses]
        return pl.DataFrame({"address": addresses, "sass": sass, "ptx": ptx}, DISASSEMBLY)

    def prefetch(self, wanted: Iterable[Result | Routine], with_ptx: bool) -> None:
        wanted = list(wanted)
        if results := [each for each in wanted if isinstance(each, Result)]:
            plans = (partial(self._likely_pieces, result.id, with_ptx) for result in results)
            self._disassembler.expect_later(self._modules.owner, plans)
        routines = (each for each in wanted if isinstance(each, Routine))
        self._disassembler.expect([p for each in routines for p in self._pieces(each, with_ptx)])

    def close(self) -> None:
        self._disassembler.release(self._modules.owner)
        self._pool.release(self._modules.owner)
        self._modules.clear()
        self._launches.clear()

    def _read_launch(self, wanted: tuple[int, bool]) -> tuple[list[Module], Excerpt]:
        result_id, with_ptx = wanted
        record = self._records(result_id)
        modules = self._modules.of(record)
        return modules, self._modules.code_excerpt(record, modules, with_ptx)

    def _pieces(self, routine: Routine, with_ptx: bool) -> list[CodePiece]:
        modules, excerpt = self._launches.get((routine.result.id, with_ptx), self._read_launch)
        if not any(module.has_code for module in modules):
            raise ReportError("the report holds no code; capture with `--import-sass on`")
        start = routine.start_in_report
        end = start + routine.end - routine.start
        function = FunctionRange(routine.function, start, end, modules[0])
        for module in modules:
            if found := module.section_at(start):
                function = FunctionRange(routine.function, start, end, module, *found)
        only = [start + offset for offset in routine.only]
        return list(pieces_of(function, excerpt, with_ptx, only))

    def _likely_pieces(self, result_id: int, with_ptx: bool) -> Iterator[CodePiece]:
        """The code that a result says it ran. Its samples, which are slow to read, may add more."""
        record = self._records.aside(result_id)
        modules, starts = self._modules.of(record), record.function_starts
        excerpt = self._modules.code_excerpt(record, modules, with_ptx)
        functions = [each for module in modules for each in cubin_functions(module, starts)]
        for function in narrowest_wins(functions):
            yield from pieces_of(function, excerpt, with_ptx)
