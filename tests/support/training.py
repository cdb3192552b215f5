"""Reports of PyTorch programs, made from samples by giving their launches other names and stacks.

A real one holds the code of libraries, which cannot be shipped.
"""

import struct
from pathlib import Path

from ncutui.reader.format.schema import parse
from tests.support.builder import field, framed, nvtx, stack
from tests.support.reports import unpacked
from tests.support.traces import Recording

SITE = "/v/lib/python3.12/site-packages"
TRAIN, MODEL = "/home/dev/lm/train.py", "/home/dev/lm/model.py"
SOURCES = {
    "train.py": """\
import torch

from model import Net

model = Net(words=50_257, width=768).cuda()
optimiser = torch.optim.AdamW(model.parameters(), lr=3e-4)


def step(tokens):
    loss = model(tokens)
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()


for tokens in torch.randint(50_257, (100, 8, 1024), device="cuda"):
    step(tokens)
""",
    "model.py": """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, words, width):
        super().__init__()
        self.table = nn.Parameter(torch.randn(words, width))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, words)

    def forward(self, tokens):
        x = self.table[tokens]
        x = x.transpose(1, 2).contiguous().transpose(1, 2)
        logits = self.head(self.norm(x))
        return column_norms(logits).mean()


@torch.compile
def column_norms(x):
    return x.pow(2).sum(0).sqrt()
""",
}
INDEX = "at::native::index_elementwise_kernel<128, 4, at::native::index_kernel_impl<float>>"
COPY = "at::native::elementwise_kernel<128, 2, at::native::direct_copy_kernel_cuda>"
NORM = "at::native::vectorized_layer_norm_kernel<float, float>"
GRADIENT = "cutlass_8_gemm"
UPDATE = "at::native::multi_tensor_apply_kernel<at::native::FusedAdamMathFunctor<float>>"
PRODUCT = "ampere_sgemm_128x64_tn"
FUSED = "triton_red_fused_pow_sqrt_sum_0"
WRAPPER = f"/tmp/torchinductor_dev/aa/c{'a' * 51}.py"

_CALL = ("", f"{SITE}/torch/nn/modules/module.py", "_call_impl", 1790)
_LOOP = ("", TRAIN, "<module>", 17)


def in_model(line, *inner):
    return stack(32, *inner, ("", MODEL, "forward", line), _CALL, ("", TRAIN, "step", 10), _LOOP)


def layer(file, line):
    return ("", f"{SITE}/torch/nn/modules/{file}", "forward", line), _CALL


COMPILED = in_model(
    16,
    ("", "<string>", "launcher", 5),
    ("", WRAPPER, "call", 3),
    ("", f"{SITE}/torch/_dynamo/eval_frame.py", "_fn", 1263),
    ("", MODEL, "column_norms", 19),
)


def _named(name):
    return field(5, name) + field(6, name) + field(7, name)


def _messages(data, at, end):
    while at < end:
        (size,) = struct.unpack_from("<I", data, at)
        yield data[at + 4 : at + 4 + size]
        at += 4 + size


def with_fields(data, additions):
    """Appends fields to each kernel's message in turn. Those of None are left out."""
    at = 8 + len(next(_messages(data, 4, len(data))))
    parts, waiting = [data[:at]], iter(additions)
    while at < len(data):
        header = next(_messages(data, at, len(data)))
        block, start = parse("BlockHeader", header), at + 4 + len(header)
        at = start + block.payload_size
        messages = list(_messages(data, start, at))
        kernels = [(each, next(waiting)) for each in messages[block.sources :]]
        kernels = [each + more for each, more in kernels if more is not None]
        payload = b"".join(map(framed, [*messages[: block.sources], *kernels]))
        parts += framed(header + field(2, len(kernels)) + field(5, len(payload))), payload
    return b"".join(parts)


def save_sources(folder=Path()):
    for name, text in SOURCES.items():
        (folder / name).write_text(text)


def eager_report(folder=Path()):
    """Six launches of libraries without lines. The fourth is part of the backward pass."""
    data = unpacked("stalls_no_lineinfo")
    for name in ("gather", "transpose", "local_array", "histogram"):
        data = data.replace(name.encode(), "cudnnX".ljust(len(name), "x").encode())
    data = data.replace(b"uneven_barrier", GRADIENT.encode()).replace(b"7shading", b"7cutlass")
    update = stack(
        32, ("", f"{SITE}/torch/optim/adam.py", "step", 9), ("", TRAIN, "step", 12), _LOOP
    )
    additions = [
        _named(INDEX) + in_model(13),
        _named(COPY) + in_model(14),
        _named(NORM) + in_model(15, *layer("normalization.py", 229)),
        nvtx("backward", "AddmmBackward0, seq = 3"),
        _named(UPDATE) + update,
        _named(PRODUCT) + in_model(15, *layer("linear.py", 134)),
    ]
    path = folder / "train-01.ncu-rep"
    path.write_bytes(with_fields(data, additions))
    return path


def compiled_report(folder=Path(), name=FUSED, frames=COMPILED):
    """A generated kernel with its source, and the user's own Triton kernel in Inductor's cache."""
    data = unpacked("python").replace(b"column_norms", b"triton_red_0")
    data = data.replace(b"/tmp/samples/python", b"/tmp/torchinductor_")
    path = folder / "compiled.ncu-rep"
    path.write_bytes(with_fields(data, [_named(name) + frames, frames, None, None]))
    return path


def save_survey(report, results, steps=6, **about):
    """Each step launches the copy four times, and the product also for a far smaller input."""
    times = {INDEX: [200], COPY: [50] * 4, NORM: [100], GRADIENT: [50], UPDATE: [100]}
    times[PRODUCT] = [300, 50]
    recording = Recording()
    for result in list(results) * steps:
        for us in times[result.name]:
            recording.launch(result.name, us)
            recording.events[-2]["args"].update(grid=result.grid, block=result.block)
    return recording.save(report.with_name("train.survey-01.json.gz"), results[0].device, **about)
