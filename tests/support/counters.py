"""Counters under the names that `ncu` gives them, for a GPU of 100 SMs at 1 GHz."""

CLOCKS = {f"{unit}__cycles_elapsed.avg.per_second": 1e9 for unit in ("sm", "lts", "l1tex", "dram")}


def loads(**pct_by_counter):
    return {f"{name}.avg.pct_of_peak_sustained_elapsed": n for name, n in pct_by_counter.items()}


def operations(**per_cycle):
    """Thread instructions by opcode, where the peaks are 12,800 for floats and 200 for doubles."""
    counter = "{}__sass_thread_inst_executed_op_{}_pred_on.sum.{}"
    peaks = {"ffma": 12_800, "hfma": 12_800, "dfma": 200}
    return {
        **CLOCKS,
        **{counter.format("sm", name, "peak_sustained"): n for name, n in peaks.items()},
        **{counter.format("smsp", name, "per_cycle_elapsed"): n for name, n in per_cycle.items()},
    }


def tensor_operations(path, per_cycle, peak):
    counter = f"sm__ops_path_tensor_{path}.sum"
    return CLOCKS | {f"{counter}.per_cycle_elapsed": per_cycle, f"{counter}.peak_sustained": peak}
