"""Doubles in code whose data are floats, and doubles on a GPU that has few units for them."""

from collections.abc import Sequence

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel, Row, by_place, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, pressure, worst_rows
from ncutui.analysis.findings.verdict import BUSY_PCT
from ncutui.analysis.hardware.loads import Unit, number
from ncutui.analysis.sass.opcodes import Category
from ncutui.model.units import compact

_RATIO = "device__attribute_single_to_double_precision_perf_ratio"
_SLOW_RATIO = 8
# The float version of a library function has about 40% of the double version's instructions.
_FUNCTION_SHRINKS = 0.6
_TITLE = "Double precision"


def _converts(row: Row) -> bool:
    return row.code.opcode == "F2F" and "F64" in row.code.modifiers


def _is_double(row: Row) -> bool:
    return row.code.entry.category is Category.FP64 or (
        row.code.entry.category is Category.CONVERSION and "F64" in row.code.modifiers
    )


def _calls_function(rows: Sequence[Row]) -> bool:
    """Library functions are polynomials, or start from a rough reciprocal or root."""
    rough = any(name.endswith("64H") for row in rows for name in row.code.modifiers)
    products, conversions = (
        sum(row.executed for row in rows if test(row)) for test in (_is_double, _converts)
    )
    polynomial = sum(row.code.opcode == "DFMA" for row in rows) >= 8 and products > 5 * conversions
    return rough or any(row.helper for row in rows) or polynomial


def is_accidental(kernel: Kernel) -> bool:
    """Whether the data are narrower than doubles, so that floats might do throughout."""
    writes = (Category.STORE, Category.ATOMIC)
    wide = [
        row
        for row in kernel.rows
        if row.code.entry.category in writes and row.is_global and (row.code.access_bytes or 0) >= 8
    ]
    return total(filter(_converts, kernel.rows), "executed") >= total(wide, "executed")


def _advice(kernel: Kernel, accidental: bool) -> str:
    return advice(
        kernel,
        "Stay in single precision, unless the result needs more."
        if accidental
        else "Use single precision wherever the result allows it.",
        cuda="A literal such as 0.5 is a double: write 0.5f, and call sinf, expf and powf.",
        triton="Cast the inputs with .to(tl.float32).",
        python="A Python float is a double: wrap constants and arguments in float32().",
        fortran="Look for literals such as 0.5d0 and variables of kind 8.",
        julia="A literal such as 0.5 is a Float64: write 0.5f0.",
    )


def find(kernel: Kernel) -> Cause | None:
    slowness = number(kernel.values, _RATIO) or 0
    slow = f" This GPU runs doubles at 1/{slowness:.0f} of its float rate." * (
        slowness >= _SLOW_RATIO
    )
    busy = pressure(kernel, Unit.FP64, Unit.SPECIAL, Unit.ISSUE)
    if not kernel.has_sass:
        if not (slow and kernel.own and kernel.busy.get(Unit.FP64, 0) >= BUSY_PCT / 2):
            return None
        evidence = f"The FP64 pipe is {kernel.busy[Unit.FP64]:.0f}% busy.{slow}"
        fix = Fix(shortened=dict.fromkeys(kernel.own, 0.5), loads={Unit.FP64: 1 / slowness})
        return Cause(FindingKind.DOUBLE_PRECISION, _TITLE, evidence, _advice(kernel, False), fix)

    doubles = [row for row in kernel.own if _is_double(row)]
    accidental = is_accidental(kernel)
    if not doubles or not (accidental or slow):
        return None
    removed: dict[Row, float] = {}
    for rows in by_place(kernel.own).values():
        if not any(map(_is_double, rows)):
            continue
        if rows[0].line and _calls_function(rows):
            removed |= {row: _FUNCTION_SHRINKS for row in rows if not row.is_global or row.looped}
        # A double constant takes two moves, where a float fits into the instruction that uses it.
        removed |= {row: 1 for row in rows if _converts(row) or row.code.opcode == "UMOV"}
    every = total(filter(_is_double, kernel.rows), "executed")
    fix = Fix(
        removed,
        shortened=dict.fromkeys(doubles, 0.9 if slow else 0.5),
        loads={Unit.FP64: 1 - total(doubles, "executed") / (every or 1)},
    )
    weights = {row: row.executed for row in doubles}
    worst = worst_rows(weights)
    conversions = [row for row in worst if row.code.entry.category is Category.CONVERSION]
    converted = total(conversions, "executed")
    evidence = f"It runs {compact(total(worst, 'executed') - converted)} instructions on doubles"
    evidence += f", and {compact(converted)} conversions to and from them." if converted else "."
    title = "Doubles in float code" if accidental else _TITLE
    return Cause(
        FindingKind.DOUBLE_PRECISION,
        title,
        evidence + slow + busy,
        _advice(kernel, accidental),
        fix,
        weights,
    )
