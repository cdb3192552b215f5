"""What the screen shows, as the panes are told it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ncutui.analysis.diff.explanation import Explanation, Judged
from ncutui.analysis.findings.assessment import Assessment
from ncutui.analysis.launches import representative
from ncutui.analysis.profile_analysis import ProfileAnalysis
from ncutui.model.report import Result


@dataclass(frozen=True)
class ScreenState:
    results: tuple[Result, ...] = ()  # the chosen ones; several are merged
    baseline: tuple[Result, ...] = ()  # what those are compared with
    listed: tuple[Result, ...] = ()  # all that the kernel list's filter lets through
    # None while it loads, or if it cannot be read. `why_empty` says which.
    analysis: ProfileAnalysis | None = None
    why_empty: str = "Reading…"
    percent: bool = True
    # Of the results that have been judged so far.
    judged: Mapping[Result, Assessment] = field(default_factory=dict)
    # After a report was read again: each result's counterpart in the run before.
    earlier_run: Mapping[Result, Result] = field(default_factory=dict)

    @property
    def findings(self) -> Assessment | None:
        """The chosen result's findings are None until known, and for different kernels merged."""
        result = representative(self.results)
        return self.judged.get(result) if result else None

    @property
    def before(self) -> tuple[Result, ...]:
        """The baseline, or else the run before the report was read again."""
        earlier = (self.earlier_run[each] for each in self.results if each in self.earlier_run)
        return self.baseline or tuple(earlier)

    @property
    def explanation(self) -> Explanation | None:
        """Why the time has changed, which is None until both sides have been judged."""
        old, new = representative(self.before), representative(self.results)
        if not (old and new and old in self.judged and new in self.judged):
            return None
        return Explanation(Judged(old, self.judged[old]), Judged(new, self.judged[new]))
