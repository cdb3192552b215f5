"""All that is concluded about one result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.hardware.work import Work


class Outcome(StrEnum):
    FINDINGS = "findings"  # there is something to change
    NEAR_FLOOR = "near_floor"  # no finding, and little headroom
    UNEXPLAINED = "unexplained"  # no finding, though it could be faster
    CANNOT_TELL = "cannot_tell"  # the report lacks what the rules read


@dataclass(frozen=True)
class HottestLine:
    """The user's line with the most samples, and the stall reason that has most of those."""

    file: str
    line: int
    samples_pct: float
    reason: str | None


@dataclass(frozen=True)
class Assessment:
    outcome: Outcome
    findings: Sequence[Finding] = ()
    note: str = ""  # what stands in place of findings
    remarks: Sequence[str] = ()  # what else to know of this kernel
    # What the capture lacks and how to get it, then how it differs from an ordinary run. These are
    # often the same for all results of a report.
    fuller_capture: str = ""
    conditions: Sequence[str] = ()
    hottest_line: HottestLine | None = None
    work: Work = field(default_factory=Work)  # for a comparison, which can outlive the report

    @property
    def sentences(self) -> list[str]:
        """Everything that is said beside the findings."""
        return list(filter(None, [self.note, *self.remarks, self.fuller_capture, *self.conditions]))
