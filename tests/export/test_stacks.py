import gzip
from collections import Counter
from pathlib import Path

from ncutui.export.stacks import _profile_class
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


def test_pprof_has_the_stacks_and_a_sample_type_for_each_reason(ncutui):
    assert ncutui("export", sample("stalls"), "-k", 5, "--format", "pprof", "-o", "p").code == 0
    profile = _profile_class().FromString(gzip.decompress(Path("p").read_bytes()))
    types = [profile.strings[each.type] for each in profile.sample_types]
    totals = [sum(values) for values in zip(*(s.values for s in profile.samples), strict=True)]
    assert (types[:2], "long_scoreboard" in types) == (["samples", "not_issued"], True)
    assert totals[0] == sum(totals[2:]) == 59_579

    def frame(location):
        (line,) = profile.locations[location - 1].lines
        return profile.strings[profile.functions[line.function - 1].name], line.line

    stacks = {tuple(map(frame, each.locations)): each.values[0] for each in profile.samples}
    assert stacks[("polish", 0), (KERNEL, 69)] == 1_578


def test_stacks_need_the_call_view(ncutui):
    code, _, error = ncutui("export", sample("stalls"), "--by", "function", "--format", "folded")
    assert code == 2
    assert "--by call" in error
