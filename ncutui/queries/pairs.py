"""Pairing the results of two reports, and keeping what the user chose of them."""

from collections.abc import Callable, Sequence
from itertools import filterfalse

from ncutui.analysis.diff.comparison import RunComparison
from ncutui.analysis.diff.conditions import condition_warnings
from ncutui.analysis.diff.pairing import NamedPairs, Pair, pair_up, renamings
from ncutui.analysis.launches.steady import of_one_step
from ncutui.model.errors import UsageError
from ncutui.model.names import short_name
from ncutui.model.report import Result
from ncutui.model.selector import Selector, matcher, range_matcher, select
from ncutui.model.survey import kernel_of
from ncutui.queries.request import Warn


def _covering(
    pairs: Sequence[Pair], selector: Selector, nvtx: str | None
) -> Callable[[Result], bool]:
    """A test of whether the user's choice covers a launch of a survey, whose IDs are its own."""
    launches = [side for pair in pairs for side in pair if side]
    kernels, in_range = set(map(kernel_of, launches)), range_matcher(nvtx, launches)
    by_name = matcher(selector, launches, by_id=False)
    return lambda each: in_range(each) and (kernel_of(each) in kernels or by_name(each))


def comparison_of(
    before: Sequence[Result],
    after: Sequence[Result],
    pairs: Sequence[Pair],
    selector: Selector,
    nvtx: str | None,
) -> RunComparison:
    return RunComparison(before, after, pairs, _covering(pairs, selector, nvtx))


def _both_names(runs: RunComparison) -> str:
    return f"{runs.before[0].report.name} and {runs.after[0].report.name}"


def why_not_all_compared(runs: RunComparison) -> str:
    """Names a kernel that both sides have, if neither a pair nor the surveys compare it."""
    for launch in filterfalse(runs.surveyed, runs.mismatched):
        return (
            f"{_both_names(runs)} hold launches of {short_name(launch.name)} that do different "
            "jobs; capture the same launch in both, or pair them with `--pair OLD=NEW`"
        )
    return ""


def why_incomparable(runs: RunComparison) -> str:
    """Says why nothing at all can be compared. It is empty if something can."""
    if runs.paired or any(map(runs.surveyed, runs.mismatched)):
        return ""
    return why_not_all_compared(runs) or (
        f"{_both_names(runs)} have no kernel in common; pair them with `--pair OLD=NEW`"
    )


def compare(
    before: Sequence[Result],
    after: Sequence[Result],
    selector: Selector,
    named: NamedPairs,
    nvtx: str | None,
    warn: Warn,
    needs_a_pair: bool = True,
) -> RunComparison:
    """Pairs the results of two reports, and keeps the pairs that the selector matches.

    An ID refers to the later report, or else to a removed result. A name can be from either side.
    """
    before, after = of_one_step(before), of_one_step(after)
    pairs = pair_up(before, after, named)
    if reason := why_incomparable(unpaired := RunComparison(before, after, pairs)):
        if needs_a_pair:
            raise UsageError(reason)
        return unpaired
    select(both := [*after, *before], selector)
    matches, matches_name = matcher(selector, both), matcher(selector, both, by_id=False)
    later_ids = {result.id for result in after}
    chosen = [
        pair
        for pair in pairs
        if (matches(pair.either) and (pair.after or pair.either.id not in later_ids))
        or (pair.before and matches_name(pair.before))
    ]
    runs = comparison_of(before, after, chosen, selector, nvtx)
    if why_incomparable(runs):
        missing = f"no kernel that matches '{selector}' is in both reports"
        raise UsageError(why_not_all_compared(runs) or missing)
    for sentence in (*renamings(chosen), *condition_warnings(chosen)):
        warn(sentence)
    return runs
