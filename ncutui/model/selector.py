"""Choosing results with `-k` and `--nvtx`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Protocol

from ncutui.model.errors import UsageError
from ncutui.model.names import bare, short_name
from ncutui.model.report import Result
from ncutui.model.text import visible

# An ID, a regular expression on the name, ranges of IDs, or several of those. None selects all.
Selector = str | tuple[str, ...] | None

# No report has an ID this long, and `int` refuses thousands of digits.
_ID = "[0-9]{1,18}"
_ID_RANGES = re.compile(rf"{_ID}(-{_ID})?(, ?{_ID}(-{_ID})?)*")


class Named(Protocol):
    """All that a selector looks at in a result."""

    @property
    def id(self) -> int: ...

    @property
    def name(self) -> str: ...


def matcher(
    selector: Selector, among: Sequence[Result] = (), by_id: bool = True
) -> Callable[[Named], bool]:
    """A test for the selected results. `1-4,7` means IDs, unless it matches a name in `among`."""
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


def _name_matcher(text: str) -> Callable[[Named], bool]:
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
    """Yields the forms of a name one by one, since taking a long name apart is slow."""
    yield name
    yield bare(name)
    yield short_name(name)


def select(results: Sequence[Result], selector: Selector, nvtx: str | None = None) -> list[Result]:
    """The selected results. Each of several selectors must match, so that a typo is an error."""
    results = in_range(results, nvtx)
    for each in selector if isinstance(selector, tuple) and selector else [selector]:
        if not any(map(matcher(each, results), results)):
            raise no_match(results, each, nvtx)
    return list(filter(matcher(selector, results), results))


def _first_few(names: Iterable[str], most: int) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (", ..." if len(distinct) > most else "")


def no_match(results: Sequence[Result], selector: Selector, nvtx: str | None = None) -> UsageError:
    some = _first_few((short_name(result.name) for result in results), 8)
    ids = [result.id for result in results]
    missed = f"no result{f' in the NVTX range {_quoted(nvtx)}' if nvtx else ''} matches"
    return UsageError(
        visible(f"{missed} {_quoted(selector)}; IDs are {min(ids)} to {max(ids)}: {some}")
    )


def nvtx_path(result: Result) -> str:
    return " / ".join(result.nvtx)


def range_matcher(nvtx: str | None, results: Iterable[Result]) -> Callable[[Result], bool]:
    """A test of whether the NVTX ranges around a launch contain this text, in any letter case.

    Whole names win where some of `results` have them, so that `layer1` leaves out `layer10`.
    """
    if not nvtx:
        return lambda _: True
    text = nvtx.lower()

    def has_whole_names(result: Result) -> bool:
        return f" / {text} / " in f" / {nvtx_path(result).lower()} / "

    if any(map(has_whole_names, results)):
        return has_whole_names
    return lambda result: text in nvtx_path(result).lower()


def in_range(results: Sequence[Result], nvtx: str | None) -> list[Result]:
    inside = list(filter(range_matcher(nvtx, results), results))
    if nvtx and not inside:
        raise no_range(results, nvtx)
    return inside


def no_range(results: Sequence[Result], nvtx: str | None) -> UsageError:
    # The outer ranges come first, since there can be thousands of inner ones.
    by_depth = sorted(
        (each for result in results for each in enumerate(result.nvtx)), key=itemgetter(0)
    )
    reports = _first_few((result.report.name for result in results), 3)
    ranges = _first_few((_quoted(name) for _, name in by_depth), 12)
    known = (
        f"the ranges are {ranges}" if ranges else "there are none (ncu records them with `--nvtx`)"
    )
    return UsageError(visible(f"no NVTX range of {reports} matches {_quoted(nvtx)}; {known}"))
