"""`ncutui check`: what a report has and lacks, as text."""

import textwrap
from collections.abc import Sequence
from itertools import groupby

from ncutui.cli import console
from ncutui.model.report import Report
from ncutui.model.selector import select
from ncutui.model.text import counted
from ncutui.queries.check import check


def _ranges(ids: Sequence[int]) -> str:
    """`0-2, 5`."""
    runs = ([id_ for _, id_ in run] for _, run in groupby(enumerate(ids), lambda x: x[1] - x[0]))
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def checkup_text(report: Report, selector: str | None) -> str:
    results = select(list(report.scan()), selector)
    found = check(results)
    devices = ", ".join(dict.fromkeys(filter(None, (result.device for result in results))))
    lines = [f"{report.name}: {counted(len(results), 'result')}, {devices or 'unknown GPU'}", ""]
    for name, count in found.has.items():
        some = "yes" if count == len(results) else f"{count} of {len(results)} results"
        lines.append(f"  {name:<18}{some if count else 'no'}")
    lines += [f"\nDamaged file\n  {warning}" for warning in report.warnings]
    for gap, ids in found.lacks.items():
        lines += ["", f"{gap.title} ({'result' + 's' * (len(ids) > 1)} {_ranges(ids)})"]
        width = (console.terminal_width() or 10_000) - 1
        lines += textwrap.wrap(
            gap.advice, width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
    if not found.lacks and not report.warnings:
        lines += ["", "Nothing is missing."]
    return "\n".join(lines) + "\n"
