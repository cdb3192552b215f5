"""Running every rule on a kernel, and ranking what they find with each cause told once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from ncutui.analysis.findings.estimate import saving_pct
from ncutui.analysis.findings.evidence.kernel import Dialect, Kernel, Place, total
from ncutui.analysis.findings.finding import Finding, FindingKind
from ncutui.analysis.findings.rule import Cause, ranked_places, worst_rows
from ncutui.analysis.findings.rules import (
    async_wait,
    atomics,
    bank_conflicts,
    barrier,
    constant_memory,
    debug_build,
    divergence,
    double_precision,
    imbalance,
    instruction_cache,
    local_memory,
    memory_latency,
    narrow_access,
    occupancy,
    slow_math,
    small_grid,
    tail,
    uncoalesced,
)
from ncutui.model.text import counted, place

_K = FindingKind

# From the most particular cause to the most general. One that comes later is often only a symptom.
_RULES: dict[FindingKind, Callable[[Kernel], Cause | None]] = {
    _K.DEBUG_BUILD: debug_build.find,
    _K.ATOMICS: atomics.find,
    _K.LOCAL_MEMORY: local_memory.find,
    _K.UNCOALESCED: uncoalesced.find,
    _K.BANK_CONFLICTS: bank_conflicts.find,
    _K.CONSTANT_MEMORY: constant_memory.find,
    _K.DOUBLE_PRECISION: double_precision.find,
    _K.SLOW_MATH: slow_math.find,
    _K.INSTRUCTION_CACHE: instruction_cache.find,
    _K.IMBALANCE: imbalance.find,
    _K.TAIL: tail.find,
    _K.BARRIER: barrier.find,
    _K.DIVERGENCE: divergence.find,
    _K.ASYNC_WAIT: async_wait.find,
    _K.OCCUPANCY: occupancy.find,
    _K.SMALL_GRID: small_grid.find,
    _K.NARROW_ACCESS: narrow_access.find,
    _K.MEMORY_LATENCY: memory_latency.find,
}
# These all cure the same waits, by having more on its way at once. Only the best is told.
_HIDE_LATENCY = {_K.ASYNC_WAIT, _K.OCCUPANCY, _K.SMALL_GRID, _K.NARROW_ACCESS, _K.MEMORY_LATENCY}
_ANY_WAIT = {*_HIDE_LATENCY, _K.BARRIER}
_MATH = {_K.DOUBLE_PRECISION, _K.SLOW_MATH}
_SYMPTOMS = {
    _K.ATOMICS: {*_ANY_WAIT, _K.DIVERGENCE, _K.BANK_CONFLICTS, _K.IMBALANCE, _K.TAIL},
    _K.LOCAL_MEMORY: _ANY_WAIT,
    _K.UNCOALESCED: _ANY_WAIT,
    _K.BANK_CONFLICTS: _ANY_WAIT,
    _K.CONSTANT_MEMORY: _ANY_WAIT,
    _K.DOUBLE_PRECISION: {_K.NARROW_ACCESS, _K.MEMORY_LATENCY},
    _K.SLOW_MATH: {_K.NARROW_ACCESS, _K.MEMORY_LATENCY, _K.INSTRUCTION_CACHE},
    _K.INSTRUCTION_CACHE: _ANY_WAIT,
    _K.IMBALANCE: {*_ANY_WAIT, _K.TAIL},
    _K.TAIL: _ANY_WAIT,
    _K.BARRIER: {*_HIDE_LATENCY, _K.DIVERGENCE},
    _K.DIVERGENCE: _HIDE_LATENCY,
    _K.ASYNC_WAIT: _HIDE_LATENCY,
    _K.OCCUPANCY: _HIDE_LATENCY,
}
# A cause accounts for its symptom if it is worth at least this share of what the symptom is.
_ACCOUNTS_FOR = 0.7
# Unoptimised code is full of these, and none says anything about the release.
_OF_DEBUG_CODE = {
    *(_K.LOCAL_MEMORY, _K.SLOW_MATH, _K.INSTRUCTION_CACHE, _K.DIVERGENCE, _K.BARRIER),
    *(_K.OCCUPANCY, _K.NARROW_ACCESS, _K.MEMORY_LATENCY),
}
# OptiX chooses the shape of its launches itself, and no one program is the cause of these.
_OF_THE_LAUNCH = {_K.DEBUG_BUILD, _K.SMALL_GRID, _K.TAIL, _K.IMBALANCE, _K.OCCUPANCY}
# These are facts even where no throughput was measured, and so no saving can be estimated.
_CERTAIN = {_K.DEBUG_BUILD, _K.UNCOALESCED, _K.BANK_CONFLICTS, _K.LOCAL_MEMORY, _K.DOUBLE_PRECISION}
# The least savings that are told, in percent. Nearly any kernel could wait a little less.
TRIVIAL_PCT = 5
_TRIVIAL_WAIT_PCT = 10
_NAMED_LINES = 3


def _applies(kind: FindingKind, kernel: Kernel) -> bool:
    if kernel.debug_build and kind in _OF_DEBUG_CODE:
        return False
    certain = kind in _CERTAIN or (kind is _K.SMALL_GRID and kernel.shape.leaves_sms_empty)
    return bool(kernel.busy) or certain


def _least_pct(kind: FindingKind, kernel: Kernel, most_pct: float) -> float:
    if kind is _K.DEBUG_BUILD:
        return 0
    vague = kind in _ANY_WAIT and not (kind is _K.SMALL_GRID and kernel.shape.leaves_sms_empty)
    least = _TRIVIAL_WAIT_PCT if vague else TRIVIAL_PCT
    # The programs of an OptiX launch have a small part of it each, and only they can be changed.
    return max(1, min(least, most_pct / 5)) if kernel.dialect is Dialect.OPTIX else least


def _most_pct(kernel: Kernel) -> float:
    """Changing OptiX programs saves no more than their share of the launch."""
    if kernel.dialect is not Dialect.OPTIX or not kernel.own:
        return 100
    share = total(kernel.own, "time") / (kernel.time or 1)
    return 100 * share * (1 if kernel.sampled else kernel.visible)


def _estimated(kernel: Kernel, kinds: Collection[FindingKind]) -> Iterator[tuple[Cause, float]]:
    most_pct = _most_pct(kernel)
    for kind, find in _RULES.items():
        if kind in kinds and _applies(kind, kernel) and (cause := find(kernel)):
            saving = min(most_pct, saving_pct(kernel, cause.fix))
            if saving >= _least_pct(kind, kernel, most_pct):
                yield cause, saving


def _place(cause: Cause) -> Place | None:
    return ranked_places(cause.weights)[0][0] if cause.weights else None


def _told_once(kernel: Kernel, found: Sequence[tuple[Cause, float]]) -> list[tuple[Cause, float]]:
    def is_symptom(cause: Cause, saving: float) -> bool:
        # Nothing else explains an SM that gets no block at all.
        if cause.kind is _K.SMALL_GRID and kernel.shape.leaves_sms_empty:
            return False
        # The branches within a library function are no divergence of the user's.
        if cause.kind is _K.DIVERGENCE and any(
            other.kind in _MATH and worth >= saving and _place(other) == _place(cause)
            for other, worth in kept
        ):
            return True
        return any(
            cause.kind in _SYMPTOMS.get(other.kind, ()) and worth >= _ACCOUNTS_FOR * saving
            for other, worth in kept
        )

    kept: list[tuple[Cause, float]] = []
    for cause, saving in found:
        if not is_symptom(cause, saving):
            kept.append((cause, saving))
    cures = [entry for entry in kept if entry[0].kind in _HIDE_LATENCY]
    # Between cures that are worth about the same, the one with a line to change is more use.
    best = max(cures, key=lambda entry: _preference(kernel, *entry), default=None)
    # A larger grid has another last wave.
    moot = _HIDE_LATENCY | ({_K.TAIL} if best and best[0].kind is _K.SMALL_GRID else set())
    return [entry for entry in kept if entry is best or entry[0].kind not in moot]


def _preference(kernel: Kernel, cause: Cause, saving: float) -> float:
    if cause.kind is _K.SMALL_GRID and kernel.shape.leaves_sms_empty:
        return saving / _ACCOUNTS_FOR
    return saving * (1.05 if cause.weights else 1)


def _also(file: str | None, others: Sequence[tuple[str, int]]) -> str:
    names = [f"line {line}" if path == file else place(path, line) for path, line in others]
    if len(names) > _NAMED_LINES:
        names[_NAMED_LINES:] = [counted(len(names) - _NAMED_LINES, "other line")]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    return f" The saving includes {listed}." if names else ""


def _finding(kernel: Kernel, cause: Cause, saving: float) -> Finding:
    worst = worst_rows(cause.weights)[0] if cause.weights else None
    function, file, line = worst.place if worst else (None, None, None)
    least = 0.02 * sum(cause.weights.values())
    others = tuple(
        (path, number)
        for (_, path, number), weight in ranked_places(cause.weights)
        if path and number and (path, number) != (file, line) and weight >= least
    )
    others = tuple(dict.fromkeys(others))
    evidence = cause.evidence + _also(file, others)
    if kernel.dialect is Dialect.OPTIX and function and kernel.sampled:
        evidence += f" {function} has {kernel.share(total(kernel.own, 'time'))} of the samples."
    duration = kernel.shape.duration_ns
    return Finding(
        kind=cause.kind,
        title=cause.title,
        function=function,
        file=file,
        line=line,
        address=worst.address if worst else None,
        saving_pct=saving if kernel.busy else None,
        saving_ns=saving / 100 * duration if kernel.busy and duration else None,
        evidence=evidence,
        advice=cause.advice,
        other_lines=others,
    )


def _parts(kernel: Kernel) -> Iterator[tuple[Kernel, Collection[FindingKind]]]:
    """The code to look at, and what to look for in it. An OptiX launch goes program by program."""
    if kernel.dialect is not Dialect.OPTIX:
        yield kernel, _RULES
        return
    yield kernel, {_K.DEBUG_BUILD}
    for function in dict.fromkeys(row.function for row in kernel.own if row.function):
        own = [row for row in kernel.own if row.function == function]
        yield replace(kernel, own=own), _RULES.keys() - _OF_THE_LAUNCH


def findings(kernel: Kernel) -> list[Finding]:
    """The findings of a kernel, the largest saving first."""
    ranked = [
        (saving, _finding(part, cause, saving))
        for part, kinds in _parts(kernel)
        for cause, saving in _told_once(part, list(_estimated(part, kinds)))
    ]
    found = [finding for _, finding in sorted(ranked, key=lambda entry: -entry[0])]
    # The programs of an OptiX launch diverge for one reason, which is how its rays are grouped.
    repeated = [finding for finding in found if finding.kind is _K.DIVERGENCE][1:]
    return [finding for finding in found if finding not in repeated]
