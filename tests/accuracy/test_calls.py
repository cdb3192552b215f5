"""The remedies at the call, on traces of real programs whose edits were timed."""

import pytest

from tests.accuracy.calls import HELPS_PCT, SETS, TOLERANCE_POINTS, programs, workload_in

DEVELOPMENT, BLIND = SETS
AT_THE_CALL = (
    *("pad_dimension", "allow_tf32", "use_16_bits", "channels_last", "fused_attention"),
    *("avoid_copy", "batch_products", "compile"),
)


@pytest.fixture(scope="module")
def timed():
    return {each.name: each for folder in SETS for each in programs(folder)}


@pytest.mark.parametrize("folder", SETS, ids=lambda folder: folder.name)
def test_eight_of_ten_get_the_right_remedy_first_and_about_its_saving(folder):
    helped = [each for each in programs(folder) if each.best_pct >= HELPS_PCT]
    assert sum(each.is_right for each in helped) >= 0.8 * len(helped) > 0
    for part in ("step_pct", "kernels_pct"):
        errors = [error for it in helped if (error := it.error(it.first, part)) is not None]
        assert sum(error <= TOLERANCE_POINTS for error in errors) >= 0.8 * len(errors) > 0


@pytest.mark.parametrize("remedy", AT_THE_CALL)
def test_each_remedy_is_first_and_right_in_two_programs(remedy, timed):
    assert sum(each.first == remedy and each.is_right for each in timed.values()) >= 2


def test_tuned_programs_get_no_finding(timed):
    promises = [each.promised for name, each in timed.items() if name.startswith("tuned")]
    assert promises == [{}] * 6


def test_no_edit_that_is_named_slows_the_kernels_by_a_twentieth(timed):
    harmful = [
        (program.name, remedy)
        for program in timed.values()
        for remedy, saved in program.saved.items()
        if remedy in program.promised and (saved.kernels_pct or 0) < -5
    ]
    assert harmful == []


@pytest.mark.parametrize("name", ["group_norm", "instance_norm"])
def test_channels_last_is_not_advised_where_a_norm_would_undo_it(name, timed):
    assert timed[name].saved["channels_last"].step_pct < 0
    assert "channels_last" not in timed[name].promised


@pytest.mark.parametrize("name", ["recurrence", "deep_and_narrow", "lstm_fp32"])
def test_products_that_need_each_other_are_not_batched(name, timed):
    assert timed[name].promised and "batch_products" not in timed[name].promised


def test_a_copy_that_merges_dimensions_is_needed(timed):
    assert "avoid_copy" not in timed["needed_copies"].promised


def test_a_step_that_waits_for_the_host_is_promised_less_than_its_kernels(timed):
    for name in ("gpt2", "small_odd"):
        promised = timed[name].promised["pad_dimension"]
        assert promised.step_pct < HELPS_PCT < promised.kernels_pct
        assert timed[name].error("pad_dimension", "kernels_pct") < TOLERANCE_POINTS


def test_launches_that_wait_for_room_in_the_queue_are_not_the_hosts_work(timed):
    assert timed["mobilenet_training"].error("channels_last", "step_pct") < TOLERANCE_POINTS


def test_a_size_is_named_only_where_it_is_right():
    sizes = {
        "gpt2": "50,257", "gated_2730": "2,730", "small_odd": "1,001", "tabular_tf32": "1,501",
        "bert_training": "30,522", "classes_21843": "21,843", "width_1500": "1,500",
        "mixer_inference": "196", "bart_decoder": "50,265", "click_model": "3,357",
        "word_model": "33,278",
    }  # fmt: skip
    named = {
        trace.name.partition(".")[0]: found.finding.advice
        for trace in [*DEVELOPMENT.glob("*.xz"), *BLIND.glob("*.xz")]
        for found in workload_in(trace).findings
        if "probably" in found.finding.advice
    }
    assert "up to 50,304" in named["gpt2"]
    assert [name for name, advice in named.items() if f"{sizes[name]}, up" not in advice] == []


@pytest.mark.parametrize("name", ["convnext_inference", "swin_inference"])
def test_the_like_parts_of_a_model_are_no_steps_of_their_own(name):
    assert workload_in(DEVELOPMENT / f"{name}.json.xz").steady.repeats == 6


def test_no_program_with_fixed_shapes_is_told_that_they_change():
    traces = [*DEVELOPMENT.glob("*.xz"), *BLIND.glob("*.xz")]
    advice = [it.finding.advice for trace in traces for it in workload_in(trace).all_findings]
    assert any("Shapes must stay" in each for each in advice)
    assert not any("from step to step" in each for each in advice)
