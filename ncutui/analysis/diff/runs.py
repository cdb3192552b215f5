"""Two runs of a program compared kernel by kernel, for `summary --baseline`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ncutui.analysis.diff.explanation import Explanation
from ncutui.analysis.diff.findings import NOISE_PCT
from ncutui.analysis.diff.pairing import Pair
from ncutui.analysis.launches import duration_of, total_duration
from ncutui.model.report import Result


@dataclass(frozen=True)
class KernelRuns:
    """One kernel's launches on both sides. Either side may have more of them, or none."""

    pairs: Sequence[Pair]

    @property
    def before(self) -> list[Result]:
        return [pair.before for pair in self.pairs if pair.before]

    @property
    def after(self) -> list[Result]:
        return [pair.after for pair in self.pairs if pair.after]

    @property
    def name(self) -> str:
        return (self.after or self.before)[0].name

    @property
    def change_ns(self) -> int:
        return (total_duration(self.after) or 0) - (total_duration(self.before) or 0)

    @property
    def change_pct(self) -> float | None:
        old, new = total_duration(self.before), total_duration(self.after)
        return 100 * (new - old) / old if old and new is not None else None

    @property
    def is_unchanged(self) -> bool:
        return self.change_pct is not None and abs(self.change_pct) <= NOISE_PCT

    @property
    def longest_pair(self) -> tuple[Result, Result] | None:
        both = ((before, after) for before, after in self.pairs if before and after)
        return max(both, key=lambda pair: sum(duration_of(it) or 0 for it in pair), default=None)


@dataclass(frozen=True)
class ExplainedKernel:
    runs: KernelRuns
    explanation: Explanation
    next_source: str | None  # the text of the line of the later side's first finding


@dataclass(frozen=True)
class ComparedRuns:
    report: str
    baseline: str
    kernels: Sequence[KernelRuns]  # all of them, the largest change first
    explained: Sequence[ExplainedKernel]
    short_names: dict[str, str]
    warnings: Sequence[str]

    @property
    def whole(self) -> KernelRuns:
        return KernelRuns([pair for kernel in self.kernels for pair in kernel.pairs])

    @property
    def others(self) -> list[KernelRuns]:
        told = [each.runs for each in self.explained]
        return [kernel for kernel in self.kernels if kernel not in told]


def by_kernel(pairs: Sequence[Pair]) -> list[KernelRuns]:
    """The largest change in time comes first."""
    later = {old.name: new.name for old, new in pairs if old and new}
    by_name: dict[str, list[Pair]] = {}
    for pair in pairs:
        name = pair.either.name
        by_name.setdefault(name if pair.after else later.get(name, name), []).append(pair)
    return sorted(map(KernelRuns, by_name.values()), key=lambda kernel: -abs(kernel.change_ns))


def worth_explaining(kernels: Sequence[KernelRuns], count: int) -> list[KernelRuns]:
    """The kernels whose time changed. If none did, the longest, to show why nothing was gained."""
    paired = [kernel for kernel in kernels if kernel.longest_pair]
    longest = sorted(paired, key=lambda kernel: -(total_duration(kernel.after) or 0))[:1]
    return ([kernel for kernel in paired if not kernel.is_unchanged] or longest)[:count]
