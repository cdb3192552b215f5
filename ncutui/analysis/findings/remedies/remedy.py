"""What a remedy declares, and the edit that it becomes for one kernel."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ncutui.analysis.findings.advice.wording import Advice
from ncutui.analysis.findings.estimate import Fix, saving_pct
from ncutui.analysis.findings.evidence.instruction import Weights
from ncutui.analysis.findings.evidence.kernel import Kernel

# A large edit rewrites the kernel or its data, which takes longer and is less certain than one in
# a line or two. It is chosen only if it saves clearly more, and so counts for this share.
WORTH_OF_A_LARGE_EDIT = 0.7


@dataclass(frozen=True)
class Remedy:
    name: str
    edit: str  # its line in the manual
    # Whether it changes what a thread is, which can be done only once in a kernel.
    reshapes_the_launch: bool = False

    def applied(
        self,
        kernel: Kernel,
        advice: Advice,
        fix: Fix,
        at: Weights | None = None,
        is_large: bool = False,
        **figures: Any,
    ) -> "Edit":
        """Prices the remedy for a kernel. `at` is where to make it, if not where the cause is."""
        saving = saving_pct(kernel, fix)
        return Edit(self, kernel.advise(advice, **figures), saving, at, is_large)


class Edit(NamedTuple):
    """A remedy that is possible in one kernel, with its words and its price."""

    remedy: Remedy
    advice: str
    saving_pct: float
    at: Weights | None = None
    is_large: bool = False

    @property
    def worth(self) -> float:
        """What edits are chosen and ranked by. A difference of under a point is none."""
        return round(self.saving_pct * (WORTH_OF_A_LARGE_EDIT if self.is_large else 1))


def best_of(*edits: Edit | None) -> Edit | None:
    """Chooses the edit that is worth most. Among equals it is the first."""
    return max(filter(None, edits), key=lambda edit: edit.worth, default=None)
