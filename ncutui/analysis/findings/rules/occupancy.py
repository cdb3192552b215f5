"""Too few resident threads to hide latency, for want of registers, shared memory or block size."""

import math

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice
from ncutui.analysis.hardware.launch import USUAL_OCCUPANCY, WARP_SIZE, Resource
from ncutui.analysis.hardware.loads import number, ratio
from ncutui.model import metrics
from ncutui.model.text import counted
from ncutui.model.units import quantity

_LIMIT = "launch__occupancy_limit_{}"
# A kernel can seldom do with less than this share of the registers that its hot code touches, or
# of its shared memory.
_REGISTERS_KEPT = 2 / 3
_SHARED_MEMORY_KEPT = 1 / 4
_FEWEST_REGISTERS = 32


def _room(kernel: Kernel, resource: str) -> float:
    """How many times as many threads a resource would allow."""
    return (
        ratio(number(kernel.values, _LIMIT.format(resource)), kernel.shape.blocks_per_sm)
        or math.inf
    )


def _registers(kernel: Kernel) -> tuple[float, str, str]:
    allocated = number(kernel.values, metrics.REGISTERS) or _FEWEST_REGISTERS
    touched = {name for row in kernel.rows for name in row.code.writes if name.startswith("R")}
    needed = min(allocated, len(touched) or allocated) * _REGISTERS_KEPT
    gain = min(allocated / max(_FEWEST_REGISTERS, needed), _room(kernel, "shared_mem"))
    text = advice(
        kernel,
        "Use fewer registers, as long as that causes no spills: keep fewer values alive, or move "
        "rare, heavy paths to a kernel of their own.",
        cuda="__launch_bounds__ sets a limit.",
        triton="Use smaller blocks, or raise num_warps.",
        python="max_registers sets a limit.",
        fortran="-gpu=maxregcount sets a limit.",
        julia="maxregs sets a limit.",
    )
    return gain, f"each thread has {allocated:.0f} registers", text


def _shared_memory(kernel: Kernel) -> tuple[float, str, str]:
    parts = (f"launch__shared_mem_per_block_{part}" for part in ("static", "dynamic"))
    size = quantity(sum(number(kernel.values, name) or 0 for name in parts), "byte")
    text = advice(
        kernel,
        "Ask for less shared memory in each block, or let more threads share it.",
        triton="Use smaller blocks, or lower num_stages.",
    )
    gain = min(1 / _SHARED_MEMORY_KEPT, _room(kernel, "registers"))
    return gain, f"each block has {size} of shared memory", text


def _block_size(kernel: Kernel) -> tuple[float, str, str]:
    text = advice(
        kernel,
        "Use blocks of 128 or 256 threads.",
        triton="That is num_warps=4 or 8.",
        fortran="Set vector_length or the block's shape.",
    )
    return (
        _room(kernel, "registers"),
        f"blocks have {counted(kernel.shape.threads or 0, 'thread')}",
        text,
    )


_BY_RESOURCE = {
    Resource.REGISTERS: _registers,
    Resource.SHARED_MEMORY: _shared_memory,
    Resource.BLOCK_SIZE: _block_size,
}


def find(kernel: Kernel) -> Cause | None:
    shape, possible = kernel.shape, kernel.shape.theoretical_pct
    if (
        not (shape.waves and shape.threads and possible and kernel.rebuildable)
        or kernel.uses_tensor_cores
    ):
        return None
    lanes = shape.threads / math.ceil(shape.threads / WARP_SIZE) / WARP_SIZE
    resource = Resource.BLOCK_SIZE if lanes < 0.8 else shape.limited_by
    if resource is None:
        return None
    room, reason, text = _BY_RESOURCE[resource](kernel)
    now = possible
    if resource is Resource.BLOCK_SIZE and shape.achieved_pct and shape.threads < 128:
        # Small blocks can end faster than new ones start, so their SMs stay below the limit.
        now = min(possible, shape.achieved_pct / USUAL_OCCUPANCY)
    gain = max(1, min(room * possible / now, 100 / now, shape.waves))
    achieved = "" if shape.achieved_pct is None else f", and is {shape.achieved_pct:.0f}%"
    evidence = f"Occupancy can be at most {possible:.0f}%{achieved}, because {reason}."
    if lanes < 0.8:
        evidence = (
            f"Blocks of {counted(shape.threads, 'thread')} leave {1 - lanes:.0%} of their warps' "
            "lanes unused."
        )
    # Full warps shorten the wait only if other blocks were waiting for their place.
    packed = lanes if shape.waves > 1 else 1
    fix = Fix(load_per_sm=lanes, latency_factor=max(packed / gain, min(1, 1 / shape.waves)))
    return Cause(FindingKind.OCCUPANCY, f"Occupancy limited by {resource}", evidence, text, fix)
