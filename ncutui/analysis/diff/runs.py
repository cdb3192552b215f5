"""Two runs of a program compared kernel by kernel, for `summary --baseline`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ncutui.analysis.diff.comparison import RunComparison
from ncutui.analysis.diff.explanation import Explanation
from ncutui.analysis.diff.time_change import TimeChange, time_change
from ncutui.analysis.launches.times import grouped, total_duration
from ncutui.model.report import Result


@dataclass(frozen=True)
class PairedKernel:
    """The launches of one kernel that have a partner, each after that partner."""

    pairs: Sequence[tuple[Result, Result]]

    @property
    def name(self) -> str:
        return self.pairs[0][1].name

    @property
    def change(self) -> TimeChange | None:
        return time_change(self.pairs)

    @property
    def is_unchanged(self) -> bool:
        return bool((change := self.change) and not (change.is_faster or change.is_slower))

    @property
    def telling_pair(self) -> tuple[Result, Result]:
        """The pair that moved the kernel's time most. If that did not move, the longest."""
        whole = self.change

        def weight(pair: tuple[Result, Result]) -> float:
            if whole is None or (own := time_change([pair])) is None:
                return -float("inf")
            return sum(own) if self.is_unchanged else own.ns * whole.ns

        return max(self.pairs, key=weight)


@dataclass(frozen=True)
class ExplainedKernel:
    kernel: PairedKernel
    explanation: Explanation
    next_source: str | None  # the text of the line of the later side's first finding


@dataclass(frozen=True)
class ComparedRuns:
    runs: RunComparison
    kernels: Sequence[PairedKernel]  # the largest change first
    explained: Sequence[ExplainedKernel]
    short_names: dict[str, str]
    warnings: Sequence[str]
    step: TimeChange | None = None  # from its start to its end, if both runs have a trace

    @property
    def others(self) -> list[PairedKernel]:
        told = [each.kernel for each in self.explained]
        return [kernel for kernel in self.kernels if kernel not in told]


def by_kernel(pairs: Sequence[tuple[Result, Result]]) -> list[PairedKernel]:
    """Groups pairs by their later name. The largest change in time comes first."""
    kernels = map(PairedKernel, grouped(pairs, lambda pair: pair[1].name).values())
    return sorted(kernels, key=lambda kernel: -abs(kernel.change.ns if kernel.change else 0))


def worth_explaining(kernels: Sequence[PairedKernel], count: int) -> list[PairedKernel]:
    """Choose the kernels whose time changed, or else the longest, to show why it did not."""
    longest = sorted(kernels, key=lambda each: -(total_duration(new for _, new in each.pairs) or 0))
    return ([kernel for kernel in kernels if not kernel.is_unchanged] or longest[:1])[:count]
