"""The kernel's operations per byte and per second, against the GPU's peaks for both."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ncutui.analysis.hardware.architectures import LINE_BYTES, SECTOR_BYTES
from ncutui.analysis.hardware.loads import busy_pct
from ncutui.analysis.hardware.missing import not_collected
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import Readings, product, ratio, total

SCHEMA = {
    **dict.fromkeys(("precision", "level"), pl.String()),
    **dict.fromkeys(
        (
            "intensity",
            "ops_per_second",
            "peak_ops_per_second",
            "peak_bytes_per_second",
            "bytes_per_second",
            "pct_of_roof",
        ),
        pl.Float64(),
    ),
}

# Operations per thread instruction. The peak is that of the first, the fused multiply-add.
_OPERATIONS = {
    "fp64": {"dfma": 2, "dadd": 1, "dmul": 1},
    "fp32": {"ffma": 2, "fadd": 1, "fmul": 1, "ffma2": 4, "fadd2": 2, "fmul2": 2},
    "fp16": {"hfma": 4, "hadd": 2, "hmul": 2},
}
# Compilers load constants with a half-precision instruction: about this share of the peak.
INCIDENTAL_FP16 = 0.03
_TENSOR_PREFIX = "sm__ops_path_tensor_"
_TENSOR_PATH = re.compile(
    _TENSOR_PREFIX + r"(?:op_([a-z]+)_)?src_(\w+?)(?:_dst_([a-z0-9]+))?(?:_sparsity_(on|off))?"
    r"(?=\.sum\.per_cycle_elapsed$)"
)
# Each level's clock, the counters of its traffic from the newest name on, and their bytes.
_LEVELS = {
    "dram": ("dram", ("dram__bytes",), 1),
    "l2": ("lts", ("lts__lts2xbar_cycles_active",), SECTOR_BYTES),
    "l1": (
        "l1tex",
        tuple(f"l1tex__lsu_writeback_active{kind}" for kind in ("_mem_lgds", "_mem_lg", "")),
        LINE_BYTES,
    ),
}


class _Rate(NamedTuple):
    name: str
    achieved: float
    peak: float | None


class _TensorPath(NamedTuple):
    counter: str
    instruction: str | None
    inputs: str
    output: str | None
    sparsity: str | None

    def includes(self, other: "_TensorPath") -> bool:
        """Whether this counter also counts the operations of a narrower one."""
        return (
            self != other
            and set(self.inputs.split("_")) >= set(other.inputs.split("_"))
            and self.instruction in (None, other.instruction)
            and self.output in (None, other.output)
            and self.sparsity in (None, other.sparsity)
        )

    @property
    def precision(self) -> str:
        return f"tensor_{self.inputs}{'_sparse' if self.sparsity == 'on' else ''}"


def _clock(readings: Readings, *units: str) -> float | None:
    return readings.number(*(f"{unit}__cycles_elapsed.avg.per_second" for unit in units))


def _scalar_work(readings: Readings) -> Iterator[_Rate]:
    for precision, operations in _OPERATIONS.items():
        counts = [
            product(readings.number(f"smsp__{_counter(name)}.sum.per_cycle_elapsed"), weight)
            for name, weight in operations.items()
        ]
        fused, weight = next(iter(operations.items()))
        peak = readings.number(f"sm__{_counter(fused)}.sum.peak_sustained")
        achieved = product(total(counts), _clock(readings, "smsp", "sm"))
        if achieved is not None:
            yield _Rate(precision, achieved, product(peak, weight, _clock(readings, "sm")) or None)


def _counter(instruction: str) -> str:
    return f"sass_thread_inst_executed_op_{instruction}_pred_on"


def _tensor_work(readings: Readings) -> Iterator[_Rate]:
    """The counters overlap, and only the narrowest has the peak of the instruction in use."""
    used = [
        _TensorPath(match[0], match[1], match[2], match[3], match[4])
        for name in readings.values
        if (match := _TENSOR_PATH.match(name)) and readings.number(name)
    ]
    paths = [path for path in used if not any(map(path.includes, used))]
    namesakes = Counter(path.precision for path in paths)
    clock = _clock(readings, "sm")
    for path in sorted(paths, key=lambda path: path.counter):
        details = (path.instruction, path.output) if namesakes[path.precision] > 1 else ()
        achieved = product(readings.number(f"{path.counter}.sum.per_cycle_elapsed"), clock)
        peak = product(readings.number(f"{path.counter}.sum.peak_sustained"), clock)
        if achieved is not None:
            yield _Rate("_".join([path.precision, *filter(None, details)]), achieved, peak or None)


def _traffic(readings: Readings) -> Iterator[_Rate]:
    for level, (unit, counters, size) in _LEVELS.items():
        for counter in counters:
            achieved = product(readings.number(f"{counter}.sum.per_second"), size)
            per_cycle = readings.number(f"{counter}.sum.peak_sustained")
            if achieved is not None:
                peak = product(per_cycle, size, _clock(readings, unit))
                yield _Rate(level, achieved, peak or None)
                break


def _importance(work: _Rate) -> tuple[bool, float]:
    share = ratio(work.achieved, work.peak) or 0
    return work.name != "fp16" or share > INCIDENTAL_FP16, share


def roofline_table(readings: Readings) -> pl.DataFrame:
    """A row per precision in use and memory level. The precision nearest its peak comes first."""
    used = [
        work for work in (*_scalar_work(readings), *_tensor_work(readings)) if work.achieved > 0
    ]
    rows = []
    for work in sorted(used, key=_importance, reverse=True):
        for level in _traffic(readings):
            intensity = ratio(work.achieved, level.achieved)
            # The roof over a point is the lower of two, so the point's share is the higher of two.
            shares = [ratio(rate.achieved, rate.peak) for rate in (work, level)]
            of_roof = None if None in shares else 100 * max(share or 0 for share in shares)
            rates = (work.achieved, work.peak, level.peak, level.achieved)
            rows.append((work.name, level.name, intensity, *rates, of_roof))
    return pl.DataFrame(rows, SCHEMA, orient="row")


def missing_roofline(readings: Readings) -> str | None:
    if not readings.is_plain_kernel and roofline_table(readings).is_empty():
        return (
            "`ncu --section SpeedOfLight_RooflineChart` counts operations in single kernels, "
            "but not in OptiX launches, graphs or ranges."
        )
    counted = [work.name for work in _scalar_work(readings)]
    if not counted and not any(_tensor_work(readings)):
        return not_collected(readings, "counts of operations", "SpeedOfLight_RooflineChart")
    if not any(_traffic(readings)):
        return not_collected(readings, "memory bandwidth", "SpeedOfLight_RooflineChart")
    if busy_pct(readings).get(Unit.TENSOR, 0) >= 1 and not any(
        name.startswith(_TENSOR_PREFIX) for name in readings.values
    ):
        return (
            "The kernel uses tensor cores, but the report has no counts of their operations. "
            "Capture with a current `ncu` and `--set roofline`."
        )
    if roofline_table(readings).is_empty():
        kinds = ", ".join(counted).upper()
        return f"The kernel adds and multiplies nothing in the precisions counted ({kinds})."
    return None
