"""The facts about a result that need none of its samples."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from ncutui.model import metrics
from ncutui.model.names import INTERNAL_NAME, OPTIX_LAUNCH
from ncutui.model.origins import OriginRules
from ncutui.model.report import Kind, Optix, Report, Result
from ncutui.model.stalls import NOT_ISSUED
from ncutui.model.text import decode, file_name
from ncutui.model.units import is_number
from ncutui.reader.binary.module import Module
from ncutui.reader.binary.symbols import is_optix_symbol, readable, signature
from ncutui.reader.call_stacks import read_callers
from ncutui.reader.format.record import Record

_MAX_INTEGER = 1 << 62


class Identity(NamedTuple):
    """What a result is called, and which functions it is known to run."""

    id: int
    name: str
    full_name: str
    symbol: str
    optix: Optix | None
    functions: Sequence[str]

    def has_user_code(self, rules: OriginRules) -> bool:
        return any(map(rules.runs_user_code, self.functions))


def identify(record: Record, modules: Callable[[], Sequence[Module]]) -> Identity:
    """`modules` is a function because a kernel's name needs none, and they can be large."""
    entry, message = record.entry, record.message
    if entry.kind is Kind.KERNEL:
        symbol = decode(message.mangled or message.name)
        optix = _optix_kernel(symbol, decode(message.name))
        name = INTERNAL_NAME if optix is Optix.BUILD else readable(symbol, optix is not None)
        full_name = decode(message.demangled) or signature(symbol)
        functions = [] if optix is Optix.BUILD else [name]
    else:
        name = full_name = symbol = decode(getattr(message, "name", b"")) or entry.kind.value
        optix = None
        if name.startswith("optix"):
            optix = Optix.LAUNCH if name.startswith(OPTIX_LAUNCH) else Optix.BUILD
        functions = [] if optix is Optix.BUILD else _functions(record, modules(), bool(optix))
    if optix is Optix.LAUNCH:
        raygen = dict.fromkeys(name for name in functions if name.startswith("__raygen__"))
        name = " ".join([OPTIX_LAUNCH, *raygen])
    return Identity(entry.id, name, full_name, symbol, optix, functions)


def summarise(
    report: Report,
    record: Record,
    modules: Callable[[], Sequence[Module]],
    rules: OriginRules,
    keep: Collection[str],
) -> Result:
    entry, message = record.entry, record.message
    identity = identify(record, modules)
    launches = [message] if entry.kind is Kind.KERNEL else getattr(message, "launches", ())
    largest = max(launches, key=_threads, default=None)
    stream = getattr(message, "stream_name", b"") or str(getattr(message, "stream", "")).encode()
    callers = read_callers(record, identity.name, rules)
    return Result(
        report=report,
        id=entry.id,
        kind=entry.kind,
        name=identity.name,
        full_name=identity.full_name,
        optix=identity.optix,
        has_user_code=identity.has_user_code(rules),
        duration_ns=_duration(record),
        samples=_samples(record),
        interval_cycles=_bounded(record.integer(metrics.INTERVAL), 1 << 40) or None,
        grid=_size(largest.grid) if largest else (),
        block=_size(largest.block) if largest else (),
        sub_launches=len(message.launches) if entry.kind is Kind.COMMAND_LIST else None,
        device=str(record.value(metrics.DEVICE_NAME) or ""),
        process=f"{file_name(entry.process.name)} [{entry.process.id}]" if entry.process.id else "",
        stream=decode(stream),
        nvtx=tuple(_nvtx_ranges(message)),
        call_site=str(callers[0]) if callers else "",
        callers=callers,
        metrics=record.values(record.expanded(keep)),
        symbol=identity.symbol,
    )


def _optix_kernel(*names: str) -> Optix | None:
    """Older drivers record a launch as a kernel named after its raygen program."""
    if INTERNAL_NAME in names:
        return Optix.BUILD
    return Optix.LAUNCH if any(map(is_optix_symbol, names)) else None


def _functions(record: Record, modules: Sequence[Module], optix: bool) -> list[str]:
    loaded = {at: name for module in modules for at, (name, _) in module.loaded.items()}
    starts = record.function_starts or ([] if optix else loaded)
    return [readable(loaded[start], optix) for start in starts if start in loaded]


def _size(size: Any) -> tuple[int, ...]:
    return (size.x, size.y, size.z)


def _threads(launch: Any) -> int:
    return math.prod(_size(launch.grid) + _size(launch.block))


def _bounded(value: int | None, limit: int = _MAX_INTEGER) -> int | None:
    return value if value is not None and 0 <= value < limit else None


def _duration(record: Record) -> int | float | None:
    for name in metrics.DURATIONS:
        if (value := record.value(name)) is not None:
            whole = _bounded(int(value)) if is_number(value) else None
            return math.nan if whole is None else whole
    return None


def _samples(record: Record) -> int | None:
    if not record.stall_metrics:
        return None
    total = record.integer(metrics.SAMPLE_COUNT)
    if total is None:
        names = [name for name in record.stall_metrics if not name.endswith(NOT_ISSUED)]
        total = sum(sum(record.by_address(name)[1]) for name in names)
    return _bounded(total)


def _nvtx_ranges(message: Any) -> Iterator[str]:
    state = message.nvtx
    for domain in state.open_domains:
        yield from (decode(open_range.name) for open_range in domain.ranges)
    # A framework may launch from a worker thread that has pushed no range of its own.
    pushed = {
        thread.id: [decode(entry.name) for domain in thread.domains for entry in domain.ranges]
        for thread in state.threads
    }
    yield from pushed.get(message.thread) or [name for names in pushed.values() for name in names]
