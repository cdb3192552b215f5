"""Which result of a baseline each result is compared with."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ncutui.analysis.diff.matching import match_names
from ncutui.analysis.launches import duration_of, grouped
from ncutui.analysis.short_names import short_names
from ncutui.model.errors import UsageError
from ncutui.model.names import bare
from ncutui.model.report import Result
from ncutui.model.selector import matcher, select
from ncutui.model.text import visible

# What `--pair OLD=NEW` gives: two names or selectors.
NamedPairs = Sequence[tuple[str, str]]


class Pair(NamedTuple):
    """A result and its counterpart in the baseline. At least one of the two is present."""

    before: Result | None
    after: Result | None

    @property
    def either(self) -> Result:
        result = self.after or self.before
        assert result
        return result

    @property
    def change_ns(self) -> int | None:
        old, new = (duration_of(side) if side else None for side in self)
        return None if old is None or new is None else new - old


def _with_whole_name(results: Sequence[Result], name: str) -> list[Result]:
    labels = short_names(result.name for result in results)
    return [each for each in results if name in (each.name, labels[each.name], bare(each.name))]


def has_name(results: Sequence[Result], name: str) -> bool:
    """Whether one side of a named pair can be found among the results."""
    return bool(_with_whole_name(results, name)) or any(map(matcher(name, results), results))


def _launches_named(results: Sequence[Result], name: str) -> list[Result]:
    """The launches that one side of `--pair` names.

    An exact name wins over a regular expression.
    """
    labels = short_names(result.name for result in results)
    try:
        found = _with_whole_name(results, name) or select(results, name)
    except UsageError as error:
        raise UsageError(f"--pair, in {results[0].report.name}: {error}") from None
    if len(kernels := {labels[result.name] for result in found}) > 1:
        some = ", ".join(sorted(kernels)[:4])
        raise UsageError(visible(f"--pair: '{name}' matches several kernels: {some}"))
    return found


def _partners(before: Sequence[Result], after: Sequence[Result]) -> dict[str, str]:
    olds, news = ({r.name: r.has_user_code for r in side} for side in (before, after))
    partners = match_names(olds, news)
    # If each side has just one kernel of the user's, or just one kernel at all, we take it to have
    # been renamed.
    for users in (True, False):
        old, new = ([name for name in side if side[name] == users] for side in (olds, news))
        alone = len(old) == len(new) == 1 and (users or len(olds) == len(news) == 1)
        if alone and old[0] not in partners and new[0] not in partners.values():
            partners[old[0]] = new[0]
    return partners


def _by_name(before: Sequence[Result], after: Sequence[Result]) -> Iterator[Pair]:
    olds, news = (grouped(side, lambda result: result.name) for side in (before, after))
    partners = _partners(before, after)
    for name, launches in olds.items():
        later = news.pop(partners[name]) if name in partners else ()
        yield from map(Pair._make, zip_longest(launches, later))
    yield from (Pair(None, new) for launches in news.values() for new in launches)


def pair_up(
    before: Sequence[Result], after: Sequence[Result], named: NamedPairs = ()
) -> list[Pair]:
    """Pairs results by kernel name, and the launches of one kernel in their order.

    A result whose partner is taken by a pair in `named` stays unpaired.
    """
    pairs: list[Pair] = []
    olds: set[Result | None] = set()
    news: set[Result | None] = set()
    for old_name, new_name in named:
        old, new = _launches_named(before, old_name), _launches_named(after, new_name)
        if olds.intersection(old) or news.intersection(new):
            raise UsageError(visible(f"--pair {old_name}={new_name} names a result a second time"))
        pairs += map(Pair._make, zip_longest(old, new))
        olds.update(old)
        news.update(new)
    rest = (
        Pair(None if old in olds else old, None if new in news else new)
        for old, new in _by_name(before, after)
    )
    pairs += filter(any, rest)
    return sorted(pairs, key=lambda pair: (pair.after is None, pair.either.id))


def renamings(pairs: Iterable[Pair]) -> Iterator[str]:
    """A sentence for each pair of kernels whose names differ."""
    renamed = dict.fromkeys(
        (old.name, new.name) for old, new in pairs if old and new and old.name != new.name
    )
    labels = short_names(name for names in renamed for name in names)
    for old_name, new_name in renamed:
        yield f"Comparing {labels[new_name]} with {labels[old_name]}, whose name differs."
