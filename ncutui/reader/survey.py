"""Finding the survey that `ncutui record` wrote beside a report."""

import os
import re
from contextlib import closing, suppress

from ncutui.model.errors import ReportError
from ncutui.model.origins import OriginRules
from ncutui.model.report import Report
from ncutui.model.runs import Run
from ncutui.model.survey import Survey
from ncutui.reader.format.container import Container
from ncutui.reader.format.record import Records
from ncutui.reader.format.session import read_session
from ncutui.reader.result_summary import summarise


def _launch_limit(container: Container) -> int | None:
    facts = dict(read_session(next(iter(container.sessions.values()), ())))
    count = re.search(r" --launch-count (\d{1,9})\b", facts.get("Command line", ""))
    return int(count[1]) if count else None


def read_survey(report: Report, rules: OriginRules) -> Survey | None:
    """The survey beside a report, or None. It is optional, so an unreadable one is no error."""
    run = Run.of(report.path)
    if run is None or report.path.stem != run.report.stem or not os.path.isfile(run.survey):
        return None
    with suppress(ReportError), closing(Container(run.survey)) as container:
        record = Records(container)
        results = [
            summarise(report, record(entry.id), tuple, rules, ()) for entry in container.entries()
        ]
        return Survey.of(results, _launch_limit(container))
    return None
