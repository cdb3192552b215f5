"""Advice on precision and on costly operations."""

from ncutui.analysis.advice.wording import Advice


def _single_precision(general: str) -> Advice:
    return Advice(
        general,
        cuda="A literal such as 0.5 is a double: write 0.5f, and call sinf, expf and powf.",
        triton="Cast the inputs with .to(tl.float32).",
        numba="A Python float is a double: wrap constants and arguments in float32().",
        fortran="Look for literals such as 0.5d0 and variables of kind 8.",
        julia="A literal such as 0.5 is a Float64: write 0.5f0.",
    )


ACCIDENTAL_DOUBLES = _single_precision("Stay in single precision, unless the result needs more.")
DOUBLES = _single_precision("Use single precision wherever the result allows it.")


def _fast_math(general: str, cuda: str) -> Advice:
    return Advice(
        general,
        cuda=cuda,
        numba="Pass fastmath=True.",
        fortran="Build with -gpu=fastmath.",
        julia="Use @fastmath.",
    )


_APPROXIMATE = "If a few bits of accuracy do not matter, use the hardware's approximation."
SINE = _fast_math(
    _APPROXIMATE,
    "That is __sinf, __cosf and __sincosf, or --use_fast_math for all. They lose accuracy beyond "
    "a few turns.",
)
LOGARITHM = _fast_math(_APPROXIMATE, "That is __logf, or --use_fast_math for all.")
EXPONENTIAL = _fast_math(_APPROXIMATE, "That is __expf, or --use_fast_math for all.")
ROOT = _fast_math(
    _APPROXIMATE, "Use rsqrtf where you divide by the root, or -prec-sqrt=false for all."
)
POWER = _fast_math(
    f"Multiply out small whole exponents. {_APPROXIMATE}",
    "For a positive base that is __powf, or --use_fast_math for all.",
)
DIVISION = _fast_math(
    "If the last bits do not matter, multiply by a reciprocal that is computed once, or use the "
    "fast form.",
    "That is __fdividef, or -prec-div=false for all.",
)
MATH_FUNCTION = _fast_math(
    "Call it less often, or use a cheaper formula or a table where accuracy allows.",
    "--use_fast_math helps with some functions.",
)
INTEGER_DIVISION = Advice(
    "Make the divisor a compile-time constant or a power of two, use 32-bit unsigned operands "
    "where they fit, or update the quotient and remainder step by step."
)
DOUBLE_DIVISION = Advice(
    "If the last bit does not matter, multiply by a reciprocal that is computed once."
)
DOUBLE_ROOT = Advice("Compare squares where you can, and use rsqrt in place of dividing by a root.")
CONVERSIONS = Advice(
    "Keep values in one type, convert each only once and outside the inner loop, or compute in "
    "fixed point."
)
DOUBLE_FUNCTION = Advice(
    "Doubles have no fast approximation. Call it less often, multiply out small whole exponents, "
    "or use floats where the result allows it."
)
