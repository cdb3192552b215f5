"""The kernel-wide counters that the verdict and the findings share: units and stall reasons."""

import math
from collections.abc import Mapping
from enum import StrEnum

from ncutui.model import metrics
from ncutui.model.report import Value

Values = Mapping[str, Value]


class Unit(StrEnum):
    """The parts of a GPU that can limit a kernel. The values are what the kernel list shows."""

    DRAM = "DRAM"
    L2 = "L2"
    L1 = "L1"
    ISSUE = "issue"
    FP32 = "fp32"
    FP64 = "fp64"
    FP16 = "fp16"
    INTEGER = "integer"
    MULTIPLY = "int mul"
    SPECIAL = "special"
    TENSOR = "tensor"
    TEXTURE = "texture"
    CONSTANT = "constant"
    ADDRESSES = "ADU"
    BRANCHES = "branches"
    ATOMICS = "atomics"
    SM = "SM"  # a part of the SM that has no entry of its own


SHARED_BY_ALL_SMS = (Unit.DRAM, Unit.L2, Unit.ATOMICS)

_AVERAGE = "{}.avg.pct_of_peak_sustained_elapsed"
_COUNTERS = {
    Unit.DRAM: "gpu__dram_throughput",
    Unit.L2: "lts__throughput",
    Unit.ISSUE: "sm__issue_active",
    Unit.FP32: "sm__pipe_fma_cycles_active",
    Unit.FP64: "sm__pipe_fp64_cycles_active",
    Unit.FP16: "sm__inst_executed_pipe_fp16",
    Unit.INTEGER: "sm__pipe_alu_cycles_active",
    Unit.MULTIPLY: "sm__pipe_fmaheavy_cycles_active",
    Unit.SPECIAL: "sm__inst_executed_pipe_xu",
    Unit.TENSOR: "sm__pipe_tensor_cycles_active",
    Unit.TEXTURE: "sm__inst_executed_pipe_tex",
    Unit.CONSTANT: "idc__request_cycles_active",
    Unit.ADDRESSES: "sm__inst_executed_pipe_adu",
    Unit.BRANCHES: "sm__inst_executed_pipe_cbu_pred_on_any",
    Unit.ATOMICS: "lts__d_atomic_input_cycles_active",
}
_METRIC_OF = {unit: _AVERAGE.format(counter) for unit, counter in _COUNTERS.items()}
_L1_WHILE_ACTIVE = "l1tex__throughput.avg.pct_of_peak_sustained_active"
_LOAD_STORE = _AVERAGE.format("sm__inst_executed_pipe_lsu")
_TENSOR_V2 = _AVERAGE.format("sm__pipe_tensor_cycles_active_v2")
_BUSIEST_ATOMICS = "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed"
_PARTITIONS = "device__attribute_fbp_count"
_SLICES_PER_PARTITION = "device__attribute_num_l2s_per_fbp"
ACTIVE_CYCLES = "sm__cycles_active.avg"
ELAPSED_CYCLES = "gpc__cycles_elapsed.max"

UNIT_METRICS = (
    *_METRIC_OF.values(),
    *(metrics.COMPUTE, _L1_WHILE_ACTIVE, _LOAD_STORE, _TENSOR_V2, ACTIVE_CYCLES, ELAPSED_CYCLES),
    *(_BUSIEST_ATOMICS, _PARTITIONS, _SLICES_PER_PARTITION),
)
WARP_CYCLES = "smsp__average_warp_latency_per_inst_issued.ratio"

# An atomic waits for the one before it on its address, so that one address can keep only about a
# third of its L2 slice's atomic unit busy.
_ONE_ADDRESS_PCT = 33.0
# Counters from different passes differ by about this many points.
_NOISE_PCT = 3.0


def number(values: Values, *names: str) -> float | None:
    """The first of the named metrics that is a finite number and not negative."""
    for name in names:
        value = values.get(name)
        if isinstance(value, (int, float)) and 0 <= value < math.inf:
            return float(value)
    return None


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


def stall_share(values: Values, *reasons: str) -> float | None:
    """The share of the warps' time that goes to these stall reasons, from 0 to 1."""
    cycles = [number(values, metrics.STALL_RATIO.format(reason)) for reason in reasons]
    known = [count for count in cycles if count is not None]
    share = ratio(sum(known), number(values, WARP_CYCLES)) if known else None
    return share and min(1.0, share)


def atomics_are_contended(values: Values) -> bool:
    """Whether a few L2 slices get most of the atomics, as they do when addresses repeat."""
    average = number(values, _METRIC_OF[Unit.ATOMICS]) or 0.0
    return _busiest_atomics(values) > 2 * average


def _busiest_atomics(values: Values) -> float:
    average = number(values, _METRIC_OF[Unit.ATOMICS]) or 0.0
    busiest = number(values, _BUSIEST_ATOMICS)
    if busiest is not None:
        return busiest
    # Older reports have only the average. If L2 does little but atomics and is idle all the same,
    # they must be queueing at a few slices.
    cache = number(values, _METRIC_OF[Unit.L2]) or 0.0
    slices = (number(values, _PARTITIONS) or 1) * (number(values, _SLICES_PER_PARTITION) or 1)
    return average * slices if 0 < cache < min(10, 4 * average) else average


def busy_pct(values: Values) -> dict[Unit, float]:
    """How busy each unit that the report measures was, over the whole launch and the whole GPU."""
    found = {unit: number(values, name) for unit, name in _METRIC_OF.items()}
    found[Unit.TENSOR] = number(values, _METRIC_OF[Unit.TENSOR], _TENSOR_V2)
    active = ratio(number(values, ACTIVE_CYCLES), number(values, ELAPSED_CYCLES))
    while_active = number(values, _L1_WHILE_ACTIVE)
    if active is not None and while_active is not None:
        found[Unit.L1] = max(while_active * min(1, active), number(values, _LOAD_STORE) or 0)
    if atomics_are_contended(values):
        found[Unit.ATOMICS] = 100 * _busiest_atomics(values) / _ONE_ADDRESS_PCT
    busy = {unit: min(100.0, pct) for unit, pct in found.items() if pct is not None}
    whole = number(values, metrics.COMPUTE)
    parts = [pct for unit, pct in busy.items() if unit not in SHARED_BY_ALL_SMS]
    if whole is not None and whole > max(parts, default=-100) + _NOISE_PCT:
        busy[Unit.SM] = min(100.0, whole)
    return busy
