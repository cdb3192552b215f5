"""Whose code a file or a function is by default, and the sentence that says why."""

import pytest

from ncutui.model.origins import OriginRules, is_library_file, is_library_function


@pytest.mark.parametrize(
    "path",
    [
        "/usr/local/cuda/bin/../targets/x86_64-linux/include/cuda_fp16.hpp",
        "/usr/local/cuda/include/vector_types.h",
        "/opt/cuda-13.0/include/driver_types.h",
        "/sw/cuda/12.4.1/include/mma.h",
        "/home/me/miniconda/envs/x/include/sm_30_intrinsics.hpp",
        "/home/me/sdk/include/internal/optix_device_impl.h",
        "optix_device.h",
        r"c:\program files\nvidia gpu computing toolkit\cuda\v11.0\include\curand_kernel.h",
        "/home/me/.venv/lib/python3.12/site-packages/triton/language/standard.py",
        "/usr/lib/python3/dist-packages/numba/cuda/mathimpl.py",
        "/v/site-packages/mypkg/include/cub/block/block_load.cuh",
        "./int.jl",
        "./essentials.jl",
        "/home/me/.julia/packages/CUDA/DfvRa/src/device/array.jl",
        "/p/build/_deps/cccl-src/cub/cub/block/block_reduce.cuh",
        "/p/third_party/cub/agent/agent_reduce.cuh",
        "/p/include/cooperative_groups/details/sync.h",
        "/p/tpl/kokkos/core/src/Cuda/Kokkos_Cuda_Parallel_Range.hpp",
        "/spack/opt/x/include/Kokkos_View.hpp",
        "/p/raja/include/RAJA/policy/cuda/forall.hpp",
        "/p/cutlass/include/cute/atom/mma_atom.hpp",
        "/usr/include/c++/13/bits/stl_algobase.h",
    ],
)
def test_library_files(path):
    assert is_library_file(path)


@pytest.mark.parametrize(
    "path",
    [
        "main.cu",
        "/home/me/cuda-project/include/math.cuh",
        "/home/me/optix/pathtracer.cu",
        "/home/me/optix_renderer/src/bsdf.h",
        "proj/optix_params.h",
        "src/device_math_functions.h",
        "src/device_functions.h",
        "src/curand_helpers.h",
        "/home/me/cuda/01_matmul/include/gemm.cuh",
        "/home/me/cuda/include/gemm.cuh",
        "/home/me/cuda-101/include/gemm.cuh",
        "sm_90_gemm.hpp",
        "/opt/cuda-samples/x/matrixMul.cu",
        "/usr/local/cuda-11.1/samples/0_Simple/matrixMul/matrixMul.cu",
        "/v/lib/python3.12/site-packages/mypkg/k.py",
        "/usr/lib/python3/dist-packages/torch_mine/k.py",
        "/home/me/.julia/packages/MyModel/Ab3dE/src/kernels.jl",
        "./kernel.jl",
        "/home/me/src/math.jl",
        "/p/kokkos_app/src/kokkos_utils.hpp",
        "/p/cutlass/examples/00_basic_gemm/basic_gemm.cu",
        "/home/me/thrust/main.cu",
    ],
)
def test_user_files(path):
    assert not is_library_file(path)


@pytest.mark.parametrize(
    "name",
    [
        "__internal_accurate_pow",
        "__cuda_sm20_rem_u64",
        "__cuda_sm3x_div_rn_noftz_f32_slowpath",
        "__float_as_uint",
        "__iAtomicAdd",
        "curand_uniform",
        "cub::DeviceScanKernel<int>",
        "at::native::fill",
        "Kokkos::Impl::cuda_parallel_launch_local_memory<X>",
        "internal::gemvx::kernel<int, int, float>",
        "turing_fp16_s1688gemm_fp16_128x128_ldg8_f2f_nn",
        "ampere_sgemm_128x64_nn",
        "sm90_xmma_gemm_f16f16",
        "cudnn::fusion::convert",
        "ncclDevKernel_AllReduce",
    ],
)
def test_library_functions(name):
    assert is_library_function(name)


@pytest.mark.parametrize(
    "name",
    [
        "__raygen__render",
        "__closesthit__glass_as_mirror",
        "__anyhit__countAtomic",
        "__cuda_linear_kernel",
        "curand_setup_kernel",
        "cublas_compare",
        "ampere_sgemm_naive",
        "__shfl_reduce",
        "cubic",
        "attention",
        "mylib::std::sort",
        "internal::step",
    ],
)
def test_user_functions(name):
    assert not is_library_function(name)


def test_stronger_rules_come_first():
    rules = OriginRules.of(library=["*.cuh"]).over(OriginRules.of(user=["rt.cuh", "*.h"]))
    origins = [rules.for_file(path) for path in ("/a/rt.cuh", "/a/b.h", "c.cu")]
    assert origins == ["library", "user", None]


@pytest.mark.parametrize(
    ("function", "file", "origin", "sentence"),
    [
        (
            "cub::Reduce<F>",
            "/p/my [1].cu",
            "library",
            "Your code, because my [1].cu belongs to no known library; "
            "`--library '*/my [[]1].cu'` overrides that.",
        ),
        (
            "k",
            "./int.jl",
            "user",
            "Library, because int.jl is part of Julia or a well-known Julia package; "
            "`--user int.jl` overrides that.",
        ),
        (
            "__cuda_sm20_rem_u64",
            None,
            "library",
            "Library, because by its name the function is a compiler's helper; "
            "`--user __cuda_sm20_rem_u64` overrides that.",
        ),
        (
            "k",
            "/p/rt.cuh",
            "user",
            "Library, because its file matches your library pattern '*/rt.cuh'; "
            "change that pattern, in the command or the settings, to override it.",
        ),
    ],
)
def test_the_reason_names_the_rule_and_the_way_out(function, file, origin, sentence):
    assert OriginRules.of(library=["*/rt.cuh"]).why(function, file, origin) == sentence
