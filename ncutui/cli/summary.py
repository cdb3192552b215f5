"""The command `ncutui summary`."""

from collections.abc import Sequence
from pathlib import Path

from ncutui.analysis.launches import by_report
from ncutui.cli import console
from ncutui.cli.options import Options
from ncutui.export.summaries import render_several
from ncutui.export.summary import render
from ncutui.model.report import Result
from ncutui.model.selector import select
from ncutui.queries.ranks import read_ranks
from ncutui.queries.summary import summary_of

_WIDEST_TEXT = 100


def print_summary(
    options: Options, reports: Sequence[Path], kernel: str | None, top: int | None, format_name: str
) -> None:
    results = options.all_results(reports, console.Warnings())
    chosen = select(results, kernel, options.nvtx)
    width = console.terminal_width()
    width = width and min(width, _WIDEST_TEXT)

    def of_one_report(own: Sequence[Result]) -> str:
        return render(summary_of(own, None, top), format_name, top is None, width)

    if len(by_report(results)) == 1:
        text = of_one_report(chosen)
    else:
        text = render_several(chosen, read_ranks(chosen), of_one_report, format_name, width)
    console.write_text(text, options.ascii)
