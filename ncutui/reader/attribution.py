"""Naming the function and the origin of every instruction."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from ncutui.model.names import INTERNAL_NAME, UNATTRIBUTED_NAME
from ncutui.model.origins import (
    INTERNAL,
    LIBRARY,
    UNATTRIBUTED,
    USER,
    OriginRules,
    is_library_function,
)
from ncutui.reader.binary.function_ranges import FunctionRange
from ncutui.reader.binary.symbols import readable, signature


def function_names(extents: Sequence[FunctionRange], optix: bool) -> list[str]:
    """Readable names. Overloads keep their parameters, so that they stay apart."""
    overloads = defaultdict(set)
    for extent in extents:
        overloads[readable(extent.symbol, optix)].add(signature(extent.symbol, optix))
    return [
        (signature if len(overloads[readable(extent.symbol, optix)]) > 1 else readable)(
            extent.symbol, optix
        )
        for extent in extents
    ]


def with_functions(
    counters: pl.DataFrame, extents: Sequence[FunctionRange], names: Sequence[str]
) -> pl.DataFrame:
    """Add `function`, and a row for each instruction that no counter mentions."""
    spans = pl.DataFrame(
        [(e.start, e.end, e.step, name) for e, name in zip(extents, names, strict=True)],
        schema={"start": pl.UInt64, "end": pl.UInt64, "step": pl.Int64, "function": pl.String},
        orient="row",
    )
    slots = spans.select(address=pl.int_ranges("start", "end", "step", dtype=pl.UInt64))
    return (
        counters.join(slots.explode("address").drop_nulls(), "address", "full", coalesce=True)
        .sort("address")
        .join_asof(spans, left_on="address", right_on="start")
        .with_columns(function=pl.when(pl.col("address") < pl.col("end")).then("function"))
        .drop("start", "end", "step")
    )


def with_origins(frame: pl.DataFrame, rules: OriginRules, optix: bool) -> pl.DataFrame:
    """Add `function_origin` and `origin`, and a name for the rows that have no function."""
    function, file = pl.col("function"), pl.col("file")
    # A function that lies wholly in library files is a library function, whatever its name.
    outermost = pl.col("calls").list.first().struct.field("library_file")
    in_library = pl.coalesce(outermost, pl.col("library_file")).filter(file.is_not_null())
    homes = (
        frame.drop_nulls("function")
        .group_by("function")
        .agg(in_library.all() & (in_library.len() > 0))
    )
    chosen = {name: rules.for_function(name) for name in homes["function"]}
    origins = {
        name: chosen[name] or (LIBRARY if at_home or is_library_function(name) else USER)
        for name, at_home in homes.iter_rows()
    }
    chosen_files = {path: rules.for_file(path) for path in frame["file"].drop_nulls().unique()}

    def look_up(column: pl.Expr, table: dict[str, str | None]) -> pl.Expr:
        found = {key: value for key, value in table.items() if value}
        if not found:
            return pl.lit(None, pl.String)
        return column.replace_strict(found, default=None, return_dtype=pl.String)

    hidden_name, hidden = (INTERNAL_NAME, INTERNAL) if optix else (UNATTRIBUTED_NAME, UNATTRIBUTED)
    function_origin = look_up(function, dict(origins)).fill_null(hidden)
    return frame.with_columns(
        function=function.fill_null(hidden_name),
        function_origin=function_origin,
        origin=pl.coalesce(
            look_up(file, chosen_files),
            look_up(function, chosen),
            pl.when("library_file").then(pl.lit(LIBRARY)),
            function_origin,
        ),
    )
