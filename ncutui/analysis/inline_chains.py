"""The chain of inlined calls that leads to each instruction."""

import polars as pl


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
