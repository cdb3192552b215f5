"""Naming the function and the origin of every instruction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import polars as pl

from ncutui.model.names import INTERNAL_NAME, UNATTRIBUTED_NAME, is_optix_program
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


def function_names(functions: Sequence[FunctionRange], optix: bool) -> list[str]:
    """The functions' names as shown. Overloads keep their parameters, to tell them apart."""
    overloads = defaultdict(set)
    for function in functions:
        overloads[readable(function.symbol, optix)].add(signature(function.symbol, optix))
    return [
        (signature if len(overloads[readable(function.symbol, optix)]) > 1 else readable)(
            function.symbol, optix
        )
        for function in functions
    ]


def all_addresses(counted: pl.Series, functions: Sequence[FunctionRange]) -> pl.Series:
    """The sorted addresses that have a counter or hold an instruction of these functions."""
    slots = chain.from_iterable(range(each.start, each.end, each.step) for each in functions)
    return pl.concat([counted, pl.Series("address", list(slots), pl.UInt64)]).unique().sort()


def with_functions(
    addresses: pl.Series, functions: Sequence[FunctionRange], names: Sequence[str]
) -> pl.DataFrame:
    """A frame of `address` and `function`, which is null outside all functions."""
    spans = pl.DataFrame(
        [(each.start, each.end, name) for each, name in zip(functions, names, strict=True)],
        schema={"start": pl.UInt64, "end": pl.UInt64, "function": pl.String},
        orient="row",
    )
    return (
        addresses.to_frame()
        .join_asof(spans, left_on="address", right_on="start")
        .select("address", function=pl.when(pl.col("address") < pl.col("end")).then("function"))
    )


def _function_origins(frame: pl.DataFrame, rules: OriginRules) -> dict[str, str | None]:
    """The origin of each function. Its outermost lines show in which file it is defined."""
    outermost = pl.col("calls").list.first().struct.field("library_file")
    in_library = pl.coalesce(outermost, pl.col("library_file")).filter(pl.col("file").is_not_null())
    homes = (
        frame.drop_nulls("function")
        .group_by("function")
        .agg(lines=in_library.len(), library_lines=in_library.sum())
    )
    origins: dict[str, str | None] = {}
    for name, lines, library_lines in homes.iter_rows():
        # Without chains, inlined lines pass for outermost. With both kinds, the name decides.
        unclear = not lines or 0 < library_lines < lines
        by_name = is_library_function(name) or rules.is_generated(name)
        library = by_name if unclear else library_lines > 0
        default = LIBRARY if library and not is_optix_program(name) else USER
        origins[name] = rules.for_function(name) or default
    return origins


def _looked_up(column: str, table: Mapping[str, str | None]) -> pl.Expr:
    found = {key: value for key, value in table.items() if value}
    if not found:
        return pl.lit(None, pl.String)
    return pl.col(column).replace_strict(found, default=None, return_dtype=pl.String)


def with_origins(frame: pl.DataFrame, rules: OriginRules, optix: bool) -> pl.DataFrame:
    """Add `function_origin` and `origin`, and a name for the rows that have no function.

    The user's pattern for the file comes first, then theirs for the function, then the file's
    default, and only without a file the function's. `OriginRules.why` explains the same order.
    """
    origins = _function_origins(frame, rules)
    paths = frame["file"].drop_nulls().unique() if rules.patterns else ()
    hidden_name, hidden = (INTERNAL_NAME, INTERNAL) if optix else (UNATTRIBUTED_NAME, UNATTRIBUTED)
    function_origin = _looked_up("function", origins).fill_null(hidden)
    by_file = pl.when("library_file").then(pl.lit(LIBRARY)).otherwise(pl.lit(USER))
    return frame.with_columns(
        function=pl.col("function").fill_null(hidden_name),
        function_origin=function_origin,
        origin=pl.coalesce(
            _looked_up("file", {path: rules.for_file(path) for path in paths}),
            _looked_up("function", {name: rules.for_function(name) for name in origins}),
            pl.when(pl.col("file").is_not_null()).then(by_file),
            function_origin,
        ),
    )
