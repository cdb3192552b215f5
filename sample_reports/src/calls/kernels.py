"""Single calls whose kernels ncu captures, each in an NVTX range of its name.

    ncu --set full --clock-control none --profile-from-start off --nvtx -o kernels python kernels.py

With the argument `time`, it prints the kernels' time of each call, before and after its edit.
"""

import sys

import torch
import torch.nn.functional as F

BF16, FP32 = torch.bfloat16, torch.float32


def random(*shape, dtype=BF16):
    return torch.randn(*shape, dtype=dtype, device="cuda")


def product(m, n, k, dtype=BF16, tf32=False):
    x, weight = random(m, k, dtype=dtype), random(n, k, dtype=dtype)

    def call():
        torch.set_float32_matmul_precision("high" if tf32 else "highest")
        return F.linear(x, weight)

    return call


def calling(function, *tensors):
    return lambda: function(*tensors)


def convolution(layout):
    x, weight = random(64, 128, 56, 56), random(128, 128, 3, 3)
    tensors = (each.to(memory_format=layout) for each in (x, weight))
    return calling(lambda x, weight: F.conv2d(x, weight, padding=1), *tensors)


def calls():
    """Gives each call, and the same after its edit if it has one."""
    heads = [random(8, 16, 2048, 128) for _ in range(3)]
    x, statistics = random(64, 64, 112, 112), torch.ones(2, 64, device="cuda")
    return {
        "fp32": (product(4096, 4096, 1024, FP32), product(4096, 4096, 1024, FP32, True)),
        "aligned": (product(8192, 8192, 4096), None),
        "odd_columns": (product(4096, 5001, 1024), product(4096, 5056, 1024)),
        "even_depth": (product(8192, 1024, 2730), product(8192, 1024, 2752)),
        "transposed": (calling(lambda x: x.t().contiguous(), random(8192, 4096)), None),
        "nchw": (convolution(torch.contiguous_format), convolution(torch.channels_last)),
        "small": (product(128, 256, 512), None),
        "softmax": (calling(lambda x: x.softmax(-1), random(32, 1024, 1024)), None),
        "fp32_few_rows": (product(4, 8192, 8192, FP32), product(4, 8192, 8192, FP32, True)),
        "fp32_narrow": (product(1 << 20, 64, 64, FP32), product(1 << 20, 64, 64, FP32, True)),
        "tf32": (product(4096, 4096, 4096, FP32, True), product(4096, 4096, 4096)),
        "tf32_odd": (product(8192, 1501, 1001, FP32, True), product(8192, 1536, 1024, FP32, True)),
        "attention": (calling(F.scaled_dot_product_attention, *heads), None),
        "add": (calling(torch.add, x, x.clone()), None),
        "bias": (calling(torch.add, x, random(64, 1, 1)), None),
        "batch_norm": (calling(F.batch_norm, x, *statistics), None),
        "fourfold": (product(8192, 1500, 1500), product(8192, 1536, 1536)),
        "fp32_small": (product(128, 128, 128, FP32), product(128, 128, 128, FP32, True)),
        "few_rows": (product(8, 8192, 8192), None),
        "sliced": (calling(lambda x: x[:, :1024].contiguous(), random(32768, 3072)), None),
        "layer_norm": (calling(lambda x: F.layer_norm(x, [768]), random(32768, 768)), None),
    }


def kernels_ns(call):
    call()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        for _ in range(5):
            call()
        torch.cuda.synchronize()
    return round(200 * sum(each.device_time_total for each in profiler.key_averages()))


def main():
    for name, (before, after) in calls().items():
        if sys.argv[1:] == ["time"]:
            print(name, kernels_ns(before), kernels_ns(after) if after else "", sep="\t")
            continue
        before()
        with torch.cuda.profiler.profile(), torch.cuda.nvtx.range(name):
            before()


if __name__ == "__main__":
    main()
