"""Kernels that the user did not write lead back to their own line."""

import json
from pathlib import Path

import pytest

from tests.support import training
from tests.support.builder import Builder, nvtx, stack
from tests.support.reports import unpacked
from tests.support.training import MODEL, SOURCES, compiled_report, eager_report, save_sources

GATHER = "x = self.table[tokens]"


def kernels(ncutui, report, *options):
    found = ncutui("summary", report, "--format", "json", "--top", 9, *options)
    return {each["id"]: each for each in json.loads(found.out)["kernels"]}


def test_a_librarys_finding_stands_on_the_calling_line_in_every_format(ncutui):
    save_sources()
    report = eager_report()
    text, copy = ncutui("summary", report, "-k", 1).out, SOURCES["model.py"].split("\n")[13].strip()
    assert f"Copies of strided views  model.py:14\n    | {copy}\n" in text
    assert f"at `model.py:14`: `{copy}`" in ncutui("summary", report, "--format", "markdown").out
    kernel = kernels(ncutui, report)[1]
    for where in (kernel["call_site"], kernel["findings"][0]):
        assert (where["file"], where["line"], where["source"]) == (MODEL, 14, copy)
    row = ncutui("export", report, "--by", "finding", "-k", 1).rows[0]
    assert (row["file"], row["line"], row["remedy"]) == (MODEL, "14", "avoid_copy")
    assert ncutui("summary", report, "-k", 0).out.count(GATHER) == 1


def test_the_line_is_named_without_a_finding_too(ncutui):
    save_sources()
    launch = training.in_model(15, *training.layer("linear.py", 134))
    report = Builder().kernel(training.PRODUCT, fields=launch).save(Path("r.ncu-rep"))
    assert (
        "Launched by: model.py:15 in forward, through linear.py:134\n"
        "    | logits = self.head(self.norm(x))\n"
    ) in ncutui("summary", report).out


def test_every_launch_has_its_line_in_the_table_of_kernels(ncutui):
    rows = ncutui("export", eager_report(), "--by", "kernel").rows
    assert [row["call_site"] for row in rows][2:5] == [
        "forward model.py:15",
        "",
        "step train.py:12",
    ]


@pytest.mark.parametrize(
    "text", [None, "import torch\n" * 40, "\n" * 5 + training.SOURCES["model.py"]]
)
def test_a_file_that_is_missing_or_another_is_not_quoted(text, ncutui):
    if text:
        Path("model.py").write_text(text)
    report = eager_report()
    assert kernels(ncutui, report)[0]["call_site"]["source"] is None
    said = "is not the file that ran" if text else "model.py was not found on this machine"
    assert said in ncutui("check", report, "-k", 0).out


def test_a_file_with_newer_syntax_is_still_quoted(ncutui):
    Path("model.py").write_text(training.SOURCES["model.py"] + "lazy lazy import json\n")
    assert kernels(ncutui, eager_report())[0]["call_site"]["source"] == GATHER


NODE = ("/v/libtorch_cpu.so", "", "torch::autograd::generated::MmBackward0::apply()", 0)
ENGINE = ("/v/libtorch_cpu.so", "", "torch::autograd::Engine::thread_main()", 0)
ELEMENTWISE = "at::native::vectorized_elementwise_kernel<4, at::native::{}>"
NORM_GRADIENT = "at::native::layer_norm_grad_input_kernel<float, float>"
ADD = ELEMENTWISE.format("CUDAFunctor_add<float>")


@pytest.mark.parametrize(
    ("name", "fields", "operator"),
    [
        (NORM_GRADIENT, b"", "layer_norm"),
        (ELEMENTWISE.format("GeluBackwardCUDAKernelImpl"), b"", "gelu"),
        ("at::native::max_pool_backward_nchw<float, float>", b"", "max_pool"),
        ("sm90_xmma_wgrad_implicit_gemm_bf16", b"", "convolution"),
        ("pytorch_flash::flash_bwd_dq_dk_dv_loop_kernel<int>", b"", "attention"),
        ("triton_poi_fused_gelu_gelu_backward_view_8", b"", "gelu"),
        (ADD, nvtx("step", "NativeLayerNormBackward0, seq = 7", "aten::add"), "layer_norm"),
        (ADD, nvtx("autograd::engine::evaluate_function: AddmmBackward0"), "addmm"),
        (training.PRODUCT, stack(28, NODE, ENGINE), "mm"),
        (training.PRODUCT, nvtx("backward"), "a matrix product"),
        (ADD, stack(28, ENGINE), None),
        (ADD, nvtx("CompiledFunctionBackward"), None),
    ],
)
def test_a_kernel_of_the_backward_pass_names_its_operator(name, fields, operator, ncutui):
    report = Builder().kernel(name, fields=fields).kernel(ADD).save(Path("r.ncu-rep"))
    assert kernels(ncutui, report)[0]["backward"] == {"operator": operator, "inferred": False}
    said = f"backward pass of {operator}," if operator else "backward pass,"
    assert said in ncutui("summary", report, "-k", 0).out


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("sm90_xmma_dgrad_implicit_gemm_bf16", b""),  # also a transposed convolution's forward
        (ADD, nvtx("forward_backward")),
        ("attention_backward", nvtx("backward")),
        (NORM_GRADIENT, training.in_model(15)),
    ],
)
def test_what_may_have_a_line_is_not_called_backward(name, fields, ncutui):
    report = Builder().kernel(name, fields=fields).kernel(ADD).save(Path("r.ncu-rep"))
    assert "backward" not in kernels(ncutui, report)[0]


@pytest.mark.parametrize(
    ("other", "said"), [(ADD, "probably part of the backward"), ("fusion_1", "No line of yours")]
)
def test_only_under_pytorch_a_launch_outside_python_is_taken_for_backward(other, said, ncutui):
    builder = Builder().process(1, "ncu --call-stack-type python python train.py")
    report = builder.kernel(training.PRODUCT).kernel(other).save(Path("r.ncu-rep"))
    text = ncutui("summary", report, "-k", 0).out
    assert said in text and "No call stack" not in text


@pytest.mark.parametrize("command", ["summary", "check"])
def test_a_capture_that_cannot_name_the_line_says_what_would(command, ncutui):
    def said(name, fields=b""):
        return ncutui(command, Builder().kernel(name, fields=fields).save(Path("r.ncu-rep"))).out

    assert "--call-stack-type" in said(training.PRODUCT)
    assert "--call-stack-type" not in said("mine")
    assert "with `-g`" in said(training.PRODUCT, stack(28, ("/p/app", "", "main", 0)))


def test_a_generated_kernel_names_its_operators_and_never_its_own_file(ncutui):
    save_sources()
    report = compiled_report()
    text = ncutui("summary", report, "-k", 0).out
    assert "Generated by torch.compile, which fused pow, sqrt and sum." in text
    assert "Launched by: model.py:19 in column_norms" in text
    kernel = kernels(ncutui, report)[0]
    assert kernel["generated"] == {"by": "torch.compile", "operators": ["pow", "sqrt", "sum"]}
    assert (kernel["call_site"]["file"], kernel["call_site"]["line"]) == (MODEL, 19)
    assert kernel["findings"] == [], "the compiler chose the order of its accesses"
    origins = ncutui("export", report, "--by", "origin", "-k", 0).rows
    assert [row["origin"] for row in origins if int(row["samples"])] == ["library"]


@pytest.mark.parametrize("frames", [training.COMPILED, b""], ids=["stack", "no stack"])
def test_no_command_invites_an_edit_to_generated_source(frames, ncutui):
    report = compiled_report(frames=frames)
    for command in (
        ("summary", report),
        ("summary", report, "--format", "json"),
        ("summary", report, "--baseline", report),
        ("export", report, "--by", "finding"),
        ("diff", report, report, "--by", "finding"),
        ("check", report),
    ):
        code, out, err = ncutui(*command, "-k", 0)
        assert code == 0 and out
        for word in ("kernels.py", "tl.", "num_warps", "TRITON_", "-lineinfo", "Triton 3"):
            assert word not in out + err, command


def test_the_users_kernel_in_inductors_cache_stays_theirs(ncutui):
    kernel = kernels(ncutui, compiled_report())[1]
    assert "generated" not in kernel
    assert kernel["hottest_line"]["file"].endswith("kernels.py")


def test_a_pattern_makes_a_generated_kernel_the_users(ncutui):
    kernel = kernels(ncutui, compiled_report(), "--user", "triton_*")[0]
    assert "generated" not in kernel
    assert kernel["findings"][0]["file"].endswith("kernels.py")


def test_inductors_comment_names_the_operators_that_the_name_lacks(ncutui):
    comment = "# Topologically Sorted Source Nodes: [s], Original ATen: [aten.pow, aten.sum]"
    Path(Path(training.WRAPPER).name).write_text(f"{comment}\nstream = 0\ntriton_.run(x)\n")
    kernel = kernels(ncutui, compiled_report(name="triton_"))[0]
    assert kernel["generated"]["operators"] == ["pow", "sum"]


CUPY_PROGRAM = """\
import cupy as cp
@cp.fuse
def gather(x): return x * x
@cp.fuse(kernel_name="renamed")
def other(x): return x + x
both = cp.ElementwiseKernel("T x", "T y", "y = x", "both")
total = cp.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", name="total")
unnamed = cp.ElementwiseKernel("T x", "T y", "y = x")
raw = cp.RawKernel(TEXT, "raw"), cp.RawModule(code=TEXT).get_function("both")
run()
"""
IN_CUPY_PROGRAM = stack(32, ("", "/p/run.py", "<module>", 10))


def test_cupy_also_generates_kernels_that_the_user_has_named(ncutui):
    Path("run.py").write_text(CUPY_PROGRAM)
    builder, generated = Builder(), ["gather", "renamed", "total", "kernel"]
    for name in (*generated, "other", "raw", "both"):
        builder.kernel(name, fields=IN_CUPY_PROGRAM)
    found = kernels(ncutui, builder.save(Path("r.ncu-rep"))).values()
    assert [each["kernel"] for each in found if "generated" in each] == generated


def test_a_fused_function_gets_no_advice_on_its_code_or_its_lines(ncutui):
    Path("run.py").write_text(CUPY_PROGRAM)
    additions = [IN_CUPY_PROGRAM, *[None] * 5]
    Path("r.ncu-rep").write_bytes(training.with_fields(unpacked("stalls_no_lineinfo"), additions))
    assert "-lineinfo" in ncutui("check", "r.ncu-rep", "--user", "gather").out
    text = ncutui("summary", "r.ncu-rep").out + ncutui("check", "r.ncu-rep").out
    assert "Generated by CuPy." in text and "-lineinfo" not in text
    origins = ncutui("export", "r.ncu-rep", "--by", "origin").rows
    assert [row["origin"] for row in origins if int(row["samples"])] == ["library"]
