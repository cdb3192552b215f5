"""Assembling the one frame per result from which every view is made."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import polars as pl

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.instructions import DESCRIPTION
from ncutui.model.origins import OriginRules
from ncutui.model.report import Kind, Optix, Profile, Result, Routine
from ncutui.model.source import SourceText
from ncutui.model.stalls import FAMILIES, reasons_in
from ncutui.model.text import decode
from ncutui.reader.attribution import all_addresses, function_names, with_functions, with_origins
from ncutui.reader.binary.function_ranges import (
    FunctionRange,
    cubin_functions,
    narrowest_wins,
    opaque_functions,
)
from ncutui.reader.binary.line_map import LineMap
from ncutui.reader.binary.module import Module
from ncutui.reader.binary.symbols import resumes_after_trace
from ncutui.reader.cache import Cache
from ncutui.reader.counters import Counters
from ncutui.reader.format.record import Record
from ncutui.reader.format.rules import read_markers
from ncutui.reader.format.storage import UnavailableError
from ncutui.reader.nvidia.client import NcuReportClient
from ncutui.reader.source_files import Compiled

FindSource = Callable[[dict[str, bytes], Callable[[str], Compiled], str], SourceText]

_CACHED_DESCRIPTIONS, _MOST_CACHED_ROWS = 64, 8192


class _WorkerFailures(list[str]):
    """A context in which a worker's failure is noted, and the profile goes on without the part."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, ReportError) or isinstance(error, UnavailableError):
            return False
        self.append(str(error))
        return True


class _Description(NamedTuple):
    """What is the same in all launches of a kernel: the columns that describe its instructions."""

    frame: pl.DataFrame
    names: list[str]  # of its functions
    problem: str = ""


class ProfileReader:
    """Reads the profiles of one report."""

    def __init__(self, rules: OriginRules, find_source: FindSource) -> None:
        self._rules, self._find_source = rules, find_source
        self._descriptions: Cache[Hashable, _Description] = Cache(
            _CACHED_DESCRIPTIONS,
            lambda known: not known.problem and known.frame.height <= _MOST_CACHED_ROWS,
        )

    def read(
        self, result: Result, record: Record, modules: Sequence[Module], nvidia: NcuReportClient
    ) -> tuple[Profile, bool]:
        """The profile, and whether every worker that it needed has answered."""
        failures = _WorkerFailures()

        def end_of_sass(start: int, limit: int) -> int:
            with failures:
                return nvidia.end_of_sass(start, limit)
            return start

        counters = Counters(record)
        functions = _functions(result, record, modules, counters, end_of_sass)
        guessed = [f"the ends of some functions are guessed: {each}" for each in failures[:1]]
        optix = result.optix is not None
        addresses = all_addresses(counters.addresses, functions)
        places = tuple((each.symbol, each.start, each.end) for each in functions)
        rules = replace(self._rules, cupy_kernels=frozenset([result.name] * result.is_cupy_kernel))
        code = (record.entry.process, *record.references, optix, places)
        key = (*code, rules, tuple(addresses.to_list()))
        described = self._descriptions.get(
            key, lambda _: self._describe(addresses, functions, optix, nvidia, rules)
        )
        frame = described.frame.hstack(counters.at(addresses))

        unknown = set(reasons_in(frame.columns)) - FAMILIES.keys()
        reasons = dict.fromkeys(unknown, "a reason whose description ncu_report could not read")
        with failures:
            reasons = _describe_reasons(result, unknown)
        used = list(dict.fromkeys(function.module for function in functions if function.module))
        embedded = {path: text for each in modules for path, text in each.embedded_files.items()}
        sizes = {path: size for module in used for path, size in module.cubin.file_sizes.items()}
        problems = [*(module.cubin.problem for module in modules), described.problem, *guessed]
        profile = Profile(
            results=(result,),
            frame=frame,
            routines=tuple(map(partial(_routine, result), described.names, functions)),
            source=partial(self._find_source, embedded, _compiled_files(sizes, frame, result)),
            interval_cycles=result.interval_cycles,
            files=frozenset(sizes or embedded),
            headlines=record.values(metrics.HEADLINES),
            reason_descriptions=reasons,
            markers=tuple(read_markers(record)),
            has_code=any(module.has_code for module in modules),
            debug_build=any(module.cubin.debug_build for module in used),
            problems=tuple(filter(None, problems)),
            origin_rules=rules,
        )
        return profile, not (failures or described.problem)

    def _describe(
        self,
        addresses: pl.Series,
        functions: Sequence[FunctionRange],
        optix: bool,
        nvidia: NcuReportClient,
        rules: OriginRules,
    ) -> _Description:
        lines, failures = LineMap(rules), _WorkerFailures()
        lines.add_cubins(functions)
        with failures:
            for each in functions:
                if each.module and each.module.protected:
                    lines.add_instructions(each, nvidia.lines(each.start, each.end, each.step))
        lines.clear_helpers(functions)
        names = function_names(functions, optix)
        frame = lines.locate(with_functions(addresses, functions, names))
        frame = with_origins(frame, rules, optix).select(DESCRIPTION.names()).rechunk()
        problem = (
            f"the lines of protected modules are unavailable: {failures[0]}" if failures else ""
        )
        return _Description(frame, names, problem)


def _compiled_files(
    sizes: dict[str, int], frame: pl.DataFrame, result: Result
) -> Callable[[str], Compiled]:
    """Makes a function that tells what a file was like. Its size says more than its lines do."""

    @cache
    def compiled(file: str) -> Compiled:
        if size := sizes.get(file):
            return Compiled(size)
        if last_line := frame.select(pl.col("line").filter(file=file).max()).item():
            return Compiled(0, last_line)
        return Compiled(frames=tuple(each for each in result.callers if each.file == file))

    return compiled


def _routine(result: Result, name: str, function: FunctionRange) -> Routine:
    """A function as a routine. Unreadable code is identified by its symbol.

    In OptiX the symbol holds a hash of the code, so it changes when the code does.
    """
    fingerprint = function.symbol
    if function.module and function.section is not None:
        code = function.module.cubin.fingerprint(function.section)
        fingerprint = f"{code}+{function.start - function.section_start}"
    is_entry = function.is_first_part and not resumes_after_trace(function.symbol)
    return Routine(name, function.start, function.end, result, fingerprint, is_entry=is_entry)


def _describe_reasons(result: Result, reasons: Iterable[str]) -> dict[str, str]:
    descriptions = {}
    for reason in reasons:
        described = result.report.describe(result)
        names = (metrics.STALL_PREFIX + reason, metrics.STALL_RATIO.format(reason))
        texts = (described[name].description for name in names if name in described)
        descriptions[reason] = next(filter(None, texts), "")
    return descriptions


def _functions(
    result: Result,
    record: Record,
    modules: Sequence[Module],
    counters: Counters,
    end_of_sass: Callable[[int, int], int],
) -> list[FunctionRange]:
    """The functions that the result ran, as ranges that do not overlap, in address order."""
    if result.optix is Optix.BUILD:
        return []
    starts = record.function_starts
    addresses = counters.addresses.to_list()
    touched = sorted(addresses + starts)
    functions = [each for module in modules for each in cubin_functions(module, touched)]

    loaded = {at: (name, module) for module in modules for at, (name, _) in module.loaded.items()}
    placed = {function.start for function in functions}
    opaque: dict[int, tuple[str, Module | None]] = {}
    for start in starts:
        if start in placed:
            continue
        if start in loaded:
            opaque[start] = loaded[start]
        elif result.kind is Kind.KERNEL and len(starts) == 1:
            symbol = decode(record.message.mangled or record.message.name)
            opaque[start] = (symbol, next(iter(modules), None))

    if opaque:
        executed = counters.addresses_of("inst_executed")
        boundaries = sorted({*loaded, *starts})
        functions += opaque_functions(opaque, boundaries, executed, addresses, end_of_sass)
    return narrowest_wins(functions)
