"""`--columns` keeps the named columns, in their order, in every format that has columns."""

import io
import json
from pathlib import Path

import polars as pl
import pytest

from ncutui.export.formats import stream
from tests.support.reports import sample

STALLS, TUNED = sample("stalls"), sample("stalls_tuned")
# One is for programs only, one is blank in this report, and they are not in the table's order.
NAMES = ["source", "stall_wait", "line", "shared_conflict_ways"]


def header(format_name, data):
    match format_name:
        case "parquet":
            return pl.read_parquet(io.BytesIO(data)).columns
        case "json":
            return list(json.loads(data)[0])
    return data.decode().splitlines()[0].replace("|", " ").replace(",", " ").split()


@pytest.mark.parametrize("format_name", ["csv", "json", "parquet", "markdown", "table"])
def test_every_format_has_exactly_the_named_columns(format_name, ncutui):
    flags = ("--columns", ",".join(NAMES), "--format", format_name, "-o", "out")
    assert ncutui("export", STALLS, "-k", "gather", *flags).code == 0
    assert header(format_name, Path("out").read_bytes()) == NAMES


def test_the_values_are_those_of_the_whole_table(ncutui):
    export = ("export", STALLS, "--by", "function")
    whole = ncutui(*export).rows
    chosen = ncutui(*export, "--columns", "samples, id", "--columns", "stall_*barrier,id").rows
    assert list(chosen[0]) == ["samples", "id", "stall_barrier"]
    assert chosen == [{name: row[name] for name in chosen[0]} for row in whole]


def test_a_column_that_needs_sass_is_filled_when_it_is_named(ncutui):
    rows = ncutui("export", STALLS, "-k", "gather", "--columns", "line,caused").rows
    assert max(rows, key=lambda row: int(row["caused"] or 0))["line"] == "11"


@pytest.mark.parametrize("reports", [(STALLS, TUNED), (STALLS, TUNED, STALLS)])
def test_diff_takes_them_too(reports, ncutui):
    flags = ("--by", "kernel", "--columns", "change_pct,kernel", "--format", "markdown")
    assert header("markdown", ncutui("diff", *reports, *flags).out.encode()) == [
        "change_pct",
        "kernel",
    ]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--columns line,Sample", "no column 'Sample'; did you mean 'samples'"),
        ("--columns zzz", "no column 'zzz'. Its columns are id, kernel, file, line,"),
        ("--columns line,,file", "no empty name"),
        ("--columns function --format folded", "has no columns to choose"),
    ],
)
def test_a_mistake_touches_no_file(flags, words, ncutui):
    Path("out").write_text("kept")
    before = Path().stat().st_mtime_ns
    outcome = ncutui("export", STALLS, "-k", "gather", "-o", "out", *flags.split())
    assert (outcome.code, outcome.out) == (2, "") and words in outcome.err
    assert (Path("out").read_text(), Path().stat().st_mtime_ns) == ("kept", before)


def test_a_narrow_terminal_drops_no_named_column():
    rows = pl.DataFrame({"origin": ["user"], "not_issued": [1], "avg_threads": [32.0]})
    text = b"".join(stream([rows], "table", width=12, only=rows.columns[::-1]))
    assert header("table", text) == rows.columns[::-1]
