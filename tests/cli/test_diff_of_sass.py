import pytest

from tests.support.reports import sample

STALLS, TUNED = sample("stalls"), sample("stalls_tuned")
COUNTS = ("samples", "inst_executed")


def total(rows, name):
    return sum(int(row[name] or 0) for row in rows)


@pytest.mark.parametrize("view", ["opcode", "instruction"])
@pytest.mark.parametrize(
    "names",
    [
        ("stalls", "stalls_tuned"),
        ("lookup_debug", "lookup_release"),
        ("optix_marble_before", "optix_marble_after"),
    ],
)
def test_each_side_keeps_its_sums(view, names, ncutui):
    rows = ncutui("diff", *map(sample, names), "--by", view).rows
    for side, name in zip(("before", "after"), names, strict=True):
        whole = ncutui("export", sample(name), "--by", "origin").rows
        assert [total(rows, f"{side}_{count}") for count in COUNTS] == [
            total(whole, count) for count in COUNTS
        ]


def test_a_build_aligns_wholly_with_itself_loaded_elsewhere(ncutui):
    both = STALLS, sample("stalls_no_lineinfo")
    outcome = ncutui("diff", *both, "--by", "instruction")
    assert {row["status"] for row in outcome.rows} == {""}
    assert len(outcome.rows) == len(ncutui("export", STALLS, "--by", "instruction").rows)
    assert "Cannot compare by line" not in outcome.err


def test_the_hash_is_removed_and_the_waiting_instruction_pairs(ncutui):
    rows = ncutui("diff", STALLS, TUNED, "--by", "instruction", "-k", "gather").rows
    names = ("sass", "status", "before_line", "after_line", "before_samples", "after_samples")
    assert [rows[0][name] for name in names] == [
        "FMUL R11, R4, R11",
        "",
        "13",
        "15",
        "21453",
        "4700",
    ]
    assert rows[0]["before_address"].startswith("0x")
    (hashing,) = (row for row in rows if "0x2c1b3c6d" in row["sass"])
    assert (hashing["status"], hashing["after_inst_executed"]) == ("removed", "")


def test_opcodes_of_doubles_are_removed(ncutui):
    both = sample("optix_marble_before"), sample("optix_marble_after")
    rows = ncutui("diff", *both, "--by", "opcode").rows
    assert {row["status"] for row in rows if row["category"] == "fp64"} == {"removed"}


@pytest.mark.parametrize("view", ["opcode", "instruction"])
def test_a_side_without_sass_makes_nothing_added_or_removed(view, ncutui):
    outcome = ncutui("diff", sample("no_sass"), STALLS, "--by", view, "--pair", "0=0", "-k", "0")
    assert {(row["status"], row["change_cycles"]) for row in outcome.rows} == {("", "")}
    assert "SASS" in outcome.err


@pytest.mark.parametrize(
    ("view", "kept"),
    [("instruction", {"sass", "status"}), ("opcode", {"opcode", "after_inst_executed"})],
)
def test_80_columns_hold_what_matters(view, kept, ncutui, monkeypatch):
    monkeypatch.setattr("ncutui.cli.console.terminal_width", lambda: 80)
    out = ncutui("diff", STALLS, TUNED, "--by", view, "-k", "0", "--format", "table").out
    assert kept <= set(out.partition("\n")[0].split())
    assert max(map(len, out.splitlines())) <= 80


def test_an_opcode_is_not_removed_because_only_the_later_report_counts_executions(ncutui):
    rows = ncutui("diff", sample("stalls_basic_set"), STALLS, "--by", "opcode", "-k", "0").rows
    assert "NOP" in {row["opcode"] for row in rows}
    assert {row["status"] for row in rows} == {""}
