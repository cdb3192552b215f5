"""Samples by instruction."""

import polars as pl

from ncutui.analysis.aggregation import ranked, with_ratios
from ncutui.analysis.profile_analysis import ProfileAnalysis, remembered
from ncutui.analysis.views import columns
from ncutui.analysis.views.column import Column, Format
from ncutui.analysis.views.inputs import Samples
from ncutui.analysis.views.view import RowKind, View, of_kind
from ncutui.model.origins import LIBRARY, USER

ADDRESS = Column("address", "Addr", Format.ADDRESS, "where it was loaded, in hex")
SASS = Column("sass", "SASS", Format.SASS, "the machine instruction")
PTX = Column("ptx", "PTX", Format.TEXT, "the PTX that it came from", for_people=False)


@remembered
def in_address_order(analysis: ProfileAnalysis) -> pl.DataFrame:
    rows = analysis.frame().drop("calls", "library_file", "function_origin", "folded", strict=False)
    return of_kind(with_ratios(rows, analysis.total()), RowKind.INSTRUCTION)


def by_instruction(analysis: ProfileAnalysis) -> pl.DataFrame:
    return ranked(in_address_order(analysis), analysis.options, ["address", "function"])


@remembered
def visible_instructions(analysis: ProfileAnalysis) -> pl.DataFrame:
    """The ranked instructions that belong to a known function."""
    return analysis.table(VIEW).filter(pl.col("origin").is_in([USER, LIBRARY]))


VIEW = View(
    name="instruction",
    title="SASS",
    help="machine instructions",
    rows=RowKind.INSTRUCTION,
    key=("function", "address"),
    needs=Samples(sass=True),
    compute=by_instruction,
    columns=(
        *(ADDRESS, columns.FUNCTION, columns.FILE, columns.LINE, SASS, *columns.COUNTS),
        *(columns.BLAMED, columns.ORIGIN, columns.UNRESOLVED, PTX, *columns.COUNTERS),
        *(columns.CAUSED, columns.LIVE_REGISTERS, columns.KERNELS),
    ),
    shown=(ADDRESS, SASS),
)
