"""Launches with the names that frameworks give their kernels, for tests of a whole workload."""

from dataclasses import replace

from ncutui.model import metrics
from ncutui.model.origins import OriginRules
from tests.support.builder import Builder
from tests.support.evidence import made_up_result

_ELEMENTWISE = "at::native::vectorized_elementwise_kernel<4, at::native::{}<float>>"
ADD, MULTIPLY = map(_ELEMENTWISE.format, ("CUDAFunctor_add", "BinaryFunctor"))
FILL, COPY = map(_ELEMENTWISE.format, ("FillFunctor", "direct_copy_kernel_cuda"))
CAST = _ELEMENTWISE.format("bfloat16_copy_kernel_cuda")
STRIDED_ADD = "at::native::elementwise_kernel<128, 2, at::native::CUDAFunctor_add<float>>"
SUM = "at::native::reduce_kernel<512, 1, at::native::ReduceOp<float>>"
TO_NHWC = "cudnn::nchwToNhwcKernel<float>"
ON_LISTS = "at::native::multi_tensor_apply_kernel<at::native::{}<float>>"
GEMM = "ampere_sgemm_128x64_tn"
COMPILED = "triton_poi_fused_add_mul_0"

COLLECTIVES = [
    "ncclDevKernel_AllReduce_Sum_f32_RING_LL",
    "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t",
    "nvshmemi_proxy_rma_entrypoint",
    "barrier_on_stream_kernel_threadgroup<1>",
    "mscclpp::allreduce6<float>",
    "two_shot_all_reduce_kernel_inplace<float, 16, 8>",
    "c10d::symmetric_memory::wait_signal_kernel",
    "deep_ep::intranode::dispatch<8, 768>",
    "deep_ep::internode_ll::combine<7168>",
    "vllm::cross_device_reduce_1stage<float, 2>",
    "flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<1>",
    "tensorrt_llm::kernels::oneShotAllReduceKernel<float, 8>",
    "userbuffers_fp16_sum_inplace_gpu_rw<8>",
    "kuserbuffers_pushrecv",
]
LOOK_LIKE_COLLECTIVES = [
    *("syncClusters", "runcclabel", "nccl_compare", "pack_for_nvshmem", "wait_signal_kernel"),
    *("multimem_copy", "symmetric_memory_test", "mine::deep_ep::dispatch", "all_reduce"),
]

# Each of the four layers has a product of 100 us, and 150 us of operators that could be fused.
EAGER = [(GEMM, 100), (ADD, 50), (MULTIPLY, 50), (COPY, 50)] * 4
# With a change of layout in place of the copy, there is a second finding.
PLANAR = [(TO_NHWC, 50) if name == COPY else (name, us) for name, us in EAGER]


def launches(steps):
    """Each step is a name, microseconds or None, and perhaps a dict of other fields."""
    made = []
    for index, (name, microseconds, *more) in enumerate(steps):
        values = {} if microseconds is None else {metrics.DURATION: 1000 * microseconds}
        result = made_up_result(values, name, has_user_code=OriginRules().runs_user_code(name))
        made.append(replace(result, **{"id": index, **dict(*more)}))
    return made


def saved_report(path, steps):
    builder = Builder()
    for name, microseconds in steps:
        builder.kernel(name, duration=1000.0 * microseconds)
    return builder.save(path)
