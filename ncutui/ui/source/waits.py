"""The words for what a line or an instruction waits for, and the advice that fits that work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ncutui.analysis.aggregation import Row
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.analysis.sass import blame
from ncutui.analysis.sass.local_memory import LocalUse
from ncutui.analysis.sass.work import THROTTLES, Wait, Work, awaited_work, throttled_work
from ncutui.analysis.views.view import ROW_KIND, RowKind
from ncutui.model import units
from ncutui.model.stalls import REASONS, Reason, stall_column
from ncutui.model.text import place
from ncutui.ui.widgets.cells import short_address

_NAMED_LINES = 3


class _Words(NamedTuple):
    one: str
    many: str
    causes: str
    remedy: str
    unit: str = ""  # what is full or busy when this work is throttled


_LOCAL = (
    "Registers that were spilled, or a per-thread array that is indexed at run time.",
    "Keep fewer values live, or index arrays with constants so that they stay in registers.",
)
_BANKS = (
    "Bank conflicts, or dense shared-memory traffic with little other work between.",
    "Check the wavefronts against the ideal; pad or swizzle, and use wider accesses.",
)
_POINTER = (
    "The compiler could not tell which memory the pointer is in; often it is global, and missed.",
    "Coalesce the access and issue it earlier; inline the function, so that the memory is known.",
)
_XU = "the special-function pipe"

_WORDS = {
    Work.GLOBAL_LOAD: _Words(
        "a global load",
        "global loads",
        "Cache misses, scattered addresses, or loads that depend on loads.",
        "Coalesce and widen the loads, issue them earlier, or run more warps.",
    ),
    Work.GLOBAL_STORE: _Words(
        "a global store",
        "global stores",
        "Stores queue up when they are many, narrow or scattered, or when memory is at its peak.",
        "Coalesce and widen the stores.",
    ),
    Work.GLOBAL_ATOMIC: _Words(
        "an atomic",
        "atomics",
        "Atomics on one address run one at a time, and each goes to the L2 cache.",
        "Combine values within the warp or block first, or spread them over more addresses.",
    ),
    Work.LOCAL_LOAD: _Words("a local-memory load", "local-memory loads", *_LOCAL),
    Work.LOCAL_STORE: _Words("a local-memory store", "local-memory stores", *_LOCAL),
    Work.SHARED_LOAD: _Words("a shared-memory load", "shared-memory loads", *_BANKS),
    Work.SHARED_STORE: _Words("a shared-memory store", "shared-memory stores", *_BANKS),
    Work.SHARED_ATOMIC: _Words(
        "a shared-memory atomic",
        "shared-memory atomics",
        "Threads that update one address or bank take turns, and some types retry in a loop.",
        "Combine values within the warp first, or keep a copy for each warp.",
    ),
    Work.GENERIC_LOAD: _Words("a load through a pointer", "loads through pointers", *_POINTER),
    Work.GENERIC_STORE: _Words("a store through a pointer", "stores through pointers", *_POINTER),
    Work.CONSTANT_LOAD: _Words(
        "a constant load",
        "constant loads",
        "A first touch of constants or arguments, or threads that read different addresses.",
        "If the index differs between threads, keep the table in shared or global memory.",
    ),
    Work.TEXTURE: _Words(
        "a texture fetch",
        "texture fetches",
        "Misses in the texture cache, or costly filtering.",
        "Keep neighbouring threads on neighbouring texels, and fetch earlier or less often.",
    ),
    Work.SURFACE: _Words(
        "a surface access",
        "surface accesses",
        "Cache misses, or scattered coordinates.",
        "Keep neighbouring threads on neighbouring elements.",
    ),
    Work.TENSOR_MEMORY: _Words(
        "a tensor-memory access",
        "tensor-memory accesses",
        "Sums move between tensor memory and registers, with nothing to do meanwhile.",
        "Load the next part of the tile while working on this one.",
    ),
    Work.ASYNC_COPY: _Words(
        "the asynchronous copy",
        "the asynchronous copies",
        "The pipeline needs a stage before its data has come, or memory is at its peak.",
        "Keep more stages in flight, copy 16 bytes a thread, or reuse more with larger tiles.",
    ),
    Work.TMA_LOAD: _Words(
        "the TMA copy",
        "the TMA copies",
        "The tile has not arrived. That costs time only while the tensor cores stand idle.",
        "If the tensor pipe is not busy, add stages or use larger tiles, which reuse more.",
    ),
    Work.TMA_STORE: _Words(
        "the TMA store",
        "the TMA stores",
        "A buffer cannot be reused, nor can the block end, until its store has read it.",
        "Wait later, or store from two buffers in turn.",
    ),
    Work.MATRIX: _Words(
        "a matrix multiply",
        "the matrix multiplies",
        "The tensor cores are at work, which is where a matrix kernel should wait.",
        "If the tensor pipe is far from its peak, keep more multiplies in flight.",
        "the tensor pipe",
    ),
    Work.DOUBLE: _Words(
        "a double-precision operation",
        "double-precision operations",
        "Most GPUs have few FP64 units. A literal such as 0.5 makes float code double.",
        "Use float where it is enough: 0.5f, sqrtf, sinf.",
        "the FP64 pipe",
    ),
    Work.WIDE_CONVERSION: _Words(
        "a 64-bit conversion",
        "64-bit conversions",
        "Conversions to and from double or 64-bit integers are slow, and often unintended.",
        "Keep the expression in one type: write 0.5f, and convert outside the loop.",
        "the conversion unit",
    ),
    Work.CONVERSION: _Words(
        "a conversion",
        "conversions",
        "Casts between integers and floats, rounding, and integer division, which converts.",
        "Convert outside the loop, and divide by constants or powers of two.",
        _XU,
    ),
    Work.SPECIAL_FUNCTION: _Words(
        "a special function",
        "special functions",
        "Division, square roots, exp, log and trigonometry share one narrow pipe.",
        "Multiply by a reciprocal, reuse results, or put other work before the use.",
        _XU,
    ),
    Work.BIT_COUNT: _Words(
        "a bit count",
        "bit counts",
        "__popc, __clz, __ffs and __brev run on a narrow pipe.",
        "Use fewer of them, or put other work before the use.",
        _XU,
    ),
    Work.WARP_EXCHANGE: _Words(
        "a warp exchange",
        "warp exchanges",
        "Each step of a shuffle reduction waits for the one before.",
        "Sum more within each thread first, or interleave several reductions.",
    ),
    Work.SPECIAL_REGISTER: _Words(
        "the read of a special register",
        "reads of special registers",
        "Reading threadIdx or blockIdx takes a while. It stands out when threads do little.",
        "Give each thread more work.",
    ),
    Work.BARRIER: _Words(
        "the barrier",
        "the barriers",
        "Other warps of the block reach the barrier later: see what they run before it.",
        "Even out or shorten the work before the barrier, or use smaller blocks.",
    ),
    Work.ARRIVAL: _Words(
        "other warps to arrive",
        "other warps to arrive",
        "A producer that is ahead waits for a free buffer, which costs no time.",
        "Look at what the arriving warps wait for.",
    ),
    Work.MBARRIER: _Words(
        "the mbarrier",
        "the mbarriers",
        "The warps or copies that signal it have not finished.",
        "Speed up what signals it, or add stages.",
    ),
    Work.FENCE: _Words(
        "the memory fence", "the memory fences", REASONS["membar"].causes, REASONS["membar"].remedy
    ),
    **{
        work: _Words(
            f"{name} instruction",
            f"{name.partition(' ')[2]} instructions",
            "Most instructions here need this one pipe.",
            remedy,
            f"the {pipe} pipe",
        )
        for work, name, pipe, remedy in (
            (Work.FLOAT, "an FP32", "FMA", "Only less arithmetic, or tensor cores, can help."),
            (Work.HALF, "an FP16", "FP16", "Work on pairs (half2), or use tensor cores."),
            (Work.INTEGER_MULTIPLY, "an integer", "FMA", "Simplify indexing; prefer 32-bit types."),
            (Work.INTEGER, "an integer or logic", "ALU", "Simplify indexing, tests and selects."),
        )
    },
}
_LOCAL_ADVICE = {
    LocalUse.SPILL: (
        "The compiler ran out of registers, and spilled some to local memory.",
        "Keep fewer values live, unroll less, or allow more registers with __launch_bounds__.",
    ),
    LocalUse.ARRAY: (
        "A per-thread array is in memory, since it is indexed at run time or its address is taken.",
        "Index it with constants by unrolling its loops, or keep it in shared memory.",
    ),
    LocalUse.SAVED: (
        "A function that was not inlined saves and restores its caller's registers.",
        "Inline it, or turn the recursion into a loop.",
    ),
}
_QUEUES = {
    "mio_throttle": "the MIO queue",
    "lg_throttle": "the queue for global and local memory",
    "tex_throttle": "the texture queue",
}


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _on_lines(lines: Sequence[tuple[str, int]], row: Row) -> str:
    lines = sorted(lines[:_NAMED_LINES])
    if any(file != row["file"] for file, _ in lines):
        return f"in {_listed([place(*each) for each in lines])}"
    if lines == [(row["file"], row["line"])]:
        return "on this line"
    return f"on line{'s' * (len(lines) > 1)} {_listed([str(line) for _, line in lines])}"


def _where(wait: Wait, row: Row) -> str:
    address = f"at {short_address(wait.addresses[0])}"
    if not wait.lines:
        return address + (" and elsewhere" if wait.several else "")
    lines = _on_lines(wait.lines, row)
    return (
        f"{address}, {lines}"
        if row[ROW_KIND] == RowKind.INSTRUCTION and not wait.several
        else lines
    )


def explained(analysis: ProfileAnalysis, row: Row, reason: str) -> Reason | None:
    """A stall reason as it applies to one row, or None if its instructions tell nothing more."""
    column = stall_column(reason, analysis.options.not_issued)
    if row[ROW_KIND] not in (RowKind.LINE, RowKind.INSTRUCTION) or not row.get(column):
        return None
    if reason in THROTTLES:
        wait = throttled_work(analysis, row, column)
    else:
        wait = awaited_work(analysis, row, reason, row[column])
    if wait is None:
        return None
    words = _WORDS[wait.work]
    causes, remedy = _LOCAL_ADVICE.get(wait.local_use, words[2:4])  # type: ignore[arg-type]
    if reason == "math_pipe_throttle":
        if not words.unit:
            return None
        waits = f"waiting for {words.unit}, which is busy with {words.many.removeprefix('the ')}"
    elif reason in THROTTLES:
        waits = f"waiting for room in {_QUEUES[reason]}, to issue {words.one}"
        if reason == "lg_throttle" and wait.work is Work.GLOBAL_LOAD:
            remedy = "Use fewer and wider loads, such as float4, and coalesce them."
    else:
        start = "has exited and is waiting" if reason == "drain" else "waiting"
        waits = f"{start} for {words.many if wait.several else words.one} {_where(wait, row)}"
    return replace(REASONS[reason], waits=waits, causes=causes, remedy=remedy)


def caused_elsewhere(analysis: ProfileAnalysis, row: Row) -> str:
    """How much waiting a line or an instruction causes in other places, and mostly where."""
    if row[ROW_KIND] not in (RowKind.LINE, RowKind.INSTRUCTION):
        return ""
    own = ("function", "address") if row[ROW_KIND] == RowKind.INSTRUCTION else ("file", "line")
    heat: Counter[str] = Counter()
    for move in blame.moves_to(analysis.causes(), row).iter_rows(named=True):
        if move["helper"]:
            heat[f"in {move['helper']}, which it calls"] += move["moved"]
        elif any(move[name] != row[name] for name in own):
            by_line = move["line"] and row[ROW_KIND] == RowKind.LINE
            lines = [(move["file"], move["line"])]
            where = _on_lines(lines, row) if by_line else f"at {short_address(move['address'])}"
            heat[where] += move["moved"]
    whole = sum(analysis.split().values())
    if heat.total() < max(1, whole / 1000):
        return ""
    where, most = heat.most_common(1)[0]
    extent = "" if most == heat.total() else "mostly " if 2 * most > heat.total() else "partly "
    return f"Causes another {units.share(heat.total(), whole)}, {extent}{where}"
