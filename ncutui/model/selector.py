"""Choosing results with `-k`."""

import re
from collections.abc import Callable, Iterator, Sequence

from ncutui.model.errors import UsageError
from ncutui.model.names import bare, short_name
from ncutui.model.report import Result
from ncutui.model.text import visible

# An ID, a regular expression on the name, or several of those. None selects every result.
Selector = str | tuple[str, ...] | None


def matcher(selector: Selector, by_id: bool = True) -> Callable[[Result], bool]:
    if selector is None:
        return lambda _: True
    if isinstance(selector, tuple):
        matchers = [matcher(each, by_id) for each in selector]
        return lambda result: any(matches(result) for matches in matchers)
    text = selector
    if text.isascii() and text.isdigit():
        return lambda result: by_id and result.id == int(text)
    try:
        pattern = re.compile(text)
    except re.error as error:
        raise UsageError(visible(f"'{text}' is not a regular expression: {error}")) from None
    return lambda result: any(map(pattern.search, _spellings(result.name)))


def _spellings(name: str) -> Iterator[str]:
    """Lazily, since taking a long name apart is slow."""
    yield name
    yield bare(name)
    yield short_name(name)


def select(results: Sequence[Result], selector: Selector) -> list[Result]:
    """Each of several selectors must match, so that a mistake in one is not passed over."""
    for each in selector if isinstance(selector, tuple) and selector else [selector]:
        if not any(map(matcher(each), results)):
            raise no_match(results, each)
    return list(filter(matcher(selector), results))


def no_match(results: Sequence[Result], selector: Selector) -> UsageError:
    names = list(dict.fromkeys(short_name(result.name) for result in results))
    some = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
    last = max(result.id for result in results)
    return UsageError(visible(f"no result matches '{selector}'; IDs are 0 to {last}: {some}"))
