"""A pipeline that waits for its own asynchronous copies."""

import math

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice
from ncutui.analysis.hardware.loads import number
from ncutui.analysis.sass.opcodes import Category

# Twice the stages keep about three times as many copies in flight, as when two become four.
_GAIN = 3


def _blocks_kept(kernel: Kernel) -> float:
    """The share of an SM's resident blocks that would still fit with twice the shared memory."""
    shape, values = kernel.shape, kernel.values
    size = number(values, "launch__shared_mem_per_block_allocated", "launch__shared_mem_per_block")
    room = number(values, "device__attribute_max_shared_memory_per_multiprocessor")
    if not (size and room and shape.blocks_per_sm and shape.waves):
        return 1
    resident = math.ceil(shape.blocks_per_sm * min(1, shape.waves))
    return min(1, room // (2 * size) / resident)


def find(kernel: Kernel) -> Cause | None:
    copies = [row for row in kernel.own if row.code.entry.category is Category.COPY]
    weights = {row: row.memory_wait for row in copies if row.memory_wait}
    kept = _blocks_kept(kernel)
    if not (weights and kernel.sampled) or _GAIN * kept <= 1:
        return None
    evidence = (
        f"Warps spend {kernel.share(sum(weights.values()))} of their time waiting for these copies."
    )
    if kept < 1:
        evidence += (
            " More stages would leave room for fewer blocks on an SM, which takes back part of "
            "the gain."
        )
    text = advice(
        kernel,
        "Start each copy earlier: add stages to the pipeline, and wait only for the oldest.",
        triton="Raise num_stages.",
    )
    fix = Fix(shortened=dict.fromkeys(weights, 1 - 1 / (_GAIN * kept)))
    return Cause(
        FindingKind.ASYNC_WAIT, "Waiting for asynchronous copies", evidence, text, fix, weights
    )
