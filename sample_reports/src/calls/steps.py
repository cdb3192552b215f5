"""What the programs share: their list, and steps with the edits that suit any model."""

import os

import torch

DEVICE = os.environ.get("DEVICE", "cuda")
BF16, FP16 = torch.bfloat16, torch.float16
PROGRAMS = {}


def program(edits="", tf32=False):
    """Lists a function that takes the name of an edit, or "none", and returns a step."""

    def listed(build):
        PROGRAMS[build.__name__] = build, ["none", *edits.split()], tf32
        return build

    return listed


def _prepared(model, inputs, edit):
    if edit == "channels_last":
        formats = {4: torch.channels_last, 5: torch.channels_last_3d}
        layout = formats[inputs[0].dim()]
        model = model.to(memory_format=layout)
        inputs = [inputs[0].to(memory_format=layout), *inputs[1:]]
    modes = {"compile": "default", "compile_to_graph": "reduce-overhead"}
    return torch.compile(model, mode=modes[edit]) if edit in modes else model, inputs


def _autocast(edit, dtype):
    dtype = BF16 if edit == "use_16_bits" else dtype
    return torch.autocast("cuda", dtype or BF16, enabled=dtype is not None)


def inference(model, inputs, edit, autocast=None):
    if isinstance(model, torch.nn.Module):
        model.eval()
    model, inputs = _prepared(model, inputs, edit)

    def step():
        with torch.no_grad(), _autocast(edit, autocast):
            return model(*inputs)

    return step


def mean_square(output):
    return output.square().mean()


def training(model, inputs, edit, autocast=None, loss_of=mean_square, adam=False, reads=False):
    """Makes a step of training. If it `reads`, the host reads the loss at its end."""
    model, inputs = _prepared(model, inputs, edit)
    fused = {"fused": True} if edit == "fuse_optimiser" or adam == "fused" else {}
    if adam:
        fused["capturable"] = edit == "cuda_graph"
        optimiser = torch.optim.AdamW(model.parameters(), 1e-5, **fused)
    else:
        optimiser = torch.optim.SGD(model.parameters(), 1e-5, **fused)

    def step():
        with _autocast(edit, autocast):
            loss = loss_of(model(*inputs))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        if reads and DEVICE == "cuda" and not torch.cuda.is_current_stream_capturing():
            loss.item()

    return step
