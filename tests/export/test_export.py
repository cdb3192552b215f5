import io
import json
import os
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ncutui.export import files
from ncutui.export.formats import render
from ncutui.model.errors import WriteError
from tests.support.commands import csv_rows

_TEXT = st.text(list(" =+-@\"',|*_`[]()<>!&#~$\\a1:"), min_size=1).filter(str.strip)


@given(_TEXT)
def test_csv_text_comes_back_and_is_never_a_formula(text):
    (row,) = csv_rows(render(pl.DataFrame({"source": [text], "n": [-1]}), "csv").decode())
    assert row["source"] in (text, f"'{text}")
    assert row["source"].lstrip()[0] not in "=+-@" or row["source"][1:].isdigit()
    assert row["n"] == "-1"


@given(_TEXT)
def test_markdown_renders_as_the_plain_text(text):
    document = render(pl.DataFrame({"source": [text]}), "markdown").decode()
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(document)
    _, cell = [token for token in tokens if token.type == "inline"]
    assert [(child.type, child.content) for child in cell.children] == [("text", text.strip())]


def test_json_and_parquet_keep_values_and_types():
    table = pl.DataFrame(
        {"address": [255], "source": ["=x"], "samples": [2**53 + 1], "line": [None]}
    )
    expected = [{"address": "0xff", "source": "=x", "samples": 2**53 + 1, "line": None}]
    assert json.loads(render(table, "json")) == expected
    assert pl.read_parquet(io.BytesIO(render(table, "parquet"))).to_dicts() == expected


def test_an_aligned_table_fits_the_terminal():
    table = pl.DataFrame(
        {"source": ["x" * 200, "漢字"], "samples": [12_345, 6], "stall_wait": [1, 2]}
    )
    assert render(table, "table", 20).decode().splitlines() == [
        "source       samples",
        "xxxxxxxx...   12,345",
        "漢字               6",
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WriteError, match="No space left"):
        files.write(Path("out.csv"), [b"new"], [])
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "old")]


def test_a_link_and_the_mode_survive():
    Path("real").touch(0o640)
    Path("link").symlink_to("real")
    files.write(Path("link"), [b"new"], [])
    assert Path("link").is_symlink()
    assert (Path("real").read_bytes(), Path("real").stat().st_mode & 0o777) == (b"new", 0o640)


@pytest.mark.parametrize("target", ["capture", "alias.csv", "other.ncu-rep"])
def test_a_report_is_never_overwritten(target):
    for name in ("capture", "other.ncu-rep"):
        Path(name).write_text("report")
    Path("alias.csv").symlink_to("capture")
    with pytest.raises(WriteError, match="never modifies a report"):
        files.write(Path(target), [b""], [Path("capture")])
    assert Path(target).read_text() == "report"
