"""What one captured launch of a library says, from the counters of real ones."""

import json
import lzma
from dataclasses import replace
from functools import cache

import pytest

from ncutui.analysis.findings.assessing import assess
from ncutui.analysis.findings.assessment import Outcome
from ncutui.analysis.hardware.readings import Readings
from ncutui.analysis.sass.blame import Disassembly
from ncutui.model import metrics
from ncutui.model.ncu_command import parse_command
from tests.accuracy.scoring import rows_of
from tests.support.evidence import made_up_result
from tests.support.reports import SAMPLES

TIMES = {row["call"]: row for row in rows_of(SAMPLES / "calls/kernels.tsv")}
MAJOR, MINOR = (f"device__attribute_compute_capability_{it}" for it in ("major", "minor"))


@cache
def captured():
    return json.loads(lzma.decompress((SAMPLES / "calls/counters.json.xz").read_bytes()))


def assessed(call, word="", has_user_code=False, **other):
    """Assesses the longest launch of a call, among those whose name has a word."""
    launches = (it for it in captured() if it["call"] == call and word in it["name"])
    launch = max(launches, key=lambda it: it["metrics"][metrics.DURATION])
    values = launch["metrics"] | other
    grid = tuple(values[f"launch__grid_dim_{axis}"] for axis in "xyz")
    result = replace(made_up_result(values, launch["name"], None, has_user_code), grid=grid)
    return assess(result, Readings(values), None, Disassembly(), parse_command(""))


def remedies(call, **options):
    return [each.remedy for each in assessed(call, **options).findings]


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        *((it, "pad_dimension") for it in ("odd_columns", "even_depth", "fourfold", "tf32_odd")),
        *((it, "allow_tf32") for it in ("fp32", "fp32_narrow")),
    ],
)
def test_a_slow_product_gets_its_one_edit_and_about_what_that_saved(call, remedy):
    (finding,) = assessed(call).findings
    saved_pct = 100 - 100 * int(TIMES[call]["after_ns"]) / int(TIMES[call]["before_ns"])
    assert (finding.remedy, finding.saving_pct) == (remedy, pytest.approx(saved_pct, abs=5))


def test_tf32_names_its_change_of_the_result():
    assert "results change" in assessed("fp32").findings[0].advice


@pytest.mark.parametrize("capability", [(7, 5), (8, 6)], ids=["no TF32", "no faster than FP32"])
def test_tf32_is_not_advised_where_it_gains_nothing(capability):
    assert "allow_tf32" not in remedies(
        "fp32", **dict(zip((MAJOR, MINOR), capability, strict=True))
    )


@pytest.mark.parametrize(
    ("call", "word", "roof"),
    [
        *((call, "", "arithmetic") for call in ("aligned", "tf32", "attention")),
        ("nchw", "fprop", "arithmetic"),
        *((call, "", "DRAM bandwidth") for call in ("add", "few_rows")),
    ],
)
def test_a_kernel_at_its_roof_is_said_to_be_so_in_one_line(call, word, roof):
    found = assessed(call, word)
    assert found.outcome is Outcome.NEAR_FLOOR
    assert found.note.startswith("At its roof") and roof in found.note and len(found.note) <= 76


@pytest.mark.parametrize("call", ["softmax", "layer_norm", "batch_norm"])
def test_a_kernel_far_from_its_roof_is_not(call):
    assert assessed(call).outcome is Outcome.UNEXPLAINED


def test_a_conversion_asks_for_channels_last():
    assert remedies("nchw", word="ToN") == ["channels_last"]


def test_only_a_copy_that_transposes_is_doubted_without_its_line():
    assert remedies("transposed")[0] == "avoid_copy"
    assert remedies("sliced") == remedies("bias") == ["compile"]


@pytest.mark.parametrize("call", ["fp32", "odd_columns", "transposed", "bias"])
def test_the_users_own_kernel_gets_no_advice_on_its_call(call):
    assert not {"allow_tf32", "pad_dimension", "avoid_copy", "compile"} & {
        *remedies(call, has_user_code=True)
    }
