"""Too few resident threads to hide latency, for want of registers, shared memory or block size."""

import math

from ncutui.analysis.advice import launch
from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom
from ncutui.analysis.hardware.launch import USUAL_OCCUPANCY, Resource
from ncutui.analysis.hardware.readings import ratio
from ncutui.model.text import counted
from ncutui.model.units import quantity

# A kernel can seldom do with less than this share of the registers that its hot code touches, or
# of its shared memory.
_REGISTERS_KEPT, _SHARED_MEMORY_KEPT = 2 / 3, 0.25
# With this many registers for each thread, every GPU's SMs can be full.
_FEWEST_REGISTERS = 32
# Blocks with fewer of their lanes in use than this share, or with fewer threads, are too small.
_FULL_WARPS, _SMALL_BLOCK = 0.8, 128


def _room(kernel: Kernel, resource: Resource) -> float:
    """How many times as many threads a resource would allow."""
    shape = kernel.shape
    return ratio(shape.blocks_allowed.get(resource), shape.blocks_per_sm) or math.inf


def _registers(kernel: Kernel) -> tuple[float, str, str]:
    allocated = kernel.shape.registers or _FEWEST_REGISTERS
    touched = {
        name for each in kernel.instructions for name in each.code.writes if name.startswith("R")
    }
    needed = min(allocated, len(touched) or allocated) * _REGISTERS_KEPT
    gain = min(allocated / max(_FEWEST_REGISTERS, needed), _room(kernel, Resource.SHARED_MEMORY))
    text = kernel.advise(launch.FEWER_REGISTERS)
    return gain, f"each thread has {allocated:.0f} registers", text


def _shared_memory(kernel: Kernel) -> tuple[float, str, str]:
    size = quantity(kernel.shape.shared_bytes or 0, "byte")
    text = kernel.advise(launch.LESS_SHARED_MEMORY)
    gain = min(1 / _SHARED_MEMORY_KEPT, _room(kernel, Resource.REGISTERS))
    return gain, f"each block has {size} of shared memory", text


def _block_size(kernel: Kernel) -> tuple[float, str, str]:
    text = kernel.advise(launch.USUAL_BLOCKS)
    return (
        _room(kernel, Resource.REGISTERS),
        f"blocks have {counted(kernel.shape.threads or 0, 'thread')}",
        text,
    )


_BY_RESOURCE = {
    Resource.REGISTERS: _registers,
    Resource.SHARED_MEMORY: _shared_memory,
    Resource.BLOCK_SIZE: _block_size,
}


def find(kernel: Kernel) -> Diagnosis | None:
    shape, possible = kernel.shape, kernel.shape.theoretical_pct
    if not (shape.waves and shape.threads and possible and kernel.rebuildable):
        return None
    lanes = shape.lanes_used
    resource = Resource.BLOCK_SIZE if lanes < _FULL_WARPS else shape.limited_by
    if resource not in _BY_RESOURCE:
        return None
    room, reason, text = _BY_RESOURCE[resource](kernel)
    now = possible
    if resource is Resource.BLOCK_SIZE and shape.achieved_pct and shape.threads < _SMALL_BLOCK:
        # Small blocks can end faster than new ones start, so their SMs stay below the limit.
        now = min(possible, shape.achieved_pct / USUAL_OCCUPANCY)
    gain = max(1, min(room * possible / now, 100 / now, shape.waves))
    achieved = "" if shape.achieved_pct is None else f", and is {shape.achieved_pct:.0f}%"
    evidence = f"Occupancy can be at most {possible:.0f}%{achieved}, because {reason}."
    if lanes < _FULL_WARPS:
        evidence = (
            f"Blocks of {counted(shape.threads, 'thread')} leave {1 - lanes:.0%} of their warps' "
            "lanes unused."
        )
    # Full warps shorten the wait only if other blocks were waiting for their place.
    packed = lanes if shape.waves > 1 else 1
    fix = Fix(load_per_sm=lanes, latency_factor=max(packed / gain, min(1, 1 / shape.waves)))
    return Diagnosis(f"Occupancy limited by {resource.label}", evidence, text, fix)


RULE = FindingRule(
    kind="occupancy",
    find=find,
    applies=Applies.ORDINARY_LAUNCHES,
    looks_for="registers, shared memory or the block's size limit the warps on an SM",
    estimates="down to 2/3 of the registers or 1/4 of the shared memory, or full blocks",
    chart="occupancy",
    symptom=Symptom.FEW_WARPS,
    explains=Symptom.LATENCY,
    limiter="occupancy",
)
