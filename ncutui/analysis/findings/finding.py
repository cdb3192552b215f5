"""A finding: a cause of slowness, its place, and what removing it would be worth."""

from dataclasses import dataclass

from ncutui.analysis.findings.advice.wording import Dialect
from ncutui.model.text import place
from ncutui.model.units import plain_duration

# Estimates are rough, so they are told in steps of this many percent, and never as all.
_STEP_PCT = 5


@dataclass(frozen=True)
class Finding:
    """One thing to change, with its evidence, its place and its worth.

    A finding about a launch's shape has no place. Without line information, one about code still
    has its function and address. The saving is an estimate, and is None where the report has
    nothing to bound it with.
    """

    kind: str
    title: str
    function: str | None
    file: str | None
    line: int | None
    address: int | None
    saving_pct: float | None
    saving_ns: float | None
    evidence: str
    advice: str
    # The other lines that have the same cause, the worst first. The saving is for all of them.
    other_lines: tuple[tuple[str, int], ...] = ()
    chart: str | None = None  # the view whose chart shows the cause
    remedy: str | None = None  # the name of the edit that `advice` describes
    form: str = ""  # which diagnosis it is, in a kind that has several
    dialect: Dialect = Dialect.OTHER  # the language that its advice and its example are for
    at_call: bool = False  # whether `file` and `line` are of the host code that launches the kernel

    @property
    def diagnosis(self) -> str:
        """The stable ID of what the title says, such as "tail" or "local_memory.spills"."""
        return diagnosis_id(self.kind, self.form)

    @property
    def place(self) -> str:
        """The place, such as "cases.cu:68", or else the function, or else nothing."""
        return place(self.file, self.line) if self.file and self.line else self.function or ""

    @property
    def worth(self) -> str:
        """The saving in words, such as "Could save about 95% (880 us).", if it is estimated."""
        if self.saving_pct is None:
            return ""
        if not (pct := _rounded(self.saving_pct)):
            return "Would save under 1%."
        if not self.saving_ns:
            return f"Could save about {pct}%."
        return (
            f"Could save about {pct}% ({rough_duration(self.saving_ns * pct / self.saving_pct)})."
        )


def diagnosis_id(kind: str, form: str) -> str:
    return f"{kind}.{form}" if form else kind


def rough_duration(nanoseconds: float) -> str:
    """Write a duration with two significant digits, such as "880 us"."""
    return plain_duration(float(f"{nanoseconds:.2g}"))


def _rounded(saving_pct: float) -> int:
    step = 1 if saving_pct < _STEP_PCT else _STEP_PCT
    return min(100 - _STEP_PCT, step * round(saving_pct / step))


def rough(saving_pct: float | None) -> str:
    """A saving in steps of 5%, or of 1% below that, such as "~95%". It never promises all."""
    if saving_pct is None:
        return ""
    return f"~{pct}%" if (pct := _rounded(saving_pct)) else "<1%"
