"""Choosing results with `-k`."""

import re
from collections.abc import Callable, Iterator, Sequence

from ncutui.model.errors import UsageError
from ncutui.model.names import bare, short_name
from ncutui.model.report import Result
from ncutui.model.text import visible

# An ID, a regular expression on the name, ranges of IDs, or several of those. None selects all.
Selector = str | tuple[str, ...] | None

# No report has an ID this long, and `int` refuses thousands of digits.
_ID = "[0-9]{1,18}"
_ID_RANGES = re.compile(rf"{_ID}(-{_ID})?(, ?{_ID}(-{_ID})?)*")


def matcher(
    selector: Selector, among: Sequence[Result] = (), by_id: bool = True
) -> Callable[[Result], bool]:
    """Text such as `1-4,7` stands for IDs, unless it matches a name `among` the results."""
    if selector is None:
        return lambda _: True
    if isinstance(selector, tuple):
        matchers = [matcher(each, among, by_id) for each in selector]
        return lambda result: any(matches(result) for matches in matchers)
    by_name = _name_matcher(selector)
    if not _ID_RANGES.fullmatch(selector) or (not selector.isdigit() and any(map(by_name, among))):
        return by_name
    ranges = [[int(end) for end in each.split("-")] for each in selector.split(",")]
    return lambda result: by_id and any(ends[0] <= result.id <= ends[-1] for ends in ranges)


def _name_matcher(text: str) -> Callable[[Result], bool]:
    try:
        pattern = re.compile(text)
    except (re.error, OverflowError, ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise UsageError(visible(f"{_quoted(text)} is not a regular expression: {cause}")) from None
    return lambda result: any(map(pattern.search, _spellings(result.name)))


def _quoted(selector: Selector) -> str:
    text = str(selector)
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def _spellings(name: str) -> Iterator[str]:
    """Lazily, since taking a long name apart is slow."""
    yield name
    yield bare(name)
    yield short_name(name)


def select(results: Sequence[Result], selector: Selector) -> list[Result]:
    """Each of several selectors must match, so that a mistake in one is not passed over."""
    for each in selector if isinstance(selector, tuple) and selector else [selector]:
        if not any(map(matcher(each, results), results)):
            raise no_match(results, each)
    return list(filter(matcher(selector, results), results))


def no_match(results: Sequence[Result], selector: Selector) -> UsageError:
    names = list(dict.fromkeys(short_name(result.name) for result in results))
    some = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
    last = max(result.id for result in results)
    return UsageError(
        visible(f"no result matches {_quoted(selector)}; IDs are 0 to {last}: {some}")
    )
