"""Working out why two runs differ, which reads only the kernels that it tells of."""

from collections.abc import Sequence
from dataclasses import replace

from ncutui.analysis.diff.explanation import Explanation, Judged
from ncutui.analysis.diff.pairing import NamedPairs, Pair
from ncutui.analysis.diff.runs import (
    ComparedRuns,
    ExplainedKernel,
    PairedKernel,
    by_kernel,
    worth_explaining,
)
from ncutui.analysis.launches.short_names import short_names
from ncutui.model.report import Result
from ncutui.model.selector import Selector
from ncutui.queries.findings import assessment_of, read_assessment, read_evidence, source_of
from ncutui.queries.pairs import compare
from ncutui.queries.steps import step_change

DEFAULT_KERNELS = 5


def _explained(kernel: PairedKernel) -> ExplainedKernel:
    before, after = kernel.telling_pair
    earlier = Judged(before, read_assessment(before))
    profile, code = read_evidence(after, compared=True)
    later = Judged(after, assessment_of(after, profile, code))
    first = next(iter(later.assessment.findings), None)
    return ExplainedKernel(kernel, Explanation(earlier, later), source_of(first, profile))


def _within_one_report(pairs: Sequence[Pair]) -> list[Pair]:
    """When a report is compared with itself, keep only the pairs that the user named, if any."""
    named = [Pair(old, new) for old, new in pairs if old and new and old.id != new.id]
    return named or list(pairs)


def compared_runs(
    before: Sequence[Result],
    after: Sequence[Result],
    selector: Selector = None,
    named: NamedPairs = (),
    top: int | None = None,
    nvtx: str | None = None,
) -> ComparedRuns:
    """Compare two runs, and explain the `top` kernels whose time has changed most."""
    warnings: list[str] = []
    step = step_change(before[0].report.survey, after[0].report.survey)
    # Compiling a model can leave no kernel as it was, and then the steps alone are compared.
    needs_a_pair = step is None or bool(selector or nvtx)
    runs = compare(before, after, selector, named, nvtx, warnings.append, needs_a_pair)
    if before[0].report is after[0].report:
        runs = replace(runs, pairs=_within_one_report(runs.pairs))
    kernels = by_kernel(runs.paired)
    chosen = worth_explaining(kernels, DEFAULT_KERNELS if top is None else top)
    return ComparedRuns(
        runs=runs,
        kernels=kernels,
        explained=[_explained(kernel) for kernel in chosen],
        short_names=short_names(pair.either.name for pair in runs.pairs),
        warnings=warnings,
        step=step,
    )
