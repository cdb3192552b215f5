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

# Each of the four layers has a product of 100 us, and 150 us of operators that could be fused.
EAGER = [(GEMM, 100), (ADD, 50), (MULTIPLY, 50), (COPY, 50)] * 4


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
