"""How busy each unit and pipe of the GPU was, against its peak."""

import polars as pl

from ncutui.analysis.hardware.missing import not_collected
from ncutui.analysis.hardware.readings import OF_PEAK, Readings
from ncutui.model import metrics

SCHEMA = {"unit": pl.String, "metric": pl.String, "pct_of_peak": pl.Float64, "group": pl.String}

SM, L1, L2, DRAM = "SM", "L1", "L2", "DRAM"
ISSUE = "Instruction issue"
_TENSOR, _FP64, _FP16 = "Tensor cores", "FP64 pipe", "FP16 pipe"
_SHARED_PIPE = "FP64 and tensor together"

# Each plain name with its counters. Where several measure one unit, the largest stands for it.
_COUNTERS = {
    ISSUE: "sm__issue_active sm__inst_executed",
    "FP32 pipe (FMA)": "sm__pipe_fma_cycles_active",
    "FP32, integer multiply (FMA heavy)": "sm__pipe_fmaheavy_cycles_active",
    "Integer and logic pipe (ALU)": "sm__pipe_alu_cycles_active sm__pipe_aluheavy_cycles_active",
    _FP16: "sm__inst_executed_pipe_fp16 sm__inst_executed_pipe_fma_type_fp16",
    _FP64: "sm__pipe_fp64_cycles_active",
    _TENSOR: "sm__pipe_tensor_cycles_active sm__pipe_tc_cycles_active",
    _SHARED_PIPE: "sm__pipe_shared_cycles_active",
    "Special functions, casts (XU)": "sm__inst_executed_pipe_xu",
    "Load/store pipe (LSU)": "sm__inst_executed_pipe_lsu",
    "Texture pipe": "sm__inst_executed_pipe_tex",
    "Bulk copies (TMA)": "sm__pipe_tma_cycles_active",
    "Uniform pipe": "sm__inst_executed_pipe_uniform",
    "Constant loads, barriers (ADU)": "sm__inst_executed_pipe_adu",
    "Branch convergence (CBU)": "sm__inst_executed_pipe_cbu_pred_on_any",
    "Attribute interpolation": "sm__inst_executed_pipe_ipa",
    "Indexed constant cache": "idc__request_cycles_active",
    "Memory instruction issue (MIO)": "sm__mio_inst_issued",
    "Memory operand queue (MIO)": "sm__mio_pq_read_cycles_active sm__mio_pq_write_cycles_active",
    "Memory results to registers": "sm__mio2rf_writeback_active",
    "SM internals": """sm__instruction_throughput_internal_activity
        sm__memory_throughput_internal_activity""",
    "L1 and shared wavefronts": "l1tex__data_pipe_lsu_wavefronts",
    "L1 and shared requests": "l1tex__lsuin_requests",
    "L1 and shared to registers": "l1tex__lsu_writeback_active",
    "L1 and shared bank reads": "l1tex__data_bank_reads",
    "L1 and shared bank writes": "l1tex__data_bank_writes",
    "L1 requests to L2": "l1tex__m_l1tex2xbar_req_cycles_active",
    "L1 fills from L2": "l1tex__m_xbar2l1tex_read_sectors",
    "L1 reads of other SMs' shared": "l1tex__m_xbar2l1tex_read_sectors_mem_dshared",
    "L1 bulk copy requests": "l1tex__tmain_requests",
    "Texture requests": "l1tex__texin_sm2tex_req_cycles_active",
    "Texture wavefronts": "l1tex__data_pipe_tex_wavefronts",
    "Texture filtering": "l1tex__f_wavefronts",
    "Texture results to registers": "l1tex__tex_writeback_active",
    "L2 requests from SMs": "lts__xbar2lts_cycles_active",
    "L2 replies to SMs": "lts__lts2xbar_cycles_active",
    "L2 tag lookups": "lts__t_tag_requests",
    "L2 sector lookups": "lts__t_sectors",
    "L2 data banks": "lts__d_sectors",
    "L2 atomics": "lts__d_atomic_input_cycles_active",
    "L2 decompression": "lts__d_decomp_input_sectors",
    "L2 fills from DRAM": "lts__d_sectors_fill_device",
    "L2 fills from host memory": "lts__d_sectors_fill_sysmem syslts__d_sectors_fill_sysmem",
    "L2 for host and peer memory": """syslts__d_atomic_input_cycles_active syslts__d_sectors
        syslts__syslts2xbar_cycles_active syslts__t_sectors syslts__t_tag_requests
        syslts__xbar2syslts_cycles_active""",
    "Cache internals": """gpu__compute_memory_access_throughput_internal_activity
        gpu__compute_memory_request_throughput_internal_activity""",
    "DRAM bandwidth": """gpu__dram_throughput dram__throughput dram__cycles_active
        fbpa__dram_sectors""",
}
_NAMES = {counter: name for name, counters in _COUNTERS.items() for counter in counters.split()}
_WHOLES = {SM: "sm__throughput", L1: "l1tex__throughput", L2: "lts__throughput"}
_GROUPS = ((L1, ("l1tex",)), (DRAM, ("dram", "fbpa", "gpu__dram")), (L2, ("lts", "syslts", "gpu")))
# Counters from different passes differ by about this many points, with no unit behind the excess.
_NOISE_PCT = 1.0


def _metric(counter: str) -> str:
    return f"{counter}.avg.{OF_PEAK}"


def _plain_name(counter: str) -> str:
    if counter.startswith("sm__pipe_tensor"):
        return _TENSOR
    return _NAMES.get(counter, counter)


def _group(counter: str) -> str:
    return next((group for group, prefixes in _GROUPS if counter.startswith(prefixes)), SM)


def _counters(readings: Readings) -> list[str]:
    """The counters that we know, and any others of which the report's throughputs consist."""
    listed = (
        readings.values.get(f"breakdown:{whole}") for whole in (metrics.COMPUTE, metrics.MEMORY)
    )
    members = (name for names in listed if isinstance(names, str) for name in names.split(","))
    return list(dict.fromkeys([*_NAMES, *(name.partition(".")[0] for name in members)]))


def unit_table(readings: Readings) -> pl.DataFrame:
    """A row per unit, the busiest first."""
    busiest: dict[str, tuple[float, str]] = {}
    for counter in _counters(readings):
        name, busy = _plain_name(counter), readings.number(_metric(counter))
        if busy is not None and (name not in busiest or busy > busiest[name][0]):
            busiest[name] = busy, counter
    parts = [busiest[name][0] for name in (_TENSOR, _FP64, _FP16) if name in busiest]
    if _SHARED_PIPE in busiest and parts and busiest[_SHARED_PIPE][0] <= max(parts) + _NOISE_PCT:
        del busiest[_SHARED_PIPE]
    for group, counter in _WHOLES.items():
        whole = readings.number(_metric(counter))
        parts = [busy for busy, part in busiest.values() if _group(part) == group]
        if whole is not None and (not parts or whole > max(parts) + _NOISE_PCT):
            busiest[f"{group} as a whole"] = whole, counter
    rows = [(name, _metric(part), busy, _group(part)) for name, (busy, part) in busiest.items()]
    table = pl.DataFrame(rows, SCHEMA, orient="row")
    return table.sort("pct_of_peak", descending=True, maintain_order=True)


def missing_units(readings: Readings) -> str | None:
    if unit_table(readings).is_empty():
        return not_collected(readings, "throughputs of the units", "SpeedOfLight")
    return None
