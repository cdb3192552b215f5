import json
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

from ncutui.reader.nvidia.worker import Worker
from tests.support.builder import Builder
from tests.support.commands import INSTALLED, csv_rows
from tests.support.reports import sample

COUNTS = "samples samples_pct not_issued stall_long_scoreboard stall_long_scoreboard_not_issued"
CONTRACT = {
    "kernel": "duration_ns samples",
    "origin": f"origin {COUNTS}",
    "function": f"function origin inlined_library {COUNTS}",
    "line": f"file line source {COUNTS} inclusive blamed avg_threads shared_conflict_ways",
    "instruction": f"address function file line sass {COUNTS} blamed",
    "inline": f"function depth call_file call_line inclusive {COUNTS}",
    "metric": "metric value unit",
    "rule": "rule speedup_pct message",
}
STALLS = sample("stalls")


@pytest.mark.parametrize("view", CONTRACT)
def test_the_contracts_columns(view, ncutui):
    rows = ncutui("export", STALLS, "--by", view, "-k", "gather").rows
    wanted = ["id", "kernel", *CONTRACT[view].split()]
    assert list(rows[0])[:3] == wanted[:3]
    assert [name for name in rows[0] if name in wanted] == wanted
    if "samples" in wanted:
        assert sum(int(row["samples"]) for row in rows) == 30_847


def test_every_result_hottest_first(ncutui):
    rows = ncutui("export", STALLS, "--top", "3").rows
    order = [(int(row["id"]), -int(row["samples"])) for row in rows]
    assert order == sorted(order)
    assert len(rows) == 18


def test_kernels_in_id_order_with_exact_integers(ncutui):
    rows = ncutui("export", STALLS, "--by", "kernel").rows
    assert [row["id"] for row in rows] == list("012345")
    assert (rows[0]["duration_ns"], rows[0]["nvtx"], rows[1]["grid"]) == (
        "246048",
        "memory",
        "128x128",
    )
    assert [row["id"] for row in ncutui("export", STALLS, "--by", "kernel", "--top", "2").rows] == [
        "4",
        "5",
    ]


@pytest.mark.own_workers
def test_the_default_export_starts_no_child(ncutui, monkeypatch):
    monkeypatch.delattr(Worker, "__init__")
    assert {row["blamed"] for row in ncutui("export", STALLS).rows} == {""}


def test_blame_on_request(ncutui):
    rows = ncutui("export", STALLS, "-k", "0", "--blame").rows
    assert max(rows, key=lambda row: int(row["blamed"]))["line"] == "11"


def test_instructions_include_internal_addresses(ncutui):
    rows = ncutui("export", sample("optix_pathtracer"), "--by", "instruction", "-k", "Launch").rows
    assert sum(int(row["samples"]) for row in rows if row["origin"] == "internal") == 975_933
    assert all(row["address"].startswith("0x") for row in rows)
    assert not any(row["sass"] for row in rows if row["origin"] == "internal")


def test_without_code_blame_is_blank_and_the_reason_is_given(ncutui):
    outcome = ncutui("export", sample("no_sass"), "--by", "instruction", "--blame")
    assert {(row["sass"], row["blamed"]) for row in outcome.rows} == {("", "")}
    assert "--import-sass on" in outcome.err


def test_not_issued_changes_the_order_but_not_the_columns(ncutui):
    rows = ncutui("export", sample("optix_pathtracer"), "-k", "3", "--not-issued").rows
    counts = [int(row["not_issued"]) for row in rows]
    assert counts == sorted(counts, reverse=True)
    assert sum(int(row["samples"]) for row in rows) == 1_218_007


def test_odd_text(ncutui):
    lines = {row["line"]: row["source"] for row in ncutui("export", sample("odd_text")).rows}
    assert lines["10"] == "'=x * 2.0f + a[i]"
    assert lines["8"].endswith('// "quoted", comma')
    assert "\x1b" not in ncutui("export", sample("odd_text"), "--format", "table").out


def test_results_with_different_reasons_make_one_rectangle(tmp_path, ncutui):
    builder = Builder().kernel("a", stalls={"wait": {16: 1}}).kernel("b", stalls={"misc": {16: 2}})
    rows = ncutui("export", builder.kernel("none").save(tmp_path / "r")).rows
    assert [(row["stall_wait"], row["stall_misc"]) for row in rows] == [("1", ""), ("", "2")]


def test_rules_are_ranked_and_have_no_raw_links(ncutui):
    outcome = ncutui("export", STALLS, "--by", "rule", "-k", "transpose")
    scopes = [row["speedup_scope"] for row in outcome.rows]
    assert scopes == sorted(scopes, key=["kernel-wide", "local", ""].index)
    assert outcome.rows[0]["rule"] == "UncoalescedSharedAccess"
    assert "@section" not in outcome.out
    assert "@url" not in outcome.out


def test_the_format_follows_the_extension(ncutui):
    for name in ("o.csv", "o.json", "o.md", "o.parquet"):
        assert ncutui("export", STALLS, "--by", "kernel", "-o", name)[:2] == (0, "")
    assert len(csv_rows(Path("o.csv").read_text())) == 6
    assert json.loads(Path("o.json").read_text()) == pl.read_parquet("o.parquet").to_dicts()
    assert Path("o.md").read_text().startswith("| id | kernel |")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["-k", "nothing"], 2, "no result matches"),
        (["-k", "99"], 2, "IDs are 0 to 5"),
        (["-k", "("], 2, "not a regular expression"),
        (["--by", "colour"], 2, "--by"),
        (["--source-map", "old"], 2, "OLD=NEW"),
        (["-o", "missing/out.csv"], 1, "cannot write"),
    ],
)
def test_exit_codes(arguments, code, words, ncutui):
    outcome = ncutui("export", STALLS, *arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (code, "", 1)
    assert words in outcome.err


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([INSTALLED, "export", STALLS], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not shutil.which("ncu"), reason="ncu is not installed")
def test_metrics_equal_ncus_raw_page(ncutui):
    report = sample("optix_pathtracer")
    command = ["ncu", "--import", report, "--page", "raw", "--csv", "--print-units", "base"]
    units, *results = csv_rows(subprocess.run(command, capture_output=True, text=True).stdout)
    compared = 0
    for row in ncutui("export", report, "--by", "metric").rows:
        theirs = results[int(row["id"])].get(row["metric"], "").replace(",", "")
        if row["number"] and theirs.replace(".", "").isdigit():
            assert float(row["value"]) == pytest.approx(float(theirs), abs=0.0051), row["metric"]
            assert row["unit"] == units[row["metric"]]
            compared += 1
    assert compared > 2000
