"""Reading metrics by name."""

import difflib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from ncutui.analysis.views.inputs import Metrics, ResultMetrics
from ncutui.analysis.views.metric import is_measurement
from ncutui.model.errors import ReportError, UsageError
from ncutui.model.report import Result, Value
from ncutui.model.text import visible
from ncutui.queries.request import Warn

_SUGGESTIONS = 3


def _matching(names: Iterable[str], glob: str) -> list[str]:
    return sorted(name for name in names if name == glob or fnmatchcase(name, glob))


def names_matching(results: Iterable[Result], globs: Sequence[str]) -> list[str]:
    """In the order of the globs. One that matches nothing is an error, with the nearest names."""
    if not globs:
        return []
    known = {name for result in results for name in result.report.metric_names(result)}
    known = set(filter(is_measurement, known))
    found: list[str] = []
    for glob in globs:
        if not (names := _matching(known, glob)):
            word = glob.replace("*", "")
            within = sorted((name for name in known if word.lower() in name.lower()), key=len)
            near = within[:_SUGGESTIONS] or difflib.get_close_matches(word, known, _SUGGESTIONS, 0)
            hint = f"; the nearest are {', '.join(near)}" if near else ""
            raise UsageError(visible(f"no metric matches '{glob}'{hint}"))
        found += names
    return list(dict.fromkeys(found))


def values_by_result(
    results: Iterable[Result], names: Sequence[str]
) -> dict[str, dict[Result, Value]]:
    columns: dict[str, dict[Result, Value]] = {name: {} for name in names}
    for result in results if names else ():
        for name, value in result.report.values(result, names).items():
            columns[name][result] = value
    return columns


def read_metrics(
    needs: Metrics,
    result: Result,
    warn: Warn,
    baseline: Result | None = None,
    names: Sequence[str] | None = None,
) -> ResultMetrics:
    """Blocks. If ncu_report fails, the values remain, without units and descriptions."""
    report = result.report
    values = report.values(result, names)
    try:
        descriptions = report.describe(result) if needs.described else {}
    except ReportError as error:
        warn(f"No units or descriptions: {error}.")
        descriptions = {}
    instanced = {name for glob in needs.instances for name in _matching(values, glob)}
    return ResultMetrics(
        result,
        values,
        descriptions,
        {name: report.instances(result, name) for name in sorted(instanced)},
        read_metrics(needs, baseline, warn, names=names) if baseline else None,
    )
