"""The rows of the kernel list: its launches, as the user has filtered, grouped and sorted them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from ncutui.analysis.diff.pairing import Pair
from ncutui.analysis.findings.assessment import Assessment, Outcome
from ncutui.analysis.launches.groups import Grouping, group_name, group_totals, of_longest
from ncutui.analysis.launches.steady import has_shares, surveyed_share_pct
from ncutui.analysis.profile.aggregation import sum_or_blank
from ncutui.analysis.profile.column import Column
from ncutui.analysis.views import kernel
from ncutui.analysis.views.inputs import LaunchList
from ncutui.model.report import Optix, Report, Result, Value
from ncutui.model.selector import range_matcher
from ncutui.ui.widgets.table_spec import containing

BY_ID, BY_TIME, BY_CHANGE = "index", "duration_ns", "change_size_ns"
BY_SAVING, BY_TIME_SAVED = "saving_pct", "saving_ns"
_LARGEST_FIRST = (
    BY_TIME,
    BY_CHANGE,
    BY_SAVING,
    BY_TIME_SAVED,
    "limiter_pct",
    "duration_pct",
    "surveyed_pct",
    "samples",
    "count",
)


def _group_outcome() -> pl.Expr:
    """The outcome that all kernels of a group share. If they differ, it is unexplained."""
    outcome = pl.col("outcome")
    return (
        pl.when(pl.col("kernel").n_unique() == 1)
        .then(of_longest("outcome"))
        .when(outcome.n_unique() == 1)
        .then(outcome.first())
        .otherwise(pl.lit(Outcome.UNEXPLAINED.value))
    )


def _times_of_both_sides() -> list[pl.Expr]:
    """Sums a group's pairs. A group without any has the time of one side, and so no change."""
    before, after = (pl.col(f"{side}_duration_ns") for side in Pair._fields)
    is_pair = pl.col("change_ns").is_not_null()
    return [
        pl.when(is_pair.any())
        .then(before.filter(is_pair).sum())
        .when(after.count() == 0)
        .then(sum_or_blank(before)),
        pl.when(is_pair.any()).then(after.filter(is_pair).sum()).otherwise(sum_or_blank(after)),
    ]


@dataclass(frozen=True)
class MetricColumn:
    unit: str
    values: Mapping[Result, Value]


@dataclass
class KernelList:
    pairs: Sequence[Pair] = ()
    comparing: bool = False
    metrics: dict[str, MetricColumn] = field(default_factory=dict)
    judged: Mapping[Result, Assessment] = field(default_factory=dict)
    grouping: Grouping = Grouping.NONE
    keeps_reports_apart: bool = False
    # For a report that holds one kernel profiled again: the report of the whole program.
    first_runs: Mapping[Report, Report] = field(default_factory=dict)
    nvtx: str | None = None
    unfolded: set[str | None] = field(default_factory=set)
    sort: str = BY_ID
    descending: bool = False
    # The kernel view is slow for thousands of launches, so it is kept with what it was made from.
    _view: tuple[object, pl.DataFrame] | None = None

    def sort_by(self, column: str) -> None:
        """Choosing the same column again reverses the order."""
        largest_first = column in _LARGEST_FIRST or column in self.metrics
        self.descending = not self.descending if column == self.sort else largest_first
        self.sort = column

    @property
    def results(self) -> list[Result]:
        """A row's `index` points into this list. A removed result comes from the baseline."""
        return [pair.either for pair in self.pairs]

    @property
    def grouped(self) -> bool:
        return self.grouping is not Grouping.NONE

    @property
    def several_reports(self) -> bool:
        return len({pair.after.report for pair in self.pairs if pair.after}) > 1

    @property
    def several_runs(self) -> bool:
        """A kernel that was profiled again still counts as a part of the first run."""
        return len({self._run_of(pair.after) for pair in self.pairs if pair.after}) > 1

    @property
    def has_only_times(self) -> bool:
        """A survey's launch has no finding of its own."""
        return bool(self.pairs) and all(pair.either.report.is_survey for pair in self.pairs)

    @property
    def has_shares(self) -> bool:
        """A share of the listed launches would pass for one of a run whose survey was cut."""
        survey = self._run_of(self.pairs[0].either).survey if self.pairs else None
        return has_shares(survey)

    def _run_of(self, result: Result) -> Report:
        return self.first_runs.get(result.report, result.report)

    @property
    def declared(self) -> list[Column]:
        """The columns of `export --by kernel`, and while comparing those of `diff` too."""
        comparison = kernel.VIEW.comparison
        compared = comparison.columns if comparison and self.comparing else ()
        return [*kernel.VIEW.columns, *map(kernel.metric_column, self.metrics), *compared]

    def group_of(self, result: Result) -> str | None:
        """A group holds the launches of one run: of one report, or of all of its ranks."""
        name = group_name(result, self.grouping)
        return f"{name} in {result.report.name}" if name and self.keeps_reports_apart else name

    def _kernel_view(self) -> pl.DataFrame:
        made_from = (self.pairs, self.comparing, dict(self.metrics))
        if self._view is None or self._view[0] != made_from:
            values = {name: column.values for name, column in self.metrics.items()}
            listed = LaunchList(self.pairs, [new for _, new in self.pairs if new], values)
            compute = kernel.beside_baseline if self.comparing else kernel.by_kernel
            rows = compute(listed)
            self._view = made_from, self._with_shares_of_run(rows) if self.first_runs else rows
        return self._view[1]

    def _with_shares_of_run(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A kernel that was profiled again is alone in its report. The newest survey counts."""
        runs = list(map(self._run_of, self.results))
        surveys = {run: run.survey for run in runs}
        surveys |= {run: later.survey for later, run in self.first_runs.items() if later.survey}
        surveyed = [
            surveyed_share_pct(survey, result) if (survey := surveys[run]) else None
            for run, result in zip(runs, self.results, strict=True)
        ]
        is_listed = pl.Series([pair.after is not None for pair in self.pairs])
        time = pl.when(is_listed).then(BY_TIME)
        whole = time.sum().over(pl.Series([run.name for run in runs]))
        return rows.with_columns(
            surveyed_pct=pl.Series(surveyed, dtype=pl.Float64),
            duration_pct=pl.when(whole > 0).then(100 * pl.col(BY_TIME) / whole),
            report_ns=whole,
        )

    def _saving_pct(self, result: Result) -> float | None:
        """The first finding's saving is 0 if there is no finding, and None if it is not known."""
        found = self.judged.get(result)
        if found and found.findings:
            return found.findings[0].saving_pct
        return 0 if found and found.outcome is not Outcome.CANNOT_TELL else None

    def _outcome(self, result: Result) -> str | None:
        """A result's outcome.

        An OptiX build has only NVIDIA's code, so nothing can be told of it.
        """
        if result.optix is Optix.BUILD:
            return Outcome.CANNOT_TELL.value
        found = self.judged.get(result)
        return found.outcome.value if found else None

    def launches(self, search: str) -> pl.DataFrame:
        results = self.results
        rows = self._kernel_view().with_columns(
            pl.Series(BY_SAVING, list(map(self._saving_pct, results)), pl.Float64),
            pl.Series("outcome", list(map(self._outcome, results)), pl.String),
            pl.Series("group", list(map(self.group_of, results)), pl.String),
            pl.Series("label", [group_name(each, self.grouping) for each in results], pl.String),
            index=pl.int_range(pl.len()),
        )
        rows = rows.with_columns((pl.col(BY_SAVING) * pl.col(BY_TIME) / 100).alias(BY_TIME_SAVED))
        if self.comparing:
            # A kernel that was not profiled again is compared with nothing, and is not new.
            compared = [pair.either.report.name for pair in self.pairs if pair.before]
            rows = rows.with_columns(pl.when(pl.col("report").is_in(compared)).then("status"))
        in_range = pl.Series(map(range_matcher(self.nvtx, results), results), dtype=pl.Boolean)
        searched = ["kernel", "short_name", "nvtx", "process", *["report"] * self.several_reports]
        return rows.filter(containing(search, searched), in_range)

    def rows(self, launches: pl.DataFrame) -> pl.DataFrame:
        return self._group_rows(launches) if self.grouped else self._sorted(launches)

    def _sorted(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A group has no ID, so until the user chooses an order the longest comes first."""
        sort, descending = self.sort, self.descending
        if self.comparing:
            rows = rows.with_columns(pl.col("change_ns").abs().alias(BY_CHANGE))
        if sort not in rows.columns:
            sort, descending = (BY_TIME, True) if BY_ID not in rows.columns else (BY_ID, False)
        by = pl.col(sort).fill_nan(None) if rows.schema[sort].is_float() else pl.col(sort)
        if sort in ("grid", "block"):
            by = by.str.split("x").list.eval(pl.element().cast(pl.Float64).product()).list.first()
        return rows.sort(by, descending=descending, nulls_last=True, maintain_order=True)

    def _group_rows(self, launches: pl.DataFrame) -> pl.DataFrame:
        numeric = [name for name in self.metrics if launches.schema[name].is_float()]
        more = [pl.col(name).fill_nan(None).median() for name in numeric]
        saved = sum_or_blank(pl.col(BY_TIME_SAVED))
        more += [saved, (100 * saved / pl.col(BY_TIME).sum()).fill_nan(None).alias(BY_SAVING)]
        more.append(_group_outcome())
        more.append(pl.when(pl.col("report").n_unique() == 1).then(pl.col("report").first()))
        if self.comparing:
            more += _times_of_both_sides()
            # What only the baseline has is no part of this run's time.
            launches = launches.with_columns(pl.col("after_duration_ns").alias(BY_TIME))
        label = pl.col("short_name" if self.grouping is Grouping.NAME else "label")
        groups = launches.group_by("group", maintain_order=True).agg(
            *group_totals(), *more, short_name=label.first(), members="index"
        )
        groups = groups.with_columns(kernel="group")
        groups = self._sorted(kernel.with_duration_change(groups) if self.comparing else groups)
        members = self._sorted(launches).filter(pl.col("group").is_in(list(self.unfolded)))
        order = groups.select("group").with_row_index("order")
        rows = pl.concat([groups, members], how="diagonal")
        rows = rows.join(order, on="group", maintain_order="left")
        return rows.sort("order", maintain_order=True).drop("order")
