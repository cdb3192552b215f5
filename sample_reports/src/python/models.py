"""Small PyTorch models, to check what fusing is estimated to save against what it does save.

    python models.py time [MODEL]...       prints the kernel time of a step, eager and compiled
    ncu --profile-from-start off --nvtx ... python models.py eager|compiled [MODEL]...

Under ncu, each model's step is in an NVTX range with the model's name. For `adamw`, compiled
means `fused=True`.
"""

import statistics
import sys

import torch
import torch.nn.functional as F
import torchvision
from torch import nn

MODELS = {}


def model(build):
    """`build` returns a step. If the step returns a loss, its gradients are accumulated too."""
    MODELS[build.__name__] = build
    return build


def data(*shape, dtype=torch.bfloat16):
    return torch.randn(*shape, dtype=dtype)


def linear(inputs, outputs):
    return nn.Linear(inputs, outputs, bias=False).bfloat16()


def loss_of(output):
    return output.float().square().mean()


def rms_norm(x, weight):
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def residual_block(channels):
    layers = []
    for _ in range(2):
        layers += [nn.Conv2d(channels, channels, 3, padding=1, bias=False)]
        layers += [nn.BatchNorm2d(channels), nn.ReLU()]
    return nn.Sequential(*layers[:-1]).bfloat16().to(memory_format=torch.channels_last)


def images(*shape):
    return data(*shape).contiguous(memory_format=torch.channels_last)


@model
def written_gelu():
    up, down, x = linear(1024, 4096), linear(4096, 1024), data(8192, 1024)

    def step():
        h = up(x)
        return x + down(0.5 * h * (1 + torch.tanh(0.7978845608 * (h + 0.044715 * h.pow(3)))))

    return torch.no_grad()(step)


@model
def encoder_training():
    layer = nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
    encoder, x = nn.TransformerEncoder(layer, 2).bfloat16(), data(32, 256, 512)
    return lambda: encoder(x).square().mean()


@model
def residual_inference():
    blocks, x = [residual_block(128).eval() for _ in range(3)], images(64, 128, 56, 56)

    def step():
        h = x
        for block in blocks:
            h = F.relu(h + block(h))
        return h

    return torch.no_grad()(step)


@model
def large_products():
    layers, x = nn.Sequential(*(linear(4096, 4096) for _ in range(10))), data(8192, 4096)
    return torch.no_grad()(lambda: layers(x))


@model
def written_lstm():
    of_input, of_state, xs = linear(512, 2048), linear(512, 2048), data(6, 256, 512)

    def step():
        h = c = torch.zeros_like(xs[0])
        for x in xs:
            i, f, g, o = (of_input(x) + of_state(h)).chunk(4, 1)
            c = torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(g)
            h = torch.sigmoid(o) * torch.tanh(c)
        return h

    return torch.no_grad()(step)


@model
def plain_mlp_training():
    layers = [each for _ in range(4) for each in (nn.Linear(2048, 2048), nn.ReLU())]
    mlp, x = nn.Sequential(*layers).bfloat16(), data(8192, 2048)
    return lambda: loss_of(mlp(x))


@model
def heat_equation():
    start = data(4096, 4096, dtype=torch.float32)

    def step():
        u = start
        middle = u[1:-1, 1:-1]
        around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
        new = middle + 0.2 * (around - 4 * middle)
        return new, (new - middle).abs().max()

    return torch.no_grad()(step)


@model
def unet_block():
    def block():
        return [nn.GroupNorm(32, 256), nn.SiLU(), nn.Conv2d(256, 256, 3, padding=1)]

    first, second = nn.Sequential(*block()).bfloat16(), nn.Sequential(*block()).bfloat16()
    x, shift = data(16, 256, 64, 64), data(16, 256, 1, 1)
    return torch.no_grad()(lambda: (x + second(first(x) + shift)) / 2**0.5)


@model
def llama_block():
    qkv, out = linear(2048, 6144), linear(2048, 2048)
    gate, up, down = linear(2048, 5632), linear(2048, 5632), linear(5632, 2048)
    x, weight, cos, sin = data(4, 1024, 2048), data(2048), data(1024, 128), data(1024, 128)

    def rotate(t):
        return t * cos + torch.cat((-t[..., 64:], t[..., :64]), -1) * sin

    def step():
        q, k, v = qkv(rms_norm(x, weight)).view(4, 1024, 3, 16, 128).permute(2, 0, 3, 1, 4)
        heads = F.scaled_dot_product_attention(rotate(q), rotate(k), v, is_causal=True)
        h = x + out(heads.transpose(1, 2).reshape(x.shape))
        normed = rms_norm(h, weight)
        return h + down(F.silu(gate(normed)) * up(normed))

    return torch.no_grad()(step)


@model
def written_attention_training():
    qkv, x = linear(768, 2304), data(16, 512, 768)
    future = torch.ones(512, 512, dtype=torch.bool).triu(1)

    def step():
        q, k, v = qkv(x).view(16, 512, 3, 12, 64).permute(2, 0, 3, 1, 4)
        scores = (q @ k.transpose(-2, -1) / 8).masked_fill(future, float("-inf"))
        return loss_of(F.dropout(scores.softmax(-1), 0.1) @ v)

    return step


@model
def residual_training():
    blocks, x = [residual_block(64) for _ in range(2)], images(64, 64, 56, 56)

    def step():
        h = x
        for block in blocks:
            h = F.relu(h + block(h))
        return loss_of(h)

    return step


@model
def autocast_training():
    layers = [nn.LayerNorm(768), nn.Linear(768, 3072), nn.GELU(), nn.Linear(3072, 768)]
    block, head = nn.Sequential(*layers, nn.Dropout(0.1)), nn.Linear(768, 8192)
    x, labels = data(8192, 768, dtype=torch.float32), torch.randint(8192, (8192,))

    def step():
        with torch.autocast(x.device.type, torch.bfloat16):
            return F.cross_entropy(head(x + block(x)), labels)

    return step


@model
def radiance_field():
    layers = [nn.Linear(48, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 4)]
    mlp, points = nn.Sequential(*layers), data(4096, 64, 3, dtype=torch.float32)

    def step():
        waves = [wave(points * 2.0**n) for n in range(8) for wave in (torch.sin, torch.cos)]
        field = mlp(torch.cat(waves, -1))
        opacity = 1 - torch.exp(-F.softplus(field[..., 3]) * 0.05)
        return (opacity[..., None] * torch.sigmoid(field[..., :3])).sum(1)

    return torch.no_grad()(step)


@model
def mixer_inference():
    norm, x = nn.LayerNorm(512).bfloat16(), data(64, 256, 512)
    tokens = nn.Sequential(nn.Linear(256, 1024), nn.GELU(), nn.Linear(1024, 256)).bfloat16()
    channels = nn.Sequential(nn.Linear(512, 2048), nn.GELU(), nn.Linear(2048, 512)).bfloat16()

    def step():
        h = x
        for _ in range(2):
            h = h + tokens(norm(h).transpose(1, 2)).transpose(1, 2)
            h = h + channels(norm(h))
        return h

    return torch.no_grad()(step)


@model
def gated_mlp_training():
    gate, up, down = linear(1024, 2816), linear(1024, 2816), linear(2816, 1024)
    x, weight = data(8192, 1024).requires_grad_(), data(1024).requires_grad_()

    def step():
        normed = rms_norm(x, weight)
        return loss_of(x + down(F.silu(gate(normed)) * up(normed)))

    return step


@model
def large_products_training():
    layers, x = nn.Sequential(*(linear(4096, 4096) for _ in range(4))), data(8192, 4096)
    return lambda: layers(x).sum()


def vision(build, batch, is_training):
    network, x = build().bfloat16().train(is_training), data(batch, 3, 224, 224)
    labels = torch.randint(1000, (batch,))
    if is_training:
        return lambda: F.cross_entropy(network(x), labels)
    return torch.no_grad()(lambda: network(x))


@model
def resnet18_training():
    return vision(torchvision.models.resnet18, 64, is_training=True)


@model
def mobilenet_inference():
    return vision(torchvision.models.mobilenet_v2, 128, is_training=False)


@model
def convnext_inference():
    return vision(torchvision.models.convnext_tiny, 32, is_training=False)


def adamw_step(is_fused):
    """An update of 38 million parameters, with no forward or backward pass."""
    with torch.device("cuda"):
        weights = [data(*shape, dtype=torch.float32) for shape in [(1024, 3072), (1024,)] * 12]
    for weight in weights:
        weight.grad = torch.randn_like(weight)
    return torch.optim.AdamW(weights, fused=is_fused or None).step


def warm_step(name, compiled):
    torch.manual_seed(0)
    if name == "adamw":
        forward = adamw_step(is_fused=compiled)
    else:
        with torch.device("cuda"):
            forward = MODELS[name]()
        forward = torch.compile(forward) if compiled else forward

    def step():
        output = forward()
        if isinstance(output, torch.Tensor) and output.requires_grad:
            output.backward()

    for _ in range(3):
        step()
    torch.cuda.synchronize()
    return step


def kernel_ns(step):
    """The summed time of one step's kernels. It is the median of five steps."""
    sums = []
    for _ in range(5):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            step()
            torch.cuda.synchronize()
        on_gpu = [each for each in profile.events() if each.device_type.name == "CUDA"]
        others = ("Memcpy", "Memset", "Optimizer.")
        kernels = [each for each in on_gpu if not each.name.startswith(others)]
        sums.append(1000 * sum(each.device_time for each in kernels))
    return round(statistics.median(sums))


def main(mode, *names):
    # A range holds only the launches of the thread that opened it.
    torch.autograd.set_multithreading_enabled(False)
    for name in names or [*MODELS, "adamw"]:
        torch.compiler.reset()
        if mode == "time":
            times = (kernel_ns(warm_step(name, compiled)) for compiled in (False, True))
            print(name, *times, sep="\t", flush=True)
        else:
            step = warm_step(name, mode == "compiled")
            with torch.cuda.profiler.profile(), torch.cuda.nvtx.range(name):
                step()
                torch.cuda.synchronize()


if __name__ == "__main__":
    main(*sys.argv[1:])
