"""Score the remedies at the call against edits of PyTorch programs that were timed.

Each path is a folder with a `times.tsv` and a trace of each program before its edits. Estimates
that were written down in its `estimates.tsv` are scored too.
"""

import lzma
import statistics
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ncutui.queries.workload import read_workload
from tests.accuracy.scoring import Score, rows_of, share
from tests.support.reports import SAMPLES, Reports

SETS = [SAMPLES / "calls/development", SAMPLES / "calls/blind"]
TOLERANCE_POINTS = 15
# An edit helps if it saves this percentage of a step. It is right if it saves this share of what
# the best edit does.
HELPS_PCT, NEAR_THE_BEST = 10, 2 / 3


class Saving(NamedTuple):
    step_pct: float | None
    kernels_pct: float | None

    def __str__(self):
        return "/".join("  -" if pct is None else f"{pct:3.0f}" for pct in self)


class Program(NamedTuple):
    name: str
    promised: dict[str, Saving]  # by remedy, in the order of the findings
    saved: dict[str, Saving]

    @property
    def first(self):
        return next(iter(self.promised), None)

    @property
    def best_pct(self):
        return max((each.step_pct for each in self.saved.values()), default=0)

    @property
    def largest_promise_pct(self):
        return max((pct or 0 for each in self.promised.values() for pct in each), default=0)

    @property
    def is_right(self):
        """A remedy that was not timed counts as wrong."""
        if self.best_pct < HELPS_PCT:
            return all((each.step_pct or 0) < TOLERANCE_POINTS for each in self.promised.values())
        saved = self.saved.get(self.first)
        return saved is not None and saved.step_pct >= NEAR_THE_BEST * self.best_pct

    def error(self, remedy, part):
        """Gives the points by which the promise for `step_pct` or `kernels_pct` is off, or None."""
        pair = [getattr(each.get(remedy), part, None) for each in (self.promised, self.saved)]
        return None if None in pair else abs(pair[0] - pair[1])

    def __str__(self):
        edits = (
            f"{it} {self.promised.get(it, 'unnamed')} for {self.saved.get(it, 'untimed')}"
            for it in {**self.promised, **self.saved}
        )
        return f"{self.name:<24}{', '.join(edits)}"


@cache
def workload_in(packed):
    with tempfile.TemporaryDirectory() as folder, Reports() as reports:
        trace = Path(folder, packed.stem)
        trace.write_bytes(lzma.decompress(packed.read_bytes()))
        return read_workload(reports.results(trace), is_whole=True)


def promises(workload):
    return {
        it.finding.remedy or it.finding.kind: Saving(
            it.step_pct, None if it.is_about_host else it.finding.saving_pct
        )
        for it in workload.all_findings
    }


def _written_down(folder):
    found = defaultdict(dict)
    for row in rows_of(folder / "estimates.tsv"):
        pcts = (float(row[part]) if row[part] else None for part in Saving._fields)
        found[row["program"]][row["remedy"]] = Saving(*pcts)
    return found


def programs(folder, as_written_down=False):
    times = defaultdict(dict)
    for row in rows_of(folder / "times.tsv"):
        times[row["program"]][row["edit"]] = row["step_ns"], row["kernels_ns"]
    for name, edits in times.items():
        before = edits.pop("none")
        saved = {edit: Saving(*map(_saved_pct, before, after)) for edit, after in edits.items()}
        if as_written_down:
            promised = _written_down(folder)[name]
        else:
            promised = promises(workload_in(folder / f"{name}.json.xz"))
        # Graphs leave the compiler's kernels as they are, so its plain times can stand in.
        if "compile_to_graph" in promised.keys() - saved.keys() and "compile" in saved:
            saved["compile_to_graph"] = saved["compile"]
        yield Program(name, promised, saved)


def _saved_pct(before, after):
    return 100 - 100 * int(after) / int(before) if after else None


def _closeness(edits):
    """Scores pairs of a program and a remedy. A constant guess is the median of what was saved."""
    for part in Saving._fields:
        if known := [pair for pair in edits if pair[0].error(pair[1], part) is not None]:
            errors = [program.error(remedy, part) for program, remedy in known]
            saved = [getattr(program.saved[remedy], part) for program, remedy in known]
            guess = statistics.mean(abs(pct - statistics.median(saved)) for pct in saved)
            within = share(error <= TOLERANCE_POINTS for error in errors)
            mean = f"mean error {statistics.mean(errors):.1f}, a constant's {guess:.1f}"
            yield part, f"{within} within {TOLERANCE_POINTS} points ({mean})"


def _scores(name, found):
    helped = [each for each in found if each.best_pct >= HELPS_PCT]
    figures = {
        "right where an edit helps": share(each.is_right for each in helped),
        "where none does": share(each.is_right for each in found if each not in helped),
        "not timed": sum(each.first not in (None, *each.saved) for each in found),
        **dict(_closeness([(each, each.first) for each in found])),
    }
    yield Score(name, figures, [(each.is_right, str(each)) for each in found])
    for remedy in sorted({remedy for each in found for remedy in each.saved}):
        gaining = [it for it in found if it.saved.get(remedy, [0])[0] >= HELPS_PCT]
        figures = {
            "named where it helps": share(remedy in each.promised for each in gaining),
            **dict(_closeness([(each, remedy) for each in found])),
        }
        yield Score(f"{name}, {remedy}", figures, [])


def scores(paths):
    for folder in paths or SETS:
        yield from _scores(folder.name, list(programs(folder)))
        if (folder / "estimates.tsv").exists():
            yield from _scores(f"{folder.name} as written down", list(programs(folder, True)))
