"""Each edit of a workload, on launches that call for it and on near ones that do not."""

import random

import pytest

from ncutui.analysis.findings.assessment import Assessment, Outcome
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.launches.products import product_of
from ncutui.analysis.workload.findings import changes, workload_findings
from ncutui.analysis.workload.in_step import in_its_step
from ncutui.analysis.workload.overview import surveyed_workload
from ncutui.analysis.workload.stretch import Stretch
from ncutui.model.survey import survey_of
from tests.support.workloads import EAGER, GEMM, launches

HOPPER = 9, 0
# Each operator has a tensor of 30 MB, which memory reads or writes in 10 us.
PASS_US, ELEMENTS = 10, 15_000_000


def plain(functor, tensors=2, elements=ELEMENTS):
    name = (
        f"at::native::vectorized_elementwise_kernel<8, at::native::{functor}<c10::BFloat16>, "
        f"std::array<char*, {tensors}ul>>"
    )
    us = 2.5 + tensors * PASS_US * elements / ELEMENTS
    return name, us, {"grid": (elements // 1024, 1, 1)}


def strided_copy(passes):
    name = (
        "at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl_nocast<"
        "at::native::direct_copy_kernel_cuda<c10::BFloat16>>>"
    )
    return name, passes * PASS_US, {"grid": (ELEMENTS // 512, 1, 1)}


def cutlass(alignment, grid=(256, 5, 1)):
    name = f"cutlass::Kernel2<cutlass_80_tensorop_bf16_s16816gemm_bf16_128x128_tn_align{alignment}>"
    return name, 400, {"grid": grid}


RELU, SCALE, ADD = plain("relu"), plain("MulFunctor"), plain("CUDAFunctor_add", 3)
PRODUCT = "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT", 100, {"grid": (2, 66, 1)}
SMALL = "nvjet_sm90_tst_64x8_64x16_2x4_h_bz_TNT", 6, {"grid": (8, 1, 1)}
FP32 = GEMM, 1000, {"grid": (32, 32, 1)}
FLASH = "pytorch_flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64>>", 100
SOFTMAX = "softmax_warp_forward<c10::BFloat16, c10::BFloat16, float, 10, false, false>", 100
LOG_SOFTMAX = SOFTMAX[0].replace("false, false", "true, false"), 100
TO_NHWC = "cudnn::nchwToNhwcKernel<__half>", 40, {"grid": (98, 4, 64)}
TO_NCHW = "cudnn::nhwcToNchwKernel<__half>", 40, {"grid": (98, 4, 64)}
CONVOLUTION = "sm90_xmma_fprop_implicit_gemm_f16f16_f16f32_f32_nhwckrsc_nhwc_cudnn", 100
GROUP_NORM = "at::native::elementwise_kernel<128, 2, at::native::GroupNormKernelImplInternal>", 40
CAT = "at::native::CatArrayBatchedCopy<float, 2>", 5
CELL = "elemWiseRNNcell<float, float, float, 2>", 5, {"stream": "9"}


def saved_us(steps, remedy, gpu=HOPPER):
    stretch = Stretch(launches(steps), gpu)
    found = (stretch.saved_ns(it.times) for it in changes(stretch) if it.remedy.name == remedy)
    return next(found, 0) / 1000


@pytest.mark.parametrize(
    ("operators", "passes_left"),
    [([RELU, SCALE], 2), ([RELU, SCALE] * 3, 2), ([RELU, ADD], 3), ([ADD, ADD, RELU], 3.5)],
)
def test_fused_operators_take_the_time_of_the_tensors_that_they_still_move(operators, passes_left):
    left_us = sum(us for _, us, _ in operators) - saved_us([PRODUCT, *operators], "compile")
    assert left_us == pytest.approx(2.5 + passes_left * PASS_US, rel=0.2)


def test_operators_on_tensors_of_different_sizes_do_not_fuse():
    assert not saved_us([PRODUCT, RELU, plain("relu", elements=ELEMENTS // 2)], "compile")


def test_a_compiler_speeds_up_one_strided_operator_but_not_a_plain_one():
    assert saved_us([PRODUCT, strided_copy(6), PRODUCT], "compile") > 3 * PASS_US
    assert not saved_us([PRODUCT, RELU, PRODUCT], "compile")


@pytest.mark.parametrize(("alignment", "fuses"), [(8, True), (1, False)])
def test_scores_with_odd_rows_gain_nothing_from_fusing(alignment, fuses):
    batch = cutlass(alignment, (8, 1, 96))
    assert bool(saved_us([batch, SCALE, ADD, SOFTMAX, batch], "compile")) is fuses


def test_padding_gains_most_for_the_narrowest_loads_and_on_hopper():
    saved = [saved_us([cutlass(it)], "pad_dimension") for it in (1, 2, 8)]
    assert saved[0] > saved[1] > saved[2] == 0
    assert 0 < saved_us([cutlass(1)], "pad_dimension", (8, 0)) < saved[0]


def test_an_fp32_kernel_is_not_misaligned_by_its_name():
    name = "cutlass::Kernel2<cutlass_80_simt_sgemm_128x128_8x4_nn_align1>"
    assert not saved_us([(name, 400, {"grid": (256, 5, 1)})], "pad_dimension")


def test_the_odd_side_of_a_result_is_mostly_found_from_the_grids_and_never_wrong():
    chance, found = random.Random(0), 0
    for _ in range(200):
        rows, columns = 128 * chance.randint(16, 128), 2 * chance.randint(500, 30_000) + 1
        grid = 8 * rows // 128, -(-columns // (8 * 128)), 1
        most = -(-rows * columns // 1024) * 1024
        product = product_of(launches([cutlass(1, grid)])[0])
        side = product.odd_side(grid, range(most - 1023, most + 1))
        assert side in (columns, None)
        found += side == columns
    assert found >= 150


@pytest.mark.parametrize(("gpu", "gains"), [(HOPPER, True), ((7, 5), False), (None, False)])
def test_narrower_types_need_a_gpu_that_has_them(gpu, gains):
    for remedy in ("allow_tf32", "use_16_bits"):
        assert bool(saved_us([FP32, RELU], remedy, gpu)) is gains


def test_16_bits_are_advised_neither_in_mixed_precision_nor_outside_pytorch():
    assert not saved_us([FP32, RELU, PRODUCT, PRODUCT], "use_16_bits")
    assert not saved_us([FP32, ("mine", 10)], "use_16_bits")


def test_channels_last_saves_the_conversions_unless_a_norm_needs_planes():
    steps = [TO_NHWC, CONVOLUTION, TO_NCHW, RELU]
    assert saved_us(steps, "channels_last") == 80
    assert not saved_us([*steps, GROUP_NORM], "channels_last")
    assert not saved_us([CONVOLUTION, RELU], "channels_last")


@pytest.mark.parametrize(
    ("steps", "is_attention"),
    [
        ([PRODUCT, SCALE, SOFTMAX, PRODUCT], True),
        ([PRODUCT, SCALE, LOG_SOFTMAX, PRODUCT], False),
        ([PRODUCT, SOFTMAX, ("mine", 5), PRODUCT], False),
        ([SMALL, SOFTMAX, PRODUCT], False),
    ],
    ids=["attention", "a loss", "other work between", "a router"],
)
def test_attention_is_a_softmax_between_two_like_products(steps, is_attention):
    assert (saved_us(steps, "fused_attention") > 100) is is_attention


def test_a_classifiers_softmax_before_the_next_step_is_no_attention():
    stretch = Stretch(launches([PRODUCT, SOFTMAX] * 3), HOPPER, step_starts=frozenset({0, 2, 4}))
    assert "fused_attention" not in [it.remedy.name for it in changes(stretch)]


def test_a_sequence_of_odd_length_is_told_to_fuse_and_not_to_pad():
    steps = [cutlass(1), SOFTMAX, cutlass(1)]
    assert saved_us(steps, "fused_attention") and not saved_us(steps, "pad_dimension")


@pytest.mark.parametrize(
    ("passes", "taker", "is_needless"),
    [(12, PRODUCT, True), (5, PRODUCT, False), (5, FLASH, True), (12, FLASH, False)]
    + [(passes, RELU, False) for passes in (5, 12)],
)
def test_a_copy_is_needless_if_the_next_call_takes_such_a_view(passes, taker, is_needless):
    assert saved_us([strided_copy(passes), taker], "avoid_copy") == passes * PASS_US * is_needless


@pytest.mark.parametrize(
    ("steps", "is_a_batch"),
    [
        ([SMALL] * 8, True),
        ([SMALL] * 7, False),
        ([*[SMALL, RELU] * 4, CAT], True),
        ([SMALL, RELU] * 20, False),
        ([*[SMALL, plain("tanh")] * 20, CAT], False),
        ([*[SMALL] * 8, CELL], False),
        ([PRODUCT] * 8, False),
    ],
    ids=["alone", "few", "joined", "layers", "recurrence", "cuDNN's recurrence", "large"],
)
def test_small_products_are_batched_if_no_turn_seems_to_need_another(steps, is_a_batch):
    assert bool(saved_us(steps, "batch_products")) is is_a_batch


@pytest.mark.parametrize("seed", range(30))
def test_no_edit_saves_more_than_all_whatever_the_launches(seed):
    chance = random.Random(seed)
    kinds = [RELU, ADD, PRODUCT, SMALL, FP32, FLASH, SOFTMAX, TO_NHWC, TO_NCHW, CONVOLUTION, CAT]
    kinds += [("at::native::batch_norm_collect_statistics_kernel<float>", 90)]
    kinds += [cutlass(1), cutlass(2, (8, 1, 96)), strided_copy(12)]
    grids = [(), (0, 0, 0), (1,), (1, 1, 1), (2**31, 65535, 65535)]
    steps = [
        (name, chance.choice([us, us, 0, None, 1e6]), chance.choice([*more, {"grid": grid}]))
        for name, us, *more in chance.choices(kinds, k=80)
        for grid in [chance.choice(grids)]
    ]
    found = workload_findings(Stretch(launches(steps), HOPPER), {})
    assert all(
        0 < it.finding.saving_pct <= 100 for it in found if it.finding.saving_pct is not None
    )


def own(remedy):
    finding = Finding("kind", "Title", *[None] * 4, 50, None, "Its own.", "", remedy=remedy)
    return Assessment(Outcome.FINDINGS, findings=[finding])


def corrected(steps, number, remedy):
    made = launches(steps)
    surveyed = workload_findings(Stretch(made, HOPPER), {})
    return in_its_step(own(remedy), made[number], None, surveyed).findings


def test_the_survey_has_the_last_word_on_a_captured_launch():
    assert not corrected([strided_copy(2), ("mine", 500)], 0, "avoid_copy")
    (finding,) = corrected([cutlass(1), SOFTMAX, cutlass(1)], 0, "pad_dimension")
    assert finding.remedy == "fused_attention"
    (finding,) = corrected([cutlass(1), PRODUCT], 0, "pad_dimension")
    assert finding.evidence == "Its own. In all, the edit saves ~65% of the kernels' time."


def test_many_chosen_launches_are_judged_by_their_own_last_steps():
    survey = survey_of(launches([*EAGER[:4], ("mine", 5)] * 9000), None)
    whole, half = (surveyed_workload(survey, it) for it in (None, survey.results[:22_500]))
    assert whole.judged_steps == half.judged_steps == 2001
    (in_whole, *_), (in_half, *_) = whole.findings, half.findings
    assert in_half.finding.saving_pct == pytest.approx(in_whole.finding.saving_pct, abs=1)
    assert in_half.finding.saving_ns == pytest.approx(in_whole.finding.saving_ns / 2, rel=0.02)
