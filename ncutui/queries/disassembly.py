"""Reading the SASS of a profile. These block, and raise `ReportError` if it is unreadable."""

from itertools import groupby

import polars as pl

from ncutui.analysis.sass.blame import Disassembly, analysed
from ncutui.model.report import Profile, Routine


def read_routine(profile: Profile, routine: Routine, blame: bool, ptx: bool = True) -> Disassembly:
    """Disassemble one routine, and with `blame` also analyse it."""
    text = routine.result.report.disassemble(routine, ptx).with_columns(
        function=pl.lit(routine.function)
    )
    return analysed(profile, routine, text) if blame else Disassembly(text)


def read_all(profile: Profile, analyse: bool, ptx: bool = True) -> Disassembly:
    """Disassemble every routine, and with `analyse` also analyse them."""
    for report, routines in groupby(profile.routines, lambda routine: routine.result.report):
        report.prefetch(routines, ptx)
    parts = [read_routine(profile, routine, analyse, ptx) for routine in profile.routines]
    if analyse and not parts:
        # With nothing to disassemble nothing moves, and every sample stays where it is.
        return Disassembly.without_causes()
    return Disassembly.joined(parts, complete=True)
