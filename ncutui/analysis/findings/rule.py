"""What a rule hands back, before its saving is estimated."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from ncutui.analysis.findings.estimate import Fix
from ncutui.analysis.findings.evidence.kernel import Dialect, Kernel, Place, Row
from ncutui.analysis.findings.finding import FindingKind
from ncutui.analysis.findings.verdict import BUSY_PCT, UNIT_NAMES
from ncutui.analysis.hardware.loads import Unit

# How much each row has to do with a cause, in any unit.
Weights = Mapping[Row, float]


@dataclass(frozen=True)
class Cause:
    kind: FindingKind
    title: str
    evidence: str
    advice: str
    fix: Fix
    weights: Weights = field(default_factory=dict)  # empty for a launch's shape


def ranked_places(weights: Weights) -> list[tuple[Place, float]]:
    sums: dict[Place, float] = defaultdict(float)
    for row, weight in weights.items():
        sums[row.place] += weight
    # A place with no line is of less use, and comes first only if it far outweighs the others.
    return sorted(sums.items(), key=lambda entry: -entry[1] * (4 if entry[0][2] else 1))


def worst_rows(weights: Weights) -> list[Row]:
    """The rows of the line with the most weight, the heaviest first."""
    place = ranked_places(weights)[0][0]
    return sorted((row for row in weights if row.place == place), key=lambda row: -weights[row])


def advice(kernel: Kernel, general: str, **hints: str) -> str:
    """Advice for any language, and then the hint for the kernel's own, by the dialect's name."""
    hint = hints.get(kernel.dialect.name.lower())
    if hint is None and kernel.dialect is Dialect.OPTIX:
        hint = hints.get("cuda")
    return f"{general} {hint}" if hint else general


def pressure(kernel: Kernel, *units: Unit) -> str:
    """A sentence on the busiest of these units, to follow others. It is empty if none is busy."""
    unit = max(units, key=lambda unit: kernel.busy.get(unit, 0))
    pct = kernel.busy.get(unit, 0)
    return f" The load on {UNIT_NAMES[unit]} is {pct:.0f}% of peak." if pct >= BUSY_PCT else ""
