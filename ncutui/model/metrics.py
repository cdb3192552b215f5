"""The names under which Nsight Compute records what we read."""

STALL_PREFIX = "smsp__pcsamp_warps_issue_stalled_"
STALL_RATIO = "smsp__average_warps_issue_stalled_{}_per_issue_active.ratio"
SAMPLE_COUNT = "smsp__pcsamp_sample_count"
INTERVAL = "smsp__pcsamp_interval_cycles"
DROPPED_BYTES = "smsp__pcsamp_dropped_bytes"
BUFFER_OVERFLOW = "smsp__pcsamp_buffer_overflow"
DURATION = "gpu__time_duration.sum"
# From the newest name to the oldest.
DURATIONS = (DURATION, "gpu__time_duration")
FUNCTION_PCS = "launch__function_pcs"
PCI_ADDRESS = tuple(f"device__attribute_pci_{part}_id" for part in ("domain", "bus", "device"))
DEVICE_NAME = "device__attribute_display_name"

COMPUTE = "sm__throughput.avg.pct_of_peak_sustained_elapsed"
MEMORY = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
REGISTERS = "launch__registers_per_thread"
ISSUE_RATE = "smsp__issue_active.avg.per_cycle_active"

HEADLINES = (COMPUTE, MEMORY, OCCUPANCY, REGISTERS, ISSUE_RATE, DROPPED_BYTES, BUFFER_OVERFLOW)

# For each of our columns, the metric's names from the newest to the oldest. Reports from 2020 have
# only `thread_inst_executed_true`, which leaves out threads whose predicate was false.
COUNTERS: dict[str, tuple[str, ...]] = {
    "inst_executed": ("inst_executed",),
    "thread_inst_executed": ("thread_inst_executed", "thread_inst_executed_true"),
    "divergent_branches": ("smsp__branch_targets_threads_divergent",),
    "global_sectors": (
        "memory_l2_theoretical_sectors_global",
        "memory_l2_sectors_global",
        "memory_l2_transactions_global",
    ),
    "global_sectors_ideal": (
        "memory_l2_theoretical_sectors_global_ideal",
        "memory_l2_sectors_global_ideal",
        "memory_ideal_l2_transactions_global",
    ),
    "shared_wavefronts": (
        "memory_l1_wavefronts_shared",
        "memory_l1_sectors_shared",
        "memory_shared_transactions",
    ),
    "shared_wavefronts_ideal": (
        "memory_l1_wavefronts_shared_ideal",
        "memory_l1_sectors_shared_ideal",
        "memory_ideal_shared_transactions",
    ),
    "local_sectors": (
        "memory_l2_theoretical_sectors_local",
        "memory_l2_sectors_local",
        "memory_l2_transactions_local",
    ),
}
