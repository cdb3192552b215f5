"""The findings of a result: what to change, where, and what that is worth."""

import polars as pl

from ncutui.analysis.findings.assessment import Assessment
from ncutui.analysis.views import columns
from ncutui.analysis.views.column import Column, Format
from ncutui.analysis.views.inputs import Findings
from ncutui.analysis.views.view import RowKind, View

RANK = Column("rank", "Rank", Format.IDENTIFIER, "from 1, by saving", dispensable=7)
KIND = Column("kind", "Kind", Format.TEXT, "the kind of cause")
TITLE = Column("title", "Finding", Format.TEXT, "the cause in a few words", dispensable=10)
SAVING_PCT = Column(
    "saving_pct", "Saving", Format.PERCENT, "a rough estimate of what the fix saves of the duration"
)
SAVING_NS = Column("saving_ns", "Saves", Format.DURATION, "the same as a time", dispensable=8)
EVIDENCE = Column("evidence", "Evidence", Format.TEXT, "what the report shows", dispensable=11)
ADVICE = Column("advice", "Advice", Format.TEXT, "what to change", dispensable=12)

_SCHEMA = {
    "rank": pl.Int64,
    **dict.fromkeys(("kind", "title", "function", "file"), pl.String),
    "line": pl.Int64,
    "saving_pct": pl.Float64,
    "saving_ns": pl.Int64,
    **dict.fromkeys(("evidence", "advice"), pl.String),
    "address": pl.UInt64,
}


def by_finding(found: Assessment) -> pl.DataFrame:
    rows = [
        (
            *(rank, each.kind, each.title, each.function, each.file, each.line),
            None if each.saving_pct is None else round(each.saving_pct, 1),
            None if each.saving_ns is None else round(each.saving_ns),
            *(each.evidence, each.advice, each.address),
        )
        for rank, each in enumerate(found.findings, 1)
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


VIEW = View(
    name="finding",
    title="findings",
    help="what to change and what that is worth, the largest saving first",
    rows=RowKind.FINDING,
    key=("rank",),
    needs=Findings(),
    compute=by_finding,
    columns=(
        *(RANK, KIND, TITLE, columns.FUNCTION, columns.FILE, columns.LINE),
        *(SAVING_PCT, SAVING_NS, EVIDENCE, ADVICE),
    ),
    shown=(SAVING_PCT, columns.FILE, columns.LINE, TITLE),
    notes=lambda assessment: assessment.sentences,
)
