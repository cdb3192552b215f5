"""What a capture asks ncu to measure: all that ncutui reads, and little else.

Each group of counters costs a replay of the kernel, and each metric costs time afterwards.
"""

from collections.abc import Iterator

from ncutui.capture.installation import Ncu
from ncutui.model.ncu_command import Option

# The verdict, the launch's shape, the occupancy curves, and all that is known by instruction.
SECTIONS = ("SpeedOfLight", "LaunchStats", "Occupancy", "SourceCounters", "InstructionStats")
TIMELINE = "PmSampling"

_SUM = r"\.sum(\.per_second|\.pct_of_peak_sustained_elapsed)?"
_ROOF = r"\.sum\.(per_second|peak_sustained)"
_L1_KINDS = "(lsu_mem_(global|local)_op_(ld|st|atom|red)|tex_mem_(texture|surface_op_[a-z]+))"
# GPUs differ in their metrics, and ncu refuses a name that one lacks. It takes what there is of
# a pattern. The sections have the rest.
METRICS = (
    r"(dram|l1tex|lts|sm|smsp)__cycles_elapsed\.avg\.per_second",
    r"sm__cycles_active\.(avg|min|max)",
    r"smsp__inst_executed(_op_(ldsm|shared_atom|shared_stsm|tma_ld|tma_st))?\.sum",
    r"smsp__(thread_inst_executed_per_inst_executed|average_warp_latency_per_inst_issued)\.ratio",
    r"sm__inst_executed_pipe_\w*fp16\.avg\.pct_of_peak_sustained_(active|elapsed)",
    r"smsp__issue_active\.avg\.per_cycle_active",
    r"smsp__average_warps_issue_stalled_\w+_per_issue_active\.ratio",
    r"sm__sass_thread_inst_executed_op_[dfh]fma_pred_on\.sum\.peak_sustained",
    r"smsp__sass_thread_inst_executed_op_[dfh](add|mul|fma)2?_pred_on\.sum\.per_cycle_elapsed",
    r"sm__ops_path_tensor_\w+\.sum\.(per_cycle_elapsed|peak_sustained)",
    r"smsp__sass_average_data_bytes_per_sector_mem_global_op_(ld|st)\.ratio",
    rf"l1tex__t_(requests|output_wavefronts)_pipe_{_L1_KINDS}{_SUM}",
    rf"l1tex__t_sectors_pipe_{_L1_KINDS}(_lookup_hit)?\.sum",
    rf"l1tex__data_pipe_lsu_wavefronts_mem_shared(_op_(ld|st|atom))?{_SUM}",
    r"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_(ld|st)\.sum",
    rf"l1tex__m_(xbar2l1tex_read|l1tex2xbar_write)_bytes(_mem_global_op_tma_(ld|st))?{_SUM}",
    rf"(l1tex__lsu_writeback_active(_mem_lg|_mem_lgds)?|lts__lts2xbar_cycles_active){_ROOF}",
    r"(l1tex|lts)__t_sector_hit_rate\.pct",
    r"lts__t_sectors_srcunit_tex(_aperture_(peer|sysmem)_lookup_miss)?\.sum",
    r"lts__d_atomic_input_cycles_active\.(avg|max)\.pct_of_peak_sustained_elapsed",
    rf"dram__bytes({_ROOF}|(_op)?_(read|write){_SUM})",
)


def options(ncu: Ncu, with_timeline: bool, users_metrics: str | None) -> Iterator[Option]:
    """Yields the flags. An ncu from before the timeline was not tried with them, and gets all."""
    if "--pm-sampling-interval" not in ncu.flags:
        yield "--set", "full"
        return
    for section in (*SECTIONS, *[TIMELINE] * with_timeline):
        yield "--section", section
    yield "--metrics", ",".join(filter(None, [f"regex:^({'|'.join(METRICS)})$", users_metrics]))
