"""Moving the samples of the compiler's helpers, such as a division's, to their call sites."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from ncutui.analysis.sass.calls import CallSite, ExecutedRoutine, call_sites, callers_first
from ncutui.analysis.sass.moves import split
from ncutui.model.libraries import is_compiler_helper

# `helper` is the one that was sampled, and `via` the one that the site calls. They differ where one
# helper calls another.
HELPER_MOVES = pl.Schema(
    {
        "helper": pl.String,
        "reason": pl.String,
        "via": pl.String,
        "cause_function": pl.String,
        "cause": pl.UInt64,
        "moved": pl.Int64,
    }
)

Callers = dict[ExecutedRoutine, list[CallSite]]


def helper_callers(routines: Sequence[ExecutedRoutine]) -> Callers:
    """The sites that called each helper, callees first. One with no known caller is left out."""
    if not any(is_compiler_helper(routine.function) for routine in routines):
        return {}
    sites = [site for site in call_sites(routines) if site.calls]
    ordered = callers_first(routines, ((site.caller, site.callee) for site in sites))
    order = {routine: rank for rank, routine in enumerate(ordered)}
    callers: Callers = defaultdict(list)
    for site in sites:
        callee = site.callee
        if callee and order[site.caller] < order[callee] and is_compiler_helper(callee.function):
            callers[callee].append(site)
    return {helper: callers[helper] for helper in reversed(order) if helper in callers}


def helper_moves(callers: Callers, samples: dict[ExecutedRoutine, Counter[str]]) -> pl.DataFrame:
    """Share each helper's `samples`, which are by reason, among its sites by their call counts."""
    held = {
        helper: Counter({(helper, reason): count for reason, count in samples[helper].items()})
        for helper in callers
    }
    rows = []
    for helper, sites in callers.items():
        weights = [site.calls for site in sites]
        for (sampled, reason), count in held[helper].items():
            for site, share in zip(sites, split(count, weights), strict=True):
                if site.caller in held:
                    held[site.caller][sampled, reason] += share
                elif share:
                    source = (sampled.function, reason, helper.function)
                    rows.append((*source, site.caller.function, site.address, share))
    return pl.DataFrame(rows, HELPER_MOVES, orient="row")
