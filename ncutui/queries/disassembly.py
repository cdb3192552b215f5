"""Reading the SASS of a profile. These block."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import polars as pl

from ncutui.analysis.sass.blame import Disassembly, analysed
from ncutui.model.errors import ReportError
from ncutui.model.report import Profile, Routine


def read_routine(profile: Profile, routine: Routine, blame: bool, ptx: bool = True) -> Disassembly:
    """Disassemble one routine, and with `blame` also analyse it. Raises `ReportError`."""
    text = routine.result.report.disassemble(routine, ptx).with_columns(
        function=pl.lit(routine.function)
    )
    return analysed(profile, routine, text) if blame else Disassembly(text)


def read_routines(
    profile: Profile, routines: Sequence[Routine], analyse: bool, ptx: bool = True
) -> Disassembly:
    """Disassemble all of these routines. If one fails, return none, with the `problem`.

    A sum over only some of them would look complete and be too small.
    """
    for report, its_routines in groupby(routines, lambda routine: routine.result.report):
        report.prefetch(its_routines, ptx)
    try:
        parts = [read_routine(profile, routine, analyse, ptx) for routine in routines]
    except ReportError as error:
        return Disassembly(problem=str(error))
    return Disassembly.joined(parts, complete=False)


def read_all(profile: Profile, analyse: bool, ptx: bool = True) -> Disassembly:
    """Disassemble every routine, and with `analyse` also analyse them. A failure is `problem`."""
    if analyse and not profile.routines:
        # With nothing to disassemble nothing moves, and every sample stays where it is.
        return Disassembly.without_causes()
    code = read_routines(profile, profile.routines, analyse, ptx)
    return replace(code, complete=not code.problem)
