"""Assembling the one frame per result from which every view is made."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import polars as pl

from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.origins import OriginRules
from ncutui.model.report import Kind, Optix, Profile, Result, Routine
from ncutui.model.source import SourceText
from ncutui.model.stalls import REASONS, reasons_in
from ncutui.model.text import decode
from ncutui.reader.attribution import function_names, with_functions, with_origins
from ncutui.reader.binary.function_ranges import (
    FunctionRange,
    cubin_extents,
    narrowest_wins,
    opaque_extents,
)
from ncutui.reader.binary.line_map import LineMap
from ncutui.reader.binary.module import Module
from ncutui.reader.counters import read_counters, with_sample_totals
from ncutui.reader.format.record import Record
from ncutui.reader.format.rules import read_markers
from ncutui.reader.nvidia.client import NcuReportClient

FindSource = Callable[[dict[str, bytes], dict[str, int], str], SourceText]


def read_profile(
    result: Result,
    record: Record,
    modules: Sequence[Module],
    nvidia: NcuReportClient,
    rules: OriginRules,
    find_source: FindSource,
) -> Profile:
    counters = read_counters(record)
    extents = _extents(result, record, modules, counters, nvidia)
    optix = result.optix is not None
    names = function_names(extents, optix)
    used = list(dict.fromkeys(extent.module for extent in extents if extent.module))
    problems = [module.cubin.problem for module in modules if module.cubin.problem]

    lines = LineMap(rules)
    lines.add_cubins(extents)
    try:
        for extent in extents:
            if extent.module and extent.module.protected:
                lines.add_instructions(extent, nvidia.lines(extent.start, extent.end, extent.step))
    except ReportError as error:
        problems.append(f"the lines of protected modules are unavailable: {error}")
    lines.clear_helpers(extents)

    frame = with_sample_totals(with_functions(counters, extents, names))
    frame = with_origins(lines.locate(frame), rules, optix)
    embedded = {path: text for module in modules for path, text in module.embedded_files.items()}
    sizes = {path: size for module in used for path, size in module.cubin.file_sizes.items()}
    return Profile(
        results=(result,),
        frame=frame.rechunk(),
        routines=tuple(
            Routine(name, extent.start, extent.end, result)
            for name, extent in zip(names, extents, strict=True)
        ),
        source=partial(find_source, embedded, sizes),
        interval_cycles=result.interval_cycles,
        files=frozenset(sizes or embedded),
        headlines=record.values(metrics.HEADLINES),
        reason_descriptions=_describe_unknown_reasons(result, frame.columns),
        markers=tuple(read_markers(record)),
        has_code=any(module.has_code for module in modules),
        debug_build=any(module.cubin.debug_build for module in used),
        problems=tuple(problems),
        origin_rules=rules,
    )


def _describe_unknown_reasons(result: Result, columns: Sequence[str]) -> dict[str, str]:
    descriptions = {}
    with suppress(ReportError):
        for reason in set(reasons_in(columns)) - REASONS.keys():
            described = result.report.describe(result)
            names = (metrics.STALL_PREFIX + reason, metrics.STALL_RATIO.format(reason))
            texts = (described[name].description for name in names if name in described)
            descriptions[reason] = next(filter(None, texts), "")
    return descriptions


def _extents(
    result: Result,
    record: Record,
    modules: Sequence[Module],
    counters: pl.DataFrame,
    nvidia: NcuReportClient,
) -> list[FunctionRange]:
    if result.optix is Optix.BUILD:
        return []
    starts = record.function_starts
    addresses = counters["address"].to_list()
    touched = sorted(addresses + starts)
    extents = [extent for module in modules for extent in cubin_extents(module, touched)]

    loaded = {at: (name, module) for module in modules for at, (name, _) in module.loaded.items()}
    placed = {extent.start for extent in extents}
    opaque: dict[int, tuple[str, Module | None]] = {}
    for start in starts:
        if start in placed:
            continue
        if start in loaded:
            opaque[start] = loaded[start]
        elif result.kind is Kind.KERNEL and len(starts) == 1:
            symbol = decode(record.message.mangled or record.message.name)
            opaque[start] = (symbol, next(iter(modules), None))

    def end_of_sass(start: int, limit: int) -> int:
        with suppress(ReportError):
            return nvidia.end_of_sass(start, limit)
        return start

    if opaque:
        executed = counters.drop_nulls("inst_executed")["address"].to_list()
        boundaries = sorted({*loaded, *starts})
        extents += opaque_extents(opaque, boundaries, executed, addresses, end_of_sass)
    return narrowest_wins(extents)
