"""Warps that wait for instructions, because the hot code does not fit in the cache."""

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Dialect, Kernel, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice
from ncutui.model.units import quantity

_INSTRUCTION_BYTES = 16
# Code that is smaller than this fits in an SM's instruction cache on every GPU from Volta on.
_FITS_BYTES = 16 << 10
_REMOVABLE = 0.8


def find(kernel: Kernel) -> Cause | None:
    # In OptiX the programs evict each other and NVIDIA's code, so no one of them is the cause.
    if not (kernel.has_stalls and kernel.own) or kernel.dialect is Dialect.OPTIX:
        return None
    # Every launch starts with a cold cache, which stands out only in a short one.
    waited = total(kernel.rows, "fetch_wait")
    if waited < 0.1 * kernel.time or kernel.shape.launch_share > 0.1:
        return None
    evidence = f"Warps spend {kernel.share(waited)} of their time waiting for instructions."
    weights = {row: row.fetch_wait for row in kernel.own if row.fetch_wait and kernel.sampled}
    if sum(weights.values()) > waited / 2:
        size = _INSTRUCTION_BYTES * sum(row.executed > 0 for row in kernel.rows)
        if size < _FITS_BYTES:
            return None
        evidence += f" They run through {quantity(size, 'byte')} of code."
    else:
        weights = {}
    text = advice(
        kernel,
        "Make the hot code smaller: unroll and inline less, or split the kernel.",
        cuda="Use #pragma unroll with a small count, or __noinline__.",
        triton="Use smaller blocks, or range in place of tl.static_range.",
    )
    fix = Fix(fetch_wait_removed=_REMOVABLE * waited)
    return Cause(
        FindingKind.INSTRUCTION_CACHE, "Instruction cache misses", evidence, text, fix, weights
    )
