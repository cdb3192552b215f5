"""Gathering what a result offers, from samples and SASS down to bare metrics, into a `Kernel`."""

from collections.abc import Sequence

import polars as pl

from ncutui.analysis.findings.estimate import REACHABLE, unexplained_share
from ncutui.analysis.findings.evidence import waits
from ncutui.analysis.findings.evidence.kernel import Dialect, Kernel, Row, total
from ncutui.analysis.findings.evidence.rows import hot_functions, rows_of
from ncutui.analysis.findings.evidence.totals import rows_from_totals
from ncutui.analysis.hardware.launch import shape_of
from ncutui.analysis.hardware.loads import Unit, Values, busy_pct, number, ratio
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model.origins import INTERNAL, USER
from ncutui.model.report import Profile, Result
from ncutui.model.source import Language, SourceText, language_of

# With fewer samples than this, the kernel-wide stall counters are the better guide.
_LEAST_SAMPLES = 200
_DIALECTS = {Language.FORTRAN: Dialect.FORTRAN, Language.JULIA: Dialect.JULIA}


def _has_counters(profile: Profile | None) -> bool:
    return profile is not None and bool(profile.frame["inst_executed"].sum())


def functions_to_disassemble(profile: Profile, values: Values) -> set[str]:
    """The functions whose SASS can change the findings."""
    if not _has_counters(profile):
        return set()
    frame, shape = profile.frame, shape_of(values)
    # Even the best fix saves nothing if the kernel is too short, or DRAM moves only what it must.
    wasted = (frame["global_sectors"] > frame["global_sectors_ideal"]).any()
    at_peak = busy_pct(values).get(Unit.DRAM, 0) >= 96 * REACHABLE * (1 - shape.launch_share)
    if shape.launch_share > 0.7 or (at_peak and not wasted and not frame["local_sectors"].sum()):
        return set()
    return hot_functions(profile)


def _dialect(result: Result, profile: Profile | None, own: Sequence[Row]) -> Dialect:
    if result.optix:
        return Dialect.OPTIX
    files = [row.file for row in own if row.file]
    if profile and not files:
        files = (
            profile.frame["file"].filter(profile.frame["origin"] == USER).drop_nulls()[:1].to_list()
        )
    if not (profile and files):
        return Dialect.CUDA
    language = language_of(files[0])
    if language is not Language.PYTHON:
        return _DIALECTS.get(language, Dialect.CUDA)
    texts = [*profile.files, *(profile.source(files[0]).lines or ())]
    return Dialect.TRITON if any("triton" in text for text in texts) else Dialect.PYTHON


def _is_rebuildable(result: Result, profile: Profile | None) -> bool:
    """A library's kernel that runs the user's functor still has the library's launch."""
    if profile is not None:
        origins = profile.frame["function_origin"].filter(profile.frame["function"] == result.name)
        if len(origins):
            return bool(origins[0] == USER)
    return result.has_user_code


def _visible_share(profile: Profile | None, rows: Sequence[Row], values: Values) -> float:
    if profile is None or not profile.results[0].optix:
        return 1.0
    hidden = profile.frame.filter(pl.col("origin") == INTERNAL)["samples"].sum()
    sampled = ratio(float(hidden), float(profile.frame["samples"].sum()))
    if sampled is not None:
        return 1 - sampled
    return min(1.0, ratio(total(rows, "executed"), number(values, "smsp__inst_executed.sum")) or 0)


def kernel_of(result: Result, values: Values, profile: Profile | None, code: Disassembly) -> Kernel:
    shape, busy = shape_of(values), busy_pct(values)
    rebuildable = _is_rebuildable(result, profile)
    if profile is not None and _has_counters(profile):
        rows = rows_of(profile, code, hot_functions(profile))
        rows[-1].own = rebuildable and len(rows) == 1 and not result.optix
    else:
        # The totals of an OptiX launch are mostly those of NVIDIA's own code.
        rows = rows_from_totals(values, own=rebuildable and not result.optix)
    sampled = total(rows, "time") >= _LEAST_SAMPLES
    shares = waits.measured_shares(values)
    if not sampled:
        latency = unexplained_share(busy)
        guessed = {"memory_wait": latency / 2, "fixed_wait": latency / 2, "queue_wait": 1 - latency}
        waits.spread(rows, dict.fromkeys(waits.WAITS, 0.0) | (shares or guessed))
    elif not any(row.code.opcode for row in rows) and not result.optix:
        waits.spread(rows, {name: total(rows, name) for name in ("memory_wait", "short_wait")})
    waits.set_latencies(rows, values, shape)
    own = [row for row in rows if row.own]
    return Kernel(
        values=values,
        shape=shape,
        busy=busy,
        rows=rows,
        own=own,
        time=total(rows, "time"),
        source=profile.source if profile else lambda _: SourceText(None),
        dialect=_dialect(result, profile, own),
        rebuildable=rebuildable,
        debug_build=profile is not None and profile.debug_build,
        sampled=sampled,
        has_stalls=sampled or shares is not None,
        visible=_visible_share(profile, rows, values),
    )
