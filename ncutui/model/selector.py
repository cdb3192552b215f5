"""Choosing results with `-k`."""

import re
from collections.abc import Callable, Sequence

from ncutui.model.errors import UsageError
from ncutui.model.names import bare
from ncutui.model.report import Result
from ncutui.model.text import visible


def matcher(selector: str | int | None) -> Callable[[Result], bool]:
    """A selector is an ID, or a regular expression on the name."""
    if selector is None:
        return lambda _: True
    text = str(selector)
    if text.isascii() and text.isdigit():
        return lambda result: result.id == int(text)
    try:
        pattern = re.compile(text)
    except re.error as error:
        raise UsageError(visible(f"'{text}' is not a regular expression: {error}")) from None
    return lambda result: any(map(pattern.search, (result.name, bare(result.name))))


def select(results: Sequence[Result], selector: str | int | None) -> list[Result]:
    chosen = list(filter(matcher(selector), results))
    if not chosen:
        raise no_match(results, selector)
    return chosen


def no_match(results: Sequence[Result], selector: str | int | None) -> UsageError:
    names = list(dict.fromkeys(bare(result.name) for result in results))
    some = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
    last = max(result.id for result in results)
    return UsageError(visible(f"no result matches '{selector}'; IDs are 0 to {last}: {some}"))
