"""Division, remainder and precise library functions, which take dozens of instructions each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Kernel, Place, Row, by_place, total
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.rule import Cause, advice, pressure, worst_rows
from ncutui.analysis.findings.rules.double_precision import is_accidental
from ncutui.analysis.hardware.loads import Unit, ratio
from ncutui.analysis.sass.opcodes import Category, Pipe


@dataclass(frozen=True)
class _Operation:
    """`mark` matches the text of one instruction that each use of the operation runs."""

    title: str
    mark: re.Pattern[str]
    cost: int  # in instructions, about
    advice: str
    cuda: str = ""


_DIVIDE = (
    "Make the divisor a compile-time constant or a power of two, use 32-bit unsigned operands, or "
    "update the quotient and remainder step by step."
)
_RECIPROCAL = (
    "If the last bits do not matter, multiply by a reciprocal that is computed once, or use the "
    "fast form."
)
_FAST = "If a few bits of accuracy do not matter, use the hardware's approximation."
_INTEGER = _Operation("Integer division", re.compile(r"IMAD\.HI\.U32"), 18, _DIVIDE)
_POWER = _Operation(
    "Precise power function",
    re.compile(r"^FRND "),
    70,
    f"Multiply out small whole exponents. {_FAST}",
    "That is __powf, or --use_fast_math for all.",
)
_OPERATIONS = (
    _Operation(
        "Precise sine or cosine",
        re.compile(r"^FFMA.* -1\.570796"),
        26,
        _FAST,
        "That is __sinf, __cosf and __sincosf, or --use_fast_math for all.",
    ),
    _Operation(
        "Precise logarithm",
        re.compile(r"^FFMA.* 0\.693147"),
        24,
        _FAST,
        "That is __logf, or --use_fast_math for all.",
    ),
    _Operation(
        "Precise exponential",
        re.compile(r"^FFMA\.SAT"),
        8,
        _FAST,
        "That is __expf, or --use_fast_math for all.",
    ),
    _Operation(
        "Precise division",
        re.compile(r"^FCHK"),
        10,
        _RECIPROCAL,
        "That is __fdividef, or -prec-div=false for all.",
    ),
    _Operation(
        "Division of doubles",
        re.compile(r"^MUFU\.RCP64H"),
        16,
        "Multiply by a reciprocal that is computed once.",
    ),
    _Operation(
        "Square root of doubles",
        re.compile(r"^MUFU\.RSQ64H"),
        16,
        "Compare squares where you can, and use rsqrt in place of dividing by a root.",
    ),
)
_ROOT = _Operation(
    "Precise square root",
    re.compile(r"^MUFU\.RSQ "),
    10,
    _FAST,
    "That is rsqrtf, or -prec-sqrt=false for all.",
)
_INVERSE = _Operation(
    "Precise division",
    re.compile(r"^MUFU\.RCP "),
    10,
    _RECIPROCAL,
    "That is __fdividef, or -prec-div=false for all.",
)
_FUNCTION = _Operation(
    "Precise math function",
    re.compile(""),
    0,
    "Call it less often, or use a cheaper formula or a table where accuracy allows.",
    "--use_fast_math helps with some functions.",
)
_HELPERS = (
    (re.compile(r"_(div|rem)_[su]\d"), _INTEGER),
    (re.compile(r"pow"), _POWER),
    (re.compile(r"_(div|rcp|dblrcp)_"), _INVERSE),
    (re.compile(r"sqrt"), _ROOT),
    (re.compile(r"^__(internal|nv)_|trig_reduction"), _FUNCTION),
)
# These have no instruction that tells them apart, so they are known by the source line.
_CALLED = re.compile(
    r"(?<!\w)(a(sin|cos|tan)h?|(sin|cos|tan)h|atan2|(sin|cos)pi|erfc?(inv)?|[lt]gamma|log(2|10|1p)|"
    r"expm1|cbrt|hypot|fmod|remainder|normcdf(inv)?|[jy][01n])f?\s*\("
)
_DIVISION = re.compile(r"[/%]|\b(mod|rem|div)")
# A fast form takes about this many instructions.
_FAST_COST = 2
# Of a function that is known only by its name, this share is taken to be avoidable.
_AVOIDABLE = 0.65
_KINDS_IN_A_FUNCTION = 6


def _text(row: Row) -> str:
    code = row.code
    return f"{'.'.join([code.opcode, *code.modifiers])} {', '.join(code.operands)}"


def _uses(rows: Sequence[Row]) -> dict[_Operation, float]:
    """How often the inlined instructions of one line run each operation."""
    texts = [(_text(row), row.executed) for row in rows]

    def count(operation: _Operation) -> float:
        return sum(executed for text, executed in texts if operation.mark.search(text))

    def has(pattern: str) -> bool:
        return any(re.search(pattern, text) for text, _ in texts)

    uses = {operation: count(operation) for operation in _OPERATIONS}
    # A divisor that is not a constant gets its reciprocal rounded up, often outside the loop.
    if has(r"^I2F\S*\.RP"):
        uses[_INTEGER] = count(_INTEGER)
    elif has(r"^FRND ") and has(r"^MUFU\.RCP ") and has(r" 1\.442695"):
        uses[_POWER] = count(_POWER)
    elif has(r"^BRA|^CALL") and has(r"^FFMA"):
        # The precise forms refine the hardware's result, and branch for special cases.
        uses[_ROOT] = count(_ROOT) if has(r"^FMUL\.FTZ") else 0
        uses[_INVERSE] = count(_INVERSE) if has(r"^FADD\.FTZ") and not has("^FCHK") else 0
    return {operation: times for operation, times in uses.items() if times}


def _serves_a_call(row: Row) -> bool:
    moves = row.code.entry.category is Category.MOVE or "MOV" in row.code.modifiers
    return moves or row.code.entry.category is Category.CONTROL


def _dividing_line(kernel: Kernel, row: Row) -> int | None:
    """The compiler can file a 64-bit division under the statement before it."""
    if row.file and row.line:
        for line in range(row.line, row.line + 4):
            if _DIVISION.search((kernel.source(row.file).line(line) or "").partition("//")[0]):
                return line
    return row.line


def _removable(kernel: Kernel, rows: Sequence[Row]) -> tuple[_Operation, dict[Row, float]] | None:
    """The costliest operation of one line, and the share of each instruction that could go."""
    inlined = [row for row in rows if not row.helper and row.code.entry.space is None]
    executed, uses = total(inlined, "executed"), _uses(inlined)
    costs = {operation: times * operation.cost for operation, times in uses.items()}
    spared = min(executed, sum(costs.values())) - _FAST_COST * sum(uses.values())
    in_floats = not any(row.code.entry.category is Category.FP64 for row in inlined)
    # A build with fast math has few kinds of instruction left on such a line.
    varied = len({row.code.opcode for row in inlined}) >= _KINDS_IN_A_FUNCTION
    named = _CALLED.search(kernel.text_of(rows[0]))
    if named and in_floats and varied and spared < _AVOIDABLE * executed:
        costs[_FUNCTION] = spared = _AVOIDABLE * executed
    removed = dict.fromkeys(inlined, spared / executed) if spared > 0 else {}
    if _INTEGER not in uses:
        # Each fast form still needs the unit for special functions once.
        special = [row for row in removed if row.code.entry.pipe is Pipe.XU]
        needed = ratio(sum(uses.values()), total(special, "executed")) or 0.5
        removed |= dict.fromkeys(special, max(0, 1 - needed))
    for row in rows:
        called = (operation for name, operation in _HELPERS if name.search(row.helper))
        if row.helper and (operation := next(called, None)):
            costs[operation] = costs.get(operation, 0) + row.executed
            removed[row] = 1 if operation is _INTEGER else 0.85
    if any(row.helper for row in removed):
        removed |= {row: 1 for row in inlined if _serves_a_call(row)}
    return (max(costs, key=costs.__getitem__), removed) if removed else None


def find(kernel: Kernel) -> Cause | None:
    operations: dict[Place, _Operation] = {}
    removed: dict[Row, float] = {}
    weights: dict[Row, float] = {}
    accidental = is_accidental(kernel)
    for rows in by_place(kernel.own).values():
        # Where doubles are an accident, they are the cause.
        doubles = any(row.code.entry.category is Category.FP64 for row in rows)
        found = None if doubles and accidental and rows[0].line else _removable(kernel, rows)
        if found is None:
            continue
        operation, shares = found
        line = _dividing_line(kernel, rows[0]) if operation is _INTEGER else rows[0].line
        operations[rows[0].function, rows[0].file, line] = operation
        removed |= shares
        weights |= {replace(row, line=line): row.executed * n for row, n in shares.items()}
    if not any(weights.values()):
        return None
    worst = worst_rows(weights)
    operation = operations[worst[0].place]
    share = sum(weights[row] for row in worst) / kernel.executed
    helper = next((f", partly in {row.helper}" for row in worst if row.helper), "")
    evidence = f"It takes about {share:.0%} of all executed instructions{helper}." + pressure(
        kernel, Unit.ISSUE, Unit.MULTIPLY, Unit.SPECIAL, Unit.INTEGER, Unit.FP64
    )
    hints = {
        "python": "Pass fastmath=True.",
        "fortran": "Build with -gpu=fastmath.",
        "julia": "Use @fastmath.",
    }
    text = advice(
        kernel, operation.advice, cuda=operation.cuda, **(hints if operation.cuda else {})
    )
    return Cause(FindingKind.SLOW_MATH, operation.title, evidence, text, Fix(removed), weights)
