from dataclasses import replace

import pytest

from ncutui.analysis.launches.families import family_of
from ncutui.model.libraries import Family, waits_for_ranks
from ncutui.model.names import short_name
from ncutui.model.origins import OriginRules
from ncutui.model.report import Kind, Optix
from tests.support.evidence import made_up_result
from tests.support.workloads import COLLECTIVES, LOOK_LIKE_COLLECTIVES

ATEN = "at::native::"
NAMES = {
    Family.MATMUL: [
        "nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_NNT",
        "ampere_sgemm_128x64_tn",
        "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64",
        "cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_128x128_32x3_nn_align4>",
        "cutlass::Kernel<cutlass::gemm::kernel::Gemm<cutlass::NumericConverter<float>>>",
        "cublasLt::splitKreduce_kernel<32, 16, int, float>",
        "gemv2T_kernel_val<int, int, float>",
        "triton_tem_fused_addmm_relu_3",
        "gemm_fusion_dot_12",
    ],
    Family.ATTENTION: [
        "cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16_knob_7",
        "pytorch_flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64>>",
        "cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<int>>>",
        "fmha_cutlassF_f32_aligned_64x64_rf_sm80",
        "vllm::paged_attention_v1_kernel<float, 128>",
        "triton_tem_fused_flex_attention_0",
        "flash::flash_fwd_splitkv_kernel<Flash_fwd_kernel_traits<128>, false>",
        "kernel_cutlass_kernel_flash_attncuteflash_fwd_sm100FlashAttentionForwardSm100_object_0",
        "flash_bwd_sm100_bf16_kernel_cutlass_kernel_flash_attncuteflash_bwd_sm100Flash_object_0",
        "flashinfer::mla::BatchMLAPagedAttentionKernel<flashinfer::mla::KernelTraits<2>>",
        "mla::BatchMLAPagedAttentionKernel<mla::KernelTraits<2>>",
    ],
    Family.CONVOLUTION: [
        "fft2d_r2c_32x32<float, false>",
        "wgrad_alg0_engine<float, 128>",
        "cutlass__5x_cudnn::Kernel<cutlass_tensorop_bf16_s16816fprop_optimized_bf16_256x64_32x4>",
        "sm80_xmma_fprop_implicit_gemm_tf32f32_tf32f32_f32_nhwckrsc_nchw",
        "ampere_scudnn_128x64_relu_interior_nn_v1",
        "implicit_convolve_sgemm<float, float, 128>",
        "cudnn::cnn::wgrad_alg0_engine<float, 128>",
        f"{ATEN}conv_depthwise2d_forward_kernel<3, float, int>",
    ],
    Family.ELEMENTWISE: [
        "axpy_kernel_val<float, float>",
        "nhwcToNchwKernel<float, float>",
        f"{ATEN}vectorized_elementwise_kernel<4, {ATEN}FillFunctor<float>>",
        f"{ATEN}elementwise_kernel<128, 2, {ATEN}batch_norm_elementwise_backward_eval>",
        f"{ATEN}CatArrayBatchedCopy<float, unsigned int, 2>",
        f"{ATEN}multi_tensor_apply_kernel<{ATEN}UnaryOpFunctor<float>>",
        "cudnn::engines_precompiled::nchwToNhwcKernel<float, float>",
        "triton_poi_fused_convolution_relu_1",
        "loop_add_fusion_2",
        "cupy_multiply__float32_float32_float32",
    ],
    Family.REDUCTION: [
        "nrm2_kernel<cublasNrm2Params<float>>",
        f"{ATEN}reduce_kernel<512, 1, {ATEN}ReduceOp<float>>",
        f"{ATEN}vectorized_layer_norm_kernel<float, float>",
        f"{ATEN}ComputeFusedParamsCUDAKernel<float>",
        "softmax_warp_forward<float, float, float, 8>",
        "cudnn::bn_fw_tr_1C11_kernel_NCHW<float, float>",
        "cub::DeviceReduceKernel<cub::DeviceReducePolicy<float>, float*>",
        "triton_per_fused_add_mean_0",
        "input_reduce_fusion",
    ],
    Family.COMMUNICATION: [*COLLECTIVES, "deep_ep::layout::get_dispatch_layout<256>"],
    Family.LIBRARY: [
        "cub::DeviceRadixSortOnesweepKernel<int>",
        "regular_fft<256>",
        "fusion_12",
        "vllm::moe::moe_align_block_size_kernel<int>",
        "flashinfer::sampling::TopK<4>",
        "cupy_bsum_shfl",
    ],
    Family.USER: [
        *("my_gemm", "matmul_kernel", "softmax_kernel", "flash_attention", "reduce", "fusion"),
        *("conv2d<3>", "copy_kernel", "triton_matmul", "loop_body", "dot_kernel<float>"),
        *("triton_red_channel", "loop_fusion", "mla::decode", "kernel_cutlass_kernel_MyGemm_0"),
        *LOOK_LIKE_COLLECTIVES,
        "cub::DeviceReduceKernel<cub::DeviceReducePolicy<float>, float*, LargestError>",
    ],
}


def launch_of(name):
    return made_up_result({}, name, has_user_code=OriginRules().runs_user_code(name))


@pytest.mark.parametrize(
    ("name", "family"), [(name, family) for family, names in NAMES.items() for name in names]
)
def test_a_name_tells_its_family(name, family):
    assert family_of(launch_of(name)) is family
    assert OriginRules().runs_user_code(name) == (family is Family.USER)
    assert waits_for_ranks(name) == (name in COLLECTIVES)


def test_flash_attention_3_is_called_after_its_kernel():
    name = "cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<int>>>"
    assert short_name(name) == "FlashAttnFwdSm90"


@pytest.mark.parametrize("name", ["ampere_sgemm_128x64_tn", "vllm::paged_attention_v1_kernel"])
def test_a_library_kernel_that_the_user_claims_is_theirs(name):
    assert family_of(made_up_result({}, name)) is Family.USER


def test_what_is_not_one_kernel_has_a_family_too():
    result = launch_of("range")
    assert family_of(replace(result, kind=Kind.GRAPH)) is Family.MIXED
    assert family_of(replace(result, kind=Kind.COMMAND_LIST, optix=Optix.LAUNCH)) is Family.USER
    assert family_of(replace(result, optix=Optix.BUILD, has_user_code=False)) is Family.LIBRARY
