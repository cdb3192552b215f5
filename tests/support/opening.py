"""Opening reports without scanning them."""

from ncutui.model.origins import OriginRules
from ncutui.model.source import SourceSearch
from ncutui.reader.open_reports import OpenReports


def open_reports(reports):
    """An `OpenReports` that closes with the `reports` fixture."""
    return reports.enter_context(OpenReports(OriginRules(), SourceSearch()))
