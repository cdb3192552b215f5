"""The command `ncutui summary`."""

from pathlib import Path

from ncutui.cli import console
from ncutui.cli.options import Options
from ncutui.export.summary import render
from ncutui.queries.summary import summary_of
from ncutui.queries.tables import all_results

_WIDEST_TEXT = 100


def print_summary(
    options: Options, report: Path, kernel: str | None, top: int | None, format_name: str
) -> None:
    results = all_results(options.reports.open(report), console.Warnings())
    width = console.terminal_width()
    text = render(
        summary_of(results, kernel, top),
        format_name,
        top is None,
        width and min(width, _WIDEST_TEXT),
    )
    console.write_text(text, options.ascii)
