"""Instructions summed by origin, function and line. Every sample is in exactly one row of each."""

from collections.abc import Callable

import polars as pl

from ncutui.analysis.aggregation import (
    Row,
    of_hottest,
    ranked,
    sum_or_blank,
    sums,
    with_ratios,
    with_zero_samples,
)
from ncutui.model.origins import LIBRARY, USER
from ncutui.model.source import SourceText
from ncutui.model.view_options import ViewOptions

# Samples that have no line get a row per function.
LINE_KEY = ("file", "line", "lineless_function")
LINELESS_FUNCTION = pl.when(pl.col("line").is_null()).then("function").alias("lineless_function")


def by_origin(frame: pl.DataFrame, options: ViewOptions, whole: Row) -> pl.DataFrame:
    view = frame.group_by("origin").agg(sums(frame.columns))
    return ranked(with_ratios(view, whole), options, ["origin"])


def by_function(frame: pl.DataFrame, options: ViewOptions, whole: Row) -> pl.DataFrame:
    inlined = (pl.col("origin") == LIBRARY) & (pl.col("function_origin") == USER)
    view = frame.group_by("function").agg(
        *sums(frame.columns),
        origin=pl.col("function_origin").first(),
        inlined_library=sum_or_blank(pl.col(options.weight) * inlined),
    )
    return ranked(with_ratios(view, whole), options, ["function"])


def by_line(frame: pl.DataFrame, options: ViewOptions, whole: Row) -> pl.DataFrame:
    own = frame.group_by("file", "line", LINELESS_FUNCTION).agg(
        *sums(frame.columns),
        of_hottest("function", options),
        of_hottest("origin", options),
        of_hottest("sass", options).alias("hottest_sass"),
    )
    view = own.join(_inlined_into(frame, options), on=["file", "line"], how="full", coalesce=True)
    view = with_zero_samples(view, whole).with_columns(
        inclusive=pl.col(options.weight) + pl.col("inlined").fill_null(0),
        function=pl.coalesce("function", "caller"),
        origin=pl.coalesce("origin", "caller_origin"),
    )
    view = view.drop("inlined", "caller", "caller_origin")
    return ranked(with_ratios(view, whole), options, LINE_KEY)


def _inlined_into(frame: pl.DataFrame, options: ViewOptions) -> pl.DataFrame:
    """For each call site, the samples of other lines that were inlined there."""
    call = pl.col("calls").struct
    return (
        frame.lazy()
        .select("calls", "function", "function_origin", "file", "line", options.weight)
        .filter(pl.col("calls").list.len() > 0)
        .with_row_index()
        .explode("calls")
        .filter(
            call["line"].is_not_null() & call["file"].is_not_null(),
            call["line"].ne_missing(pl.col("line")) | call["file"].ne_missing(pl.col("file")),
        )
        .with_columns(call["file"], call["line"], call["library_file"])
        # A line that recurs in one chain counts once.
        .unique(["index", "file", "line"])
        .group_by("file", "line")
        .agg(
            inlined=pl.col(options.weight).sum(),
            caller=pl.col("function").min(),
            caller_origin=pl.when("library_file")
            .then(pl.lit(LIBRARY))
            .otherwise("function_origin")
            .max(),
        )
        .collect()
    )


def with_source(view: pl.DataFrame, source: Callable[[str], SourceText]) -> pl.DataFrame:
    texts = {file: source(file) for file in view["file"].drop_nulls().unique()}
    lines = [
        texts[file].line(line) if file and line else None
        for file, line in zip(view["file"], view["line"], strict=True)
    ]
    return view.with_columns(pl.Series("source", lines, pl.String))


def listing(lines: pl.DataFrame, file: str, text: SourceText, whole: Row) -> pl.DataFrame:
    """One file from top to bottom: all of its lines, or without its text those that have code."""
    own = lines.filter(pl.col("file") == file, pl.col("line").is_not_null())
    if text.lines:
        every = pl.DataFrame({"text": text.lines}, {"text": pl.String}).select(
            "text", line=pl.int_range(1, pl.len() + 1)
        )
        own = every.join(own, on="line", how="full", coalesce=True)
        own = own.with_columns(file=pl.lit(file), source="text").drop("text")
        own = with_ratios(with_zero_samples(own, whole), whole)
    return own.sort("line")
