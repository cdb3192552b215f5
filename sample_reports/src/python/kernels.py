"""A Triton kernel with a strided load and a Numba kernel with accidental doubles, each before its fix."""

import math

import numpy as np
import torch
import triton
import triton.language as tl
from numba import cuda, float32

SIDE = 4096


@triton.jit
def column_norms(matrix, norms, SIDE: tl.constexpr):
    column = tl.program_id(0)
    values = tl.load(matrix + tl.arange(0, SIDE) * SIDE + column)
    tl.store(norms + column, tl.sqrt(tl.sum(values * values)))


@triton.jit
def column_norms_tiled(matrix, norms, SIDE: tl.constexpr):
    columns = tl.program_id(0) * 16 + tl.arange(0, 16)
    squares = tl.zeros((512, 16), tl.float32)
    for top in range(0, SIDE, 512):
        values = tl.load(matrix + (top + tl.arange(0, 512))[:, None] * SIDE + columns[None, :])
        squares += values * values
    tl.store(norms + columns, tl.sqrt(tl.sum(squares, axis=0)))


@cuda.jit(lineinfo=True)
def relax(values, out):
    i = cuda.grid(1)
    x = values[i]
    for _ in range(4):
        x = 0.5 * x + math.exp(-0.25 * x)
    out[i] = x


@cuda.jit(lineinfo=True)
def relax_in_floats(values, out):
    i = cuda.grid(1)
    x = values[i]
    for _ in range(4):
        x = float32(0.5) * x + math.exp(float32(-0.25) * x)
    out[i] = x


host = np.random.default_rng(0).random((SIDE, SIDE), dtype=np.float32)
matrix = torch.from_numpy(host).cuda()
for kernel, programs in ((column_norms, SIDE), (column_norms_tiled, SIDE // 16)):
    norms = torch.empty(SIDE, device="cuda")
    kernel[(programs,)](matrix, norms, SIDE, num_warps=8)
    np.testing.assert_allclose(norms.cpu(), np.linalg.norm(host, axis=0), rtol=1e-3)

values = cuda.to_device(host.ravel())
results = []
for kernel in (relax, relax_in_floats):
    out = cuda.device_array_like(values)
    kernel[values.size // 256, 256](values, out)
    results.append(out.copy_to_host())
np.testing.assert_allclose(*results, rtol=1e-4)
