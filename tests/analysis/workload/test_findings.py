import random

import pytest

from ncutui.analysis.workload import overview
from ncutui.model import metrics
from ncutui.model.ncu_command import parse_command
from ncutui.model.survey import survey_of
from tests.analysis.launches.test_families import NAMES
from tests.support.workloads import (
    ADD,
    CAST,
    COMPILED,
    COPY,
    EAGER,
    FILL,
    GEMM,
    MULTIPLY,
    ON_LISTS,
    TO_NHWC,
    launches,
)


def workload_of(results, command_line=""):
    return overview.workload_of(results, parse_command(command_line))


def found(steps, kind, command_line="ncu ./app"):
    findings = workload_of(launches(steps), command_line).findings
    return next((each.finding for each in findings if each.finding.kind == kind), None)


def among_products(steps, microseconds=10):
    """Ten products make the launches many enough to be judged."""
    return [*[(GEMM, microseconds)] * 10, *steps]


@pytest.mark.parametrize("seed", range(20))
def test_every_launch_and_all_time_is_in_one_family_and_no_saving_exceeds_it(seed):
    chance = random.Random(seed)
    names = [name for each in NAMES.values() for name in each] + [ADD, COPY, CAST] * 20
    times = [None, float("nan"), 0, 2, 7, 300]
    steps = [(chance.choice(names), chance.choice(times)) for _ in range(chance.randrange(20, 200))]
    workload = workload_of(launches(steps))
    assert sum(each.launches for each in workload.families) == len(steps)
    whole = 1000 * sum(time for _, time in steps if time and time > 0)
    assert sum(each.total_ns or 0 for each in workload.families) == whole
    assert sum(each.share_pct or 0 for each in workload.families) == pytest.approx(100)
    assert all((each.finding.saving_ns or 0) < whole for each in workload.findings)


def test_launches_without_times_have_families_and_no_findings():
    workload = workload_of(launches([(ADD, None)] * 30))
    assert [(each.launches, each.total_ns) for each in workload.families] == [(30, None)]
    assert not workload.is_worth_telling


@pytest.mark.parametrize(
    ("steps", "is_told"),
    [
        ([(COMPILED, 100), *[(GEMM, 100)] * 9], True),
        ([(COMPILED, 100), *[(GEMM, 100)] * 8], False),
        ([(GEMM, 100)] * 10, False),
        ([(GEMM, 11), *[("mine", 10)] * 9], True),
        ([(GEMM, 9), *[("mine", 10)] * 9], False),
    ],
)
def test_the_families_are_told_of_many_launches_that_are_not_all_the_users(steps, is_told):
    workload = workload_of(launches([(*step, {"grid": (999, 1, 1)}) for step in steps]))
    assert workload.is_worth_telling is is_told
    assert not workload.findings


def test_large_products_with_a_few_small_operators_have_no_finding():
    assert not workload_of(launches([(GEMM, 2000), (ADD, 3), (MULTIPLY, 3)] * 30)).findings


def test_changes_of_layout_alone_are_nothing_to_fuse():
    assert not found(among_products([(TO_NHWC, 50)] * 2), "fusion")


@pytest.mark.parametrize(("product", "is_found"), [(40, True), (60, False)])
def test_fusing_must_save_a_twentieth(product, is_found):
    assert bool(found(among_products([(ADD, 32.5)] * 2, product), "fusion")) is is_found


@pytest.mark.parametrize(
    "second",
    [
        {"stream": "8"},
        {"process": "another"},
        {"nvtx": ("another",)},
        {"id": 12},
        {"metrics": {metrics.COMPUTE: 85}},
    ],
)
def test_launches_that_are_not_neighbours_or_not_memory_bound_do_not_fuse(second):
    assert found(
        among_products([(ADD, 50), (ADD, 50, {"metrics": {metrics.COMPUTE: 70}})]), "fusion"
    )
    assert not found(among_products([(ADD, 50), (ADD, 50, second)]), "fusion")


def test_operators_between_products_do_not_fuse():
    assert not found([(GEMM, 10), (ADD, 50)] * 10, "fusion")


@pytest.mark.parametrize(("fills", "is_found"), [(3, True), (4, False)])
def test_setting_up_tensors_is_no_run_to_fuse(fills, is_found):
    assert bool(found(among_products([(ADD, 20), *[(FILL, 20)] * fills]), "fusion")) is is_found


@pytest.mark.parametrize("name", [COMPILED, "loop_add_fusion_1", "my_add"])
def test_compiled_code_and_the_users_own_are_not_told_to_fuse(name):
    assert not workload_of(launches([(name, 20)] * 30), "ncu ./app").findings


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ([(COMPILED, 10), *EAGER], "graph_breaks"),
        ([("cupy_add__float32_float32_float32", 20)] * 10, "cupy.fuse"),
        ([("AddV2_GPU_DT_FLOAT_DT_FLOAT_kernel", 20)] * 10, "jit_compile"),
    ],
)
def test_the_advice_on_fusing_suits_the_program(steps, advice):
    assert advice in found(steps, "fusion").advice
    assert "torch.compile" not in found(steps, "fusion").advice


@pytest.mark.parametrize(
    ("flags", "is_found"),
    [
        ("--set full", True),
        ("--kernel-name-base demangled", True),
        ("-k regex:elementwise", False),
        ("--kernel-name=regex:add", False),
        ("--filter-mode per-launch-config", False),
    ],
)
def test_a_capture_of_chosen_kernels_has_no_findings(flags, is_found):
    assert bool(found(EAGER, "fusion", command_line=f"ncu {flags} ./app")) is is_found


def test_one_kernel_in_a_report_without_its_command_may_have_been_chosen():
    assert not found([(FILL, 2)] * 30, "tiny_launches", command_line="")
    assert found([(FILL, 2), (ADD, 2)] * 15, "tiny_launches", command_line="")


@pytest.mark.parametrize(("stretch", "is_found"), [(10, True), (5, False)])
def test_a_choice_that_skips_many_launches_has_no_findings(stretch, is_found):
    steps = [(ADD, 20, {"id": index + index // stretch}) for index in range(40)]
    assert bool(found(steps, "fusion")) is is_found


@pytest.mark.parametrize(
    ("functors", "product", "is_found"),
    [
        (["Unary", "Binary", "Unary"], 150, True),
        (["Unary", "Binary", "Unary"], 155, False),
        (["Unary", "Binary", "Binary"], 10, False),
        (["FusedAdam", "Binary", "FusedAdam"], 10, False),
    ],
)
def test_an_optimiser_makes_three_passes_or_more(functors, product, is_found):
    steps = among_products([(ON_LISTS.format(each), 32.5) for each in functors], product)
    assert bool(found(steps, "unfused_optimiser")) is is_found
    assert not found(steps, "fusion")


@pytest.mark.parametrize(
    ("tiny", "microseconds", "large", "each_large", "is_found"),
    [
        (20, 4.9, 0, 0, True),
        (19, 4.9, 0, 0, False),
        (20, 5, 0, 0, False),
        (20, 2, 39, 6, True),
        (20, 2, 41, 6, False),
        (20, 2, 1, 750, True),
        (20, 2, 1, 770, False),
    ],
)
def test_tiny_launches_must_be_many_and_matter(tiny, microseconds, large, each_large, is_found):
    steps = [("mine", microseconds)] * tiny + [(GEMM, each_large)] * large
    assert bool(found(steps, "tiny_launches")) is is_found


def test_a_graph_has_no_estimate_and_only_pytorch_is_told_of_its_own():
    finding = found([("mine", 2)] * 20, "tiny_launches")
    assert finding.saving_pct is None
    assert "CUDA graph" in finding.advice
    assert "torch" not in finding.advice
    assert "torch.cuda.graph" in found([(COMPILED, 2)] * 20, "tiny_launches").advice


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        (COPY, "contiguous"),
        ("triton_poi_fused__unsafe_view_clone_3", "contiguous"),
        (CAST, "one type"),
    ],
)
def test_copies_are_told_from_a_twentieth_of_the_time(name, advice):
    finding = found(among_products([(name, 53)], 100), "copies")
    assert advice in finding.advice
    assert finding.saving_ns is None
    assert not found(among_products([(name, 52)], 100), "copies")


def test_tiny_copies_move_little():
    assert not found(among_products([(COPY, 4)] * 5), "copies")


def test_a_finding_has_the_costliest_place_with_a_line():
    forward = {"nvtx": ("step", "forward"), "call_site": "forward model.py:12"}
    backward = {"nvtx": ("backward",)}
    steps = [(ADD, 10, {"nvtx": ("loss",)})] * 2 + [(ADD, 10, forward)] * 4
    (told,) = workload_of(launches(steps + [(ADD, 10, backward)] * 6), "ncu ./app").findings
    assert (told.nvtx, told.finding.file, told.finding.line) == ("forward", "model.py", 12)
    assert told.with_places.evidence.endswith(
        "Chiefly in `backward`, then in `forward` at model.py:12."
    )


@pytest.mark.parametrize(("length", "is_whole"), [(60, True), (61, False)])
def test_a_long_name_of_a_range_is_cut(length, is_whole):
    name = "r" * length
    (told,) = workload_of(launches([(ADD, 10, {"nvtx": (name,)})] * 10), "ncu ./app").findings
    assert (name in told.with_places.evidence) is is_whole


def test_the_caveat_speaks_of_cold_caches_only_where_they_were():
    assert "cold" in workload_of(launches(EAGER), "ncu ./app").caveat
    assert "cold" not in workload_of(launches(EAGER), "ncu --cache-control none ./app").caveat
    assert "cold" not in overview.surveyed_workload(survey_of(launches(EAGER), None)).caveat
