"""The user's frames, in stacks as interpreters, frameworks and launchers lay them out."""

import pytest

from ncutui.model.origins import OriginRules
from ncutui.model.stacks import NATIVE, PYTHON, StackFrame, users_frames

LIB = "/v/lib/python3.12"
SITE = f"{LIB}/site-packages"
TORCH = f"{SITE}/torch/nn/modules/module.py"
HASHED = "vc/cvcvq27h2z6ptve7mewkkbkhipprvymjdupzvy5t6jlwuec6ojwg.py"
RUNPY = ["<frozen runpy>", f"{LIB}/runpy.py"]


def python(*files):
    return [StackFrame(PYTHON, "f", file, 7) for file in files]


def native(function, module="/p/app", file=""):
    return StackFrame(NATIVE, function, file or module, 5 if file else 0, module)


def places(stack, kernel="k", **patterns):
    return [each.place for each in users_frames(stack, kernel, OriginRules.of(**patterns))]


@pytest.mark.parametrize(
    "passed",
    [
        *(TORCH, f"{SITE}/transformers/modeling.py", f"{SITE}/timm/vit.py", f"{SITE}/unknown/a.py"),
        *(f"{SITE}/lightning/pytorch/trainer.py", "/usr/lib/python3/dist-packages/six.py"),
        *("<string>", "<eval_with_key>.3", "<eval_with_key>.0 from /p/train.py:3 in f", *RUNPY),
        *(f"/tmp/torchinductor_me/{HASHED}", f"/scratch/cache/{HASHED}"),
        *("/usr/lib64/python3.9/contextlib.py", r"C:\Python312\Lib\threading.py"),
        *(r"C:\env\Lib\site-packages\torch\_ops.py", "/src/pytorch/torch/nn/modules/linear.py"),
        *("/src/jax/jax/_src/pjit.py", "/tmp/__autograph_generated_filex1.py", "/v/bin/torchrun"),
        "/h/.cache/huggingface/modules/transformers_modules/org/modeling.py",
    ],
)
def test_frameworks_launchers_and_generated_files_are_passed(passed):
    stack = python(TORCH, passed, "/p/model.py", passed, "/p/train.py", passed)
    assert places(stack) == ["model.py:7", "train.py:7"]


@pytest.mark.parametrize(
    "file",
    [
        *("train.py", "/p/torch/train.py", "/p/lib/python/threading.py", "/p/Lib/train.py"),
        *("/p/transformers/model.py", "/p/bin/train", "/v/bin/train.py", "/p/torchinductor.py"),
        *("/tmp/ipykernel_41/1234.py", "<ipython-input-3-5a1b>", "<stdin>", "<python-input-0>"),
    ],
)
def test_code_in_doubt_is_the_users(file):
    stack = python(TORCH, file, f"{SITE}/IPython/core/interactiveshell.py", *RUNPY)
    assert [each.file for each in users_frames(stack, "k", OriginRules())] == [file]


def test_an_installed_program_is_the_outermost_package_that_is_no_framework():
    files = ("helpers/ops.py", "mine/model.py", "lightning/loop.py", "mine/cli.py", "click/core.py")
    stack = python(TORCH, *(f"{SITE}/{each}" for each in files), "/v/bin/mine")
    assert places(stack) == ["model.py:7", "cli.py:7"]


def test_a_thread_of_the_framework_has_no_line():
    recomputing = python(TORCH, f"{SITE}/transformers/gpt2.py", f"{SITE}/torch/utils/checkpoint.py")
    compiled = python("<string>", f"/tmp/torchinductor_me/{HASHED}", f"{LIB}/threading.py")
    assert places(recomputing) == places(compiled) == []


def test_patterns_decide_first():
    stack = python(f"{SITE}/timm/vit.py", "/p/vendor/ops.py", "/p/train.py")
    assert places(stack, user=["*/timm/*"], library=["*/vendor/*"]) == ["vit.py:7", "train.py:7"]


def test_a_function_keeps_its_name_after_a_graph_break():
    resumed = StackFrame(PYTHON, "torch_dynamo_resume_in_step_at_12", "/p/train.py", 12)
    assert str(users_frames([resumed], "k", OriginRules())[0]) == "step train.py:12"


DRIVER = [native("", "/usr/lib/libcuda.so.1"), native("cuLaunchKernel", "/usr/lib/libcuda.so.1")]
MAIN = [
    native("main", file="/p/main.cpp"),
    native("__libc_start_call_main", "/lib/libc.so.6", "../sysdeps/nptl/libc_start_call_main.h"),
    native("_start"),
]
THRUST = "/usr/local/cuda/include/thrust/detail/sort.inl"


@pytest.mark.parametrize(
    "passed",
    [
        [native("", "/cuda/lib64/libcublasLt.so.13"), native("cublasSgemm_v2", "libcublas.so.13")],
        [native("cudaLaunchKernel"), native("run_heuristic(int)"), native("cublasGemmEx")],
        [native("void thrust::sort<int*>(int*, int*)", file=THRUST)],
        [native("at::native::add(at::Tensor const&)", "/opt/libtorch/lib/libtorch_cuda.so")],
        [native("optixLaunch", file="/sdk/include/optix_stubs.h")],
        [native("__device_stub__Z1kv()", file="/tmp/a.stub.c"), native("ns::k()", file="/p/k.cu")],
    ],
)
def test_a_native_stack_leads_past_libraries_and_stubs(passed):
    stack = [*DRIVER, *passed, native("cudaSolve(int)", file="/p/solve.cu"), *MAIN]
    assert places(stack, "ns::k") == ["solve.cu:5", "main.cpp:5"]


def test_without_debug_information_only_the_functions_are_known():
    inside = [native("cudaLaunchKernel"), native("pick(int)"), native("cublasGemmEx")]
    stack = [*DRIVER, *inside, native("solve(int)"), native("main"), *MAIN[1:]]
    assert list(map(str, users_frames(stack, "k", OriginRules()))) == ["solve app", "main app"]


def test_an_extension_is_inside_the_python_that_calls_it():
    interpreter = native("_PyEval_EvalFrameDefault", "/v/bin/python3.12", "Python/ceval.c")
    extension = native("forward(at::Tensor)", "/p/ext.so", "/p/ext.cu")
    stack = [*python("/p/train.py"), *DRIVER, extension, interpreter, MAIN[0]]
    assert places(stack) == ["ext.cu:5", "train.py:7", "main.cpp:5"]
