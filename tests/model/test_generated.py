"""Which kernels a compiler wrote, and from which operators."""

import pytest

from ncutui.model.generated import (
    Generator,
    generator_of_name,
    operators_in_comment,
    operators_in_name,
)
from ncutui.model.origins import OriginRules

INDUCTOR = {
    "triton_poi_fused_add_mul_0": "add mul",
    "triton_red_fused__fused_rms_norm_add_1": "rms_norm add",
    "triton_red_fused__log_softmax__to_copy_nll_loss_forward_prepare_softmax_online_sub_0": (
        "log_softmax to_copy nll_loss_forward prepare_softmax_online sub"
    ),
    "triton_per_fused__to_copy_add_native_layer_norm_native_layer_norm_backward_view_9": (
        "to_copy add layer_norm layer_norm_backward view"
    ),
    "triton_poi_fused_gelu_gelu_backward_view_8": "gelu gelu_backward view",
    "triton_poi_fused__native_batch_norm_legit_no_training_max_pool2d_with_indices_relu_12": (
        "batch_norm_legit_no_training max_pool2d_with_indices relu"
    ),
    "triton_poi_fused__unsafe_view_copy__zeros_like_3": "view copy zeros_like",
    "triton_tem_fused_addmm_2": "addmm",
    "triton_poi_fused_cos_sin_0_0d1d2de": "cos sin",
    "triton_for_fused_0": "",
    "triton_poi_7": "",
    "triton_": "",
    "triton__0d1d2": "",
}
XLA = {
    "loop_add_multiply_fusion_2": "add multiply",
    "input_reduce_fusion": "reduce",
    "loop_dynamic_update_slice_fusion": "dynamic_update_slice",
    "wrapped_transpose_1": "transpose",
    "gemm_fusion_dot_general_3": "dot",
    "fusion_12": "",
}
CUPY = {"cupy_true_divide__float32_float_float32": "true_divide", "cupy_sum": "sum"}
CASES = [
    (name, generator, operators)
    for generator, names in zip(Generator, (INDUCTOR, XLA, CUPY), strict=True)
    for name, operators in names.items()
]


@pytest.mark.parametrize(("name", "generator", "operators"), CASES)
def test_a_name_tells_the_compiler_and_the_operators(name, generator, operators):
    assert generator_of_name(name) is generator
    assert operators_in_name(name) == tuple(operators.split())
    assert not OriginRules().runs_user_code(name)
    assert OriginRules.of(user=[name]).runs_user_code(name)


@pytest.mark.parametrize(
    "name", ["triton_softmax", "triton_red_channel", "add_kernel_0", "blur", "sensor_fusion"]
)
def test_a_kernel_that_the_user_named_is_theirs(name):
    assert generator_of_name(name) is None
    assert OriginRules().runs_user_code(name)


def test_inductors_comment_lists_the_operators():
    start = "    # Topologically Sorted Source Nodes: [h, y], Original ATen: "
    assert operators_in_comment(start + "[aten._to_copy, aten.add]") == ("to_copy", "add")
    assert operators_in_comment(start + "[]") == operators_in_comment("x = 1") == ()
