from collections import Counter
from pathlib import Path

import pytest

from tests.support.explorer import explore
from tests.support.pprof import read_pprof
from tests.support.reports import sample

KERNEL = "shading::call_tree<float, 4>"


def test_folded_stacks_add_up(ncutui):
    code, out, _ = ncutui("export", sample("stalls"), "-k", 5, "--format", "folded")
    stacks = Counter()
    for text in out.splitlines():
        stack, _, count = text.rpartition(" ")
        stacks[stack] += int(count)
    assert (code, stacks.total()) == (0, 59_579)
    assert stacks[f"{KERNEL};polish"] == 1_578


def exported(ncutui, *arguments):
    assert ncutui("export", *arguments, "-o", "x.pprof").code == 0
    default_type, samples = read_pprof(Path("x.pprof"))
    assert default_type == "samples"
    return samples


def test_pprof_has_the_stacks_and_a_sample_type_for_each_reason(ncutui):
    totals, stacks = Counter(), Counter()
    for frames, counts, labels in exported(ncutui, sample("stalls"), "-k", 5):
        totals.update(counts)
        callers = ((function, line) for function, _, line in frames[1:])
        stacks[frames[0][0], *callers] += counts["samples"]
        assert labels == {"id": "5", "kernel": KERNEL}
    assert totals.pop("samples") == 59_579
    assert 0 < totals.pop("not_issued") < totals.total() == 59_579
    assert "long_scoreboard" in totals
    assert stacks["polish", (KERNEL, 69)] == 1_578


@pytest.mark.parametrize(
    "arguments",
    [
        ("stalls", "-k", 5),
        ("stalls", "-k", 5, "--fold-library"),
        ("lookup_debug",),
        ("optix_marble_before", "-k", "Launch"),
        ("stalls_no_lineinfo", "--merge"),
    ],
    ids=str,
)
def test_the_leaves_of_pprof_add_up_to_the_lines(arguments, ncutui):
    arguments = (sample(arguments[0]), *arguments[1:])
    leaves, lines = Counter(), Counter()
    for (leaf, *_), counts, _ in exported(ncutui, *arguments):
        leaves[leaf[1:]] += counts["samples"]
    for row in ncutui("export", *arguments).rows:
        lines[row["file"], int(row["line"] or 0)] += int(row["samples"])
    assert leaves == lines


@pytest.mark.parametrize("top", [0, 3, 10**30])
def test_top_keeps_the_hottest_calls_and_the_total(top, ncutui):
    arguments = (sample("stalls"), "-k", 5, "--top", top)
    assert sum(counts["samples"] for _, counts, _ in exported(ncutui, *arguments)) == 59_579
    lines = ncutui("export", *arguments, "--format", "folded").out.splitlines()
    assert sum(int(line.rpartition(" ")[2]) for line in lines) == 59_579
    assert (f"{KERNEL};blend<4> 23244" in lines) == (top > 0)
    assert (len(lines) == top + 1) == lines[-1].startswith("(other calls)") == (top < 9)


def test_a_result_without_samples_has_no_stacks(ncutui):
    assert exported(ncutui, sample("stalls_basic_set"), "--top", 1) == []


async def test_an_export_that_cannot_be_made_leaves_the_explorer_open():
    async with explore("stalls", selector="gather") as ui:
        await ui.press("e", *"x.pprof", "enter")
        await ui.until("Not exported: pprof and folded hold stacks")
    assert not Path("x.pprof").exists()


def test_stacks_need_the_call_view(ncutui):
    code, _, error = ncutui("export", sample("stalls"), "--by", "function", "--format", "folded")
    assert code == 2
    assert "--by call" in error
