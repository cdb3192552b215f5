"""Views of inlined calls."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import polars as pl

from ncutui.analysis.aggregation import Row, of_hottest, sums, with_ratios, with_zero_samples
from ncutui.analysis.source_functions import enclosing_functions
from ncutui.model.names import bare
from ncutui.model.source import SourceText
from ncutui.model.text import file_name
from ncutui.model.view_options import ViewOptions

# A node of the tree: the device function, then each call as (callee, file, line).
_Step = tuple[str, str | None, int | None]
_Path = tuple[_Step, ...]


def has_chains(frame: pl.DataFrame) -> bool:
    return bool((frame["calls"].list.len() > 0).any())


def fold_library(frame: pl.DataFrame) -> pl.DataFrame:
    """Move instructions in library files to the innermost line of a user file that called them.

    Adds `folded`. Origins stay as they are: the code is still the library's.
    """
    calls = pl.col("calls")
    call = pl.element().struct
    in_user_file = ~call["library_file"] & call["line"].is_not_null()
    frame = frame.with_columns(depth=calls.list.eval(in_user_file.arg_true()).list.last())
    folded = pl.col("library_file") & pl.col("depth").is_not_null()
    site = calls.list.get("depth", null_on_oob=True).struct
    return frame.with_columns(
        file=pl.when(folded).then(site["file"]).otherwise("file"),
        line=pl.when(folded).then(site["line"]).otherwise("line"),
        calls=pl.when(folded).then(calls.list.head(pl.col("depth").fill_null(0))).otherwise(calls),
        folded=folded,
    ).drop("depth")


def _with_enclosing_as_calls(
    frame: pl.DataFrame, source: Callable[[str], SourceText]
) -> pl.DataFrame:
    """Without chains: a line counts as a call of the source function that it stands in."""
    places = frame.select("function", "file", "line").drop_nulls().unique()
    owners = {
        file: enclosing_functions(file, source(file).lines or ())
        for file in places["file"].unique()
    }
    callees: list[str | None] = []
    for function, file, line in places.iter_rows():
        callee = owners[file].get(line) or f"(in {file_name(file)})"
        # Compilers of directive languages name a kernel after the routine that it is cut from.
        own = bare(function).casefold().startswith(f"{callee}_".casefold())
        callees.append(None if own or bare(callee) == bare(function) else callee)
    places = places.with_columns(pl.Series("callee", callees, pl.String))
    call = pl.struct(file=pl.lit(None, pl.String), line=pl.lit(None, pl.Int64), function="callee")
    return frame.join(places, on=["function", "file", "line"], how="left").with_columns(
        calls=pl.concat_list(call).list.head(pl.col("callee").is_not_null().cast(pl.Int64))
    )


def inline_tree(
    frame: pl.DataFrame,
    options: ViewOptions,
    whole: Row,
    source: Callable[[str], SourceText],
    chains: bool,
) -> pl.DataFrame:
    """Rows in depth-first order, the hottest sibling first. `samples` are a row's own."""
    if not chains:
        frame = _with_enclosing_as_calls(frame, source)
    own = frame.group_by("function", "calls").agg(
        *sums(frame.columns), *(of_hottest(name, options) for name in ("origin", "file", "line"))
    )
    own_rows: dict[_Path, int] = {}
    inclusive: dict[_Path, int] = defaultdict(int)
    children: dict[_Path, set[_Path]] = defaultdict(set)
    for row, (function, calls, weight) in enumerate(
        own.select("function", "calls", options.weight).iter_rows()
    ):
        path: _Path = (
            (function, None, None),
            *((call["function"], call["file"], call["line"]) for call in calls),
        )
        own_rows[path] = row
        for depth in range(len(path)):
            inclusive[path[: depth + 1]] += weight or 0
            children[path[:depth]].add(path[: depth + 1])

    def below(parent: _Path) -> Iterator[_Path]:
        for path in sorted(children[parent], key=lambda path: (-inclusive[path], str(path[-1]))):
            yield path
            yield from below(path)

    sampled = whole[options.weight] is not None
    nodes = pl.DataFrame(
        [
            (*path[-1], len(path) - 1, inclusive[path] if sampled else None, path[0][0], row)
            for path in below(())
            for row in [own_rows.get(path)]
        ],
        schema={
            "function": pl.String,
            "call_file": pl.String,
            "call_line": pl.Int64,
            "depth": pl.Int64,
            "inclusive": pl.Int64,
            "device_function": pl.String,
            "index": pl.UInt32,
        },
        orient="row",
    )
    own = own.drop("function", "calls").with_row_index()
    tree = nodes.join(own, on="index", how="left", maintain_order="left").drop("index")
    return with_ratios(with_zero_samples(tree, whole), whole)
