"""Score the estimate for fusing against what `torch.compile` saved on small models.

The paths are a report, with each model's eager step in an NVTX range of its name, and a table.
"""

import statistics
from typing import NamedTuple

from ncutui.model.selector import in_range
from ncutui.queries.workload import read_workload
from tests.accuracy.scoring import Score, rows_of, share
from tests.support.reports import SAMPLES, Reports, sample

TOLERANCE_POINTS = 15


class Model(NamedTuple):
    name: str
    saved_pct: float
    estimate_pct: float  # 0 where there is no finding

    @property
    def error(self):
        return abs(self.estimate_pct - self.saved_pct)

    @property
    def is_right(self):
        return self.error <= TOLERANCE_POINTS

    def __str__(self):
        return f"{self.name:<28}estimated {self.estimate_pct:3.0f}, saved {round(self.saved_pct):3}"


def models(results, table=SAMPLES / "models/models.tsv"):
    for row in rows_of(table):
        workload = read_workload(in_range(results, row["model"]), is_whole=False)
        savings = {each.finding.kind: each.finding.saving_pct for each in workload.findings}
        saved_pct = 100 - 100 * int(row["after_ns"]) / int(row["before_ns"])
        yield Model(row["model"], saved_pct, savings.get(row["kind"], 0))


def scores(paths):
    report, *table = paths or [sample("models")]
    with Reports() as reports:
        found = list(models(reports.results(report), *table))
    figures = {
        f"within {TOLERANCE_POINTS} points": share(model.is_right for model in found),
        "mean error in points": round(statistics.mean(model.error for model in found), 1),
        "worst": round(max(model.error for model in found)),
    }
    yield Score("models", figures, [(model.is_right, str(model)) for model in found])
