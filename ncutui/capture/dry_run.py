"""The commands of a recording as a shell script, for a job or for a launcher such as mpirun."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from ncutui.capture import choice, environment, selection
from ncutui.capture.commands import detail_command, survey_command
from ncutui.capture.installation import Ncu
from ncutui.capture.request import Request
from ncutui.capture.running import ReadResults
from ncutui.capture.runs import latest_run
from ncutui.model.runs import Run
from ncutui.model.survey import survey_of
from ncutui.model.text import visible


def script(request: Request, ncu: Ncu, read: ReadResults) -> Iterator[str]:
    """Yields the script's lines. The capture command is exact only once the survey exists."""
    if request.build:
        yield request.build
    if (folder := request.name.parent) != Path():
        yield shlex.join(["mkdir", "-p", "--", str(folder)])
    if request.runs_python:
        yield shlex.join(["export", *map("=".join, environment.settings().items())])
    latest = latest_run(request.name)
    run, chosen = Run(request.name, latest.number + 1), selection.of_pattern(request)
    if request.is_surveyed and not request.kernel:
        surveys = [path for path in latest.surveys if os.path.exists(path)]
        if surveys and not os.path.exists(latest.report):
            results = read(surveys[0])
            survey = results[0].report.survey or survey_of(results, None)
            kernels = choice.surveyed_kernels(survey, request.nvtx)
            run, chosen = latest, selection.of_survey(choice.worth_capturing(kernels, request.top))
            yield visible(f"# Capture the kernels that take longest in {surveys[0]}.")
        else:
            yield "# Time the launches."
            yield str(survey_command(ncu, request, run.survey, selection.names_of(request)))
            yield "# Capture every kernel. For the slowest few alone, repeat this dry run once the"
            yield "# command above has ended."
    yield str(detail_command(ncu, request, chosen, run.report))
