"""Everything that a report says about one result, as one long table with headings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from ncutui.analysis.launches import dimensions, nvtx_path
from ncutui.analysis.views import metric as details
from ncutui.model import metrics
from ncutui.model.errors import ReportError
from ncutui.model.report import MetricInfo, Result, Rule, Section, Value
from ncutui.model.text import place

_FINDINGS = {
    details.KERNEL_WIDE: "Findings: estimated speedup of the whole kernel",
    details.LOCAL: "Findings: estimated local speedup, of one unit only",
    None: "Findings without an estimate",
}
_SAMPLING = {
    metrics.INTERVAL: "Sampling interval",
    metrics.DROPPED_BYTES: "Dropped samples",
}
_ROW = {
    "heading": pl.Boolean(),
    **dict.fromkeys(("section", "anchor", "label", "metric", "text"), pl.String()),
}

Facts = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Details:
    values: Mapping[str, Value]
    info: Mapping[str, MetricInfo]
    sections: Sequence[Section]
    rules: Sequence[Rule]
    launch: Facts
    session: Facts
    problem: str = ""


def launch_facts(result: Result) -> list[tuple[str, str]]:
    facts = {
        "Name": result.full_name,
        "Kind": result.kind.value,
        "Grid": dimensions(result.grid),
        "Block": dimensions(result.block),
        "Sub-launches": "" if result.sub_launches is None else str(result.sub_launches),
        "Process": result.process,
        "Stream": result.stream,
        "NVTX ranges": nvtx_path(result),
    }
    return [(label, value) for label, value in facts.items() if value]


def stack_facts(result: Result) -> list[tuple[str, str]]:
    """Blocks."""
    return [
        (f"{frame.language} stack", f"{frame.function}  {where}".strip())
        for frame in result.report.stack(result)
        for where in [place(frame.file, frame.line) if frame.line else frame.file]
    ]


def read_details(result: Result) -> Details:
    """Blocks. If ncu_report fails, the values remain, without labels and units."""
    report = result.report
    info: Mapping[str, MetricInfo] = {}
    sections: Sequence[Section] = ()
    problem = ""
    try:
        info, sections = report.describe(result), report.sections(result)
    except ReportError as error:
        problem = f"No sections, units or descriptions: {error}."
    return Details(
        report.values(result),
        info,
        sections,
        report.rules(result),
        launch_facts(result) + stack_facts(result),
        [("GPU", result.device), *report.session(result)],
        problem,
    )


def _part(title: str, rows: pl.DataFrame, anchor: str | None = None) -> Iterator[pl.DataFrame]:
    if not rows.is_empty():
        yield pl.DataFrame([(True, title, anchor, title, None, None)], _ROW, orient="row")
        yield rows.with_columns(heading=False, section=pl.lit(title))


def _facts(facts: Facts) -> pl.DataFrame:
    return pl.DataFrame(list(facts), {"label": pl.String, "text": pl.String}, orient="row")


def _labelled(labels: Mapping[str, str]) -> pl.DataFrame:
    rows = list(labels.items())
    return pl.DataFrame(rows, {"metric": pl.String, "label": pl.String}, orient="row")


def outline(found: Details, notes: Facts, before: Mapping[str, Value] | None) -> pl.DataFrame:
    """`anchor` is what the `links` of a finding point to."""
    raw = details.metric_view(found.values, found.info)
    if before is not None:
        raw = details.compare_metrics(details.metric_view(before, found.info), raw)
    rules = details.rule_view(found.rules).with_columns(label="title")
    sampling = {name: label for name, label in _SAMPLING.items() if name in found.values}

    parts = [pl.DataFrame(schema=_ROW), rules.clear(), *_part("Notes", _facts(notes))]
    for scope, title in _FINDINGS.items():
        parts += _part(title, rules.filter(pl.col("speedup_scope").eq_missing(scope)))
    for section in found.sections:
        labels = details.section_metrics(section, found.values)
        parts += _part(section.name, _labelled(labels), section.identifier)
    parts += _part("Launch", _facts(found.launch))
    parts += _part(
        "Session", pl.concat([_facts(found.session), _labelled(sampling)], how="diagonal")
    )
    parts += _part("All metrics", raw.select("metric", label="metric"))
    table = pl.concat(parts, how="diagonal").join(raw, "metric", "left", maintain_order="left")
    return table.with_columns(value=pl.coalesce("value", "text")).drop("text", "title")
