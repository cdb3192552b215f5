"""What a whole report has and lacks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ncutui.analysis.findings.damage import is_damaged
from ncutui.analysis.findings.gaps import (
    DAMAGED,
    Gap,
    caller_gap,
    chain_gaps,
    gaps,
    source_gaps,
    unreadable_sass,
)
from ncutui.analysis.launches.times import duration_of
from ncutui.analysis.profile.inline_chains import has_chains
from ncutui.analysis.profile.profile_analysis import has_lines
from ncutui.model.errors import ReportError
from ncutui.model.formats import is_trace
from ncutui.model.report import Profile, Result


@dataclass(frozen=True)
class Checkup:
    has: dict[str, int]  # how many results have each thing
    lacks: dict[Gap, list[int]]  # the IDs of the results that have each gap


def _assets(result: Result, profile: Profile) -> dict[str, bool]:
    files = profile.frame["file"].drop_nulls().unique()
    return {
        "duration": duration_of(result) is not None,
        "stall samples": bool(result.samples),
        "source counters": profile.frame["inst_executed"].count() > 0,
        "code": profile.has_code and bool(profile.routines),
        "line information": has_lines(profile),
        "inline chains": has_chains(profile.frame),
        "source text": any(profile.source(file).lines for file in files),
        "calling line": result.users_line is not None,
        "rule findings": bool(result.report.rules(result)),
    }


def check(results: Sequence[Result]) -> Checkup:
    if len(results) > 1 and is_trace(results[0].report.path):
        # The many launches of a trace all have and lack the same.
        first, ids = check(results[:1]), [result.id for result in results]
        has_all = {name: count * len(ids) for name, count in first.has.items()}
        return Checkup(has_all, dict.fromkeys(first.lacks, ids))
    has: dict[str, int] = defaultdict(int)
    lacks: dict[Gap, list[int]] = defaultdict(list)
    # Whether SASS can be read depends on the GPU, so one try for each is enough.
    sass_gaps: dict[str, list[Gap]] = {}
    for result in results:
        if is_damaged(result):
            lacks[DAMAGED].append(result.id)
        try:
            profile = result.report.profile(result)
            assets = _assets(result, profile)
        except ReportError as error:
            lacks[Gap("Damaged result", f"Cause: {error}.")].append(result.id)
            continue
        for name, present in assets.items():
            has[name] += present
        found = [*gaps(profile), *chain_gaps(profile), *source_gaps(profile)]
        found += filter(None, [caller_gap(result, profile)])
        if assets["code"]:
            if result.device not in sass_gaps:
                sass_gaps[result.device] = _sass_gaps(profile)
            found += sass_gaps[result.device]
        for gap in dict.fromkeys(found):
            lacks[gap].append(result.id)
    return Checkup(dict(has), dict(lacks))


def _sass_gaps(profile: Profile) -> list[Gap]:
    routine = profile.routines[0]
    try:
        routine.result.report.disassemble(routine)
    except ReportError as error:
        return [unreadable_sass(str(error))]
    return []
