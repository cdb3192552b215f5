// Bank conflicts of several widths, each with its cure, and two that padding the rows cannot cure.
#include <cuda_fp16.h>
#include <mma.h>

#include "harness.cuh"

using namespace nvcuda;

constexpr int BLOCKS = 2112, THREADS = 256, ROUNDS = 256;

__device__ float total(float4 v) { return v.x + v.y + v.z + v.w; }
__device__ float total(float v) { return v; }
__device__ double total(double v) { return v; }

// Each lane walks along its own row of a tile, so a warp reads a column.
template <class T, int PADDING, bool SWIZZLED, class Sum>
__global__ void walk_rows(const T* in, Sum* out, int rounds) {
    __shared__ T tile[32][32 + PADDING];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int row = warp; row < 32; row += THREADS / 32)
        tile[row][SWIZZLED ? lane ^ row : lane] = in[(blockIdx.x * 32 + row) * 32 + lane];
    __syncthreads();
    Sum sum = 0;
    for (int round = 0; round < rounds; ++round) {
        int column = (warp + round) % 32u;
        sum = sum * Sum(0.5) + total(tile[lane][SWIZZLED ? column ^ lane : column]);
    }
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

template <int PADDING>
__global__ void multiply_tiles(const half* in, float* out, int rounds) {
    __shared__ alignas(32) half tile[128][64 + PADDING];
    for (int i = threadIdx.x * 8; i < 128 * 64; i += THREADS * 8)
        *(uint4*)&tile[i / 64][i % 64] = *(const uint4*)&in[blockIdx.x * 128 * 64 + i];
    __syncthreads();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    int warp = threadIdx.x / 32;
    for (int round = 0; round < rounds; ++round) {
        wmma::load_matrix_sync(a, &tile[16 * warp][round % 4u * 16], 64 + PADDING);
        wmma::load_matrix_sync(b, &tile[round / 4u % 8 * 16][round % 4u * 16], 64 + PADDING);
        wmma::mma_sync(sum, a, b, sum);
    }
    wmma::store_matrix_sync(out + (blockIdx.x * 8 + warp) * 256, sum, 16, wmma::mem_row_major);
}

// A warp reads one row, with its lanes STRIDE apart. SKEWED leaves a gap after every 32 words of the row.
template <int STRIDE, int PADDING, bool SKEWED>
__global__ void decimate(const float* in, float* out, int rounds) {
    constexpr int LENGTH = 32 * STRIDE;
    __shared__ float tile[8][LENGTH + (SKEWED ? STRIDE : PADDING)];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int i = lane; i < LENGTH; i += 32) tile[warp][SKEWED ? i + i / 32 : i] = in[(blockIdx.x % 64 * 8 + warp) * LENGTH + i];
    __syncthreads();
    int column = lane * STRIDE + warp % STRIDE;
    if (SKEWED) column += column / 32;
    float sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; round += 8) {
        for (int row = 0; row < 8; ++row) sum = sum * 0.5f + tile[row][column];
        __syncwarp();
    }
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

template <int STRIDE>
void launch_decimate(const float* in, int rounds) {
    Output<float> out(BLOCKS * THREADS);
    decimate<STRIDE, 0, false><<<BLOCKS, THREADS>>>(in, out, rounds);
    out.check("decimate");
    decimate<STRIDE, 1, false><<<BLOCKS, THREADS>>>(in, out, rounds);
    out.check("decimate, rows padded");
    decimate<STRIDE, 0, true><<<BLOCKS, THREADS>>>(in, out, rounds);
    out.check("decimate, skewed");
}

int main() {
    float* in = random_array(BLOCKS * 4096);
    Output<float> quads(BLOCKS * THREADS);
    walk_rows<float4, 0, false, float><<<BLOCKS, THREADS>>>((float4*)in, quads, ROUNDS);
    quads.check("float4");
    walk_rows<float4, 1, false, float><<<BLOCKS, THREADS>>>((float4*)in, quads, ROUNDS);
    quads.check("float4, padded");
    walk_rows<float4, 0, true, float><<<BLOCKS, THREADS>>>((float4*)in, quads, ROUNDS);
    quads.check("float4, swizzled");

    half* halves = random_array<half>(BLOCKS * 128 * 64);
    Output<float> products(BLOCKS * 8 * 256);
    multiply_tiles<0><<<BLOCKS, THREADS>>>(halves, products, ROUNDS / 2);
    products.check("wmma");
    multiply_tiles<8><<<BLOCKS, THREADS>>>(halves, products, ROUNDS / 2);
    products.check("wmma, padded");

    double* wide = random_array<double>(BLOCKS * 1024);
    Output<double> doubles(BLOCKS * THREADS);
    walk_rows<double, 0, false, double><<<BLOCKS, THREADS>>>(wide, doubles, ROUNDS);
    doubles.check("double");
    walk_rows<double, 1, false, double><<<BLOCKS, THREADS>>>(wide, doubles, ROUNDS);
    doubles.check("double, padded");

    launch_decimate<2>(in, 4 * ROUNDS);
    launch_decimate<32>(in, ROUNDS);
}
