// Kernels with one planted cause each. Build with -DFIXED=0, and with -DFIXED=1 for the fixes.
// A comment before each kernel names the kind, and "cause" marks the lines that count as right.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include "../cases/before/prelude.cuh"

constexpr bool fixed = FIXED;  // A pragma does not expand macros.

#define REPEAT(count) for (int k = 0; k < (count); ++k)

// uncoalesced
__global__ void drift(const float* particles, float* out) {
    float x = particles[FIXED ? TID : TID * 8];  // cause
    out[TID] = x * 1.5f;
}

// uncoalesced
__global__ void flip(const float* in, float* out, int size) {
    int x = blockIdx.x * 32 + threadIdx.x % 32, y = blockIdx.y * 8 + threadIdx.x / 32;
    float value = in[y * size + x];
    out[FIXED ? y * size + x : x * size + y] = value;  // cause
}

// uncoalesced
__global__ void every_other(const float* in, float* out) {
    float sum = 0;
    REPEAT(4) sum += in[(TID + k * THREADS) * (FIXED ? 1 : 2)];  // cause
    out[TID] = sum;
}

// uncoalesced
__global__ void table_walk(const unsigned* keys, const float* table, float* out, int rounds) {
    unsigned key = keys[FIXED ? TID / 32 : TID];
    float sum = 0;
    REPEAT(rounds) {
        key = key * 1664525u + 1013904223u;
        sum += table[FIXED ? (key >> 17) * 32 + threadIdx.x % 32 : key >> 12];  // cause
    }
    out[TID] = sum;
}

// uncoalesced
__global__ void chunks(const float* in, float* out, int length) {
    REPEAT(length) {
        int i = FIXED ? blockIdx.x * blockDim.x * length + k * blockDim.x + threadIdx.x : TID * length + k;
        out[i] = in[i] + 1.f;  // cause
    }
}

// bank_conflicts
__global__ void tiled_flip(const float* in, float* out, int size) {
    __shared__ float tile[32][32 + FIXED];
    int x = threadIdx.x % 32, y = threadIdx.x / 32;
    REPEAT(4) tile[y + 8 * k][x] = in[(blockIdx.y * 32 + y + 8 * k) * size + blockIdx.x * 32 + x];
    __syncthreads();
    REPEAT(4) out[(blockIdx.x * 32 + y + 8 * k) * size + blockIdx.y * 32 + x] = tile[x][y + 8 * k];  // cause
}

// bank_conflicts
__global__ void pairs(const float* in, float* out, int rounds) {
    __shared__ float values[1024];
    REPEAT(4) values[threadIdx.x + 256 * k] = in[TID];
    __syncthreads();
    float sum = 0;
    REPEAT(rounds) sum = sum * 0.5f + values[threadIdx.x * (FIXED ? 1 : 2) + k];  // cause
    out[TID] = sum;
}

// bank_conflicts
__global__ void scratch(const float* in, float* out, int rounds) {
    __shared__ float own[256 * 9];
    volatile float* mine = own + threadIdx.x * (8 + FIXED);
    float x = in[TID];
    REPEAT(8) mine[k] = x;
    REPEAT(rounds) {
        mine[k & 7] = x;  // cause
        for (int j = 0; j < 12; ++j) x = x * x * 0.25f + 0.5f;
    }
    out[TID] = x + mine[3];
}

// local_memory
__global__ void tally(const unsigned* keys, float* out, int rounds) {
    unsigned key = keys[TID], packed = 0;
    unsigned counts[8] = {};
    REPEAT(rounds) {
        key = key * 1664525u + 1013904223u;
        if (FIXED) packed += 1u << (key >> 29) * 4;
        else counts[key >> 29]++;  // cause
    }
    REPEAT(8) packed += counts[k] * (k + 1);
    out[TID] = packed;
}

// local_memory
__global__ void window(const float* in, float* out, int rounds) {
    float taps[16];
    REPEAT(16) taps[k] = in[TID + k];
    for (int round = 0; round < rounds; ++round) {
#pragma unroll(fixed ? 16 : 1)
        REPEAT(16) taps[k] = taps[k] * 0.5f + taps[(k + 3) & 15];  // cause
    }
    float sum = 0;
    REPEAT(16) sum += taps[k];
    out[TID] = sum;
}

// local_memory
__global__ void __launch_bounds__(256, FIXED ? 4 : 8) few_spills(const float* in, float* out, int rounds) {
    float state[29];
#pragma unroll
    REPEAT(29) state[k] = in[TID + k * 32];
    for (int round = 0; round < rounds; ++round) {  // cause
#pragma unroll
        REPEAT(29) state[k] = (state[k] * 0.5f + state[(k + 5) % 29]) * 0.7f + 0.1f;  // cause
    }
    float sum = 0;
#pragma unroll
    REPEAT(29) sum += state[k];
    out[TID] = sum;
}

// double_precision
__global__ void ripple(const float* in, float* out) {
    float x = in[TID];
    out[TID] = FIXED ? expf(-0.5f * x) * cosf(6.28f * x) : exp(-0.5 * x) * cos(6.28 * x);  // cause
}

// double_precision
__global__ void blend(const float* in, float* out, int rounds) {
    float x = in[TID], y = 1;
    REPEAT(rounds) {
        for (int j = 0; j < 6; ++j) x = x * y * 0.25f + 0.5f;
        y = FIXED ? y * 0.99f + x * 0.01f : y * 0.99 + x * 0.01;  // cause
    }
    out[TID] = x + y;
}

// double_precision
__global__ void gamma_curve(const float* in, float* out) {
    float x = in[TID];
    out[TID] = FIXED ? powf(x, 2.2f) : pow((double)x, 2.2);  // cause
}

// slow_math
__global__ void unflatten(const unsigned* keys, float* out, int width, int shift, int rounds) {
    int key = keys[TID] >> 1, sum = 0;
    REPEAT(rounds) {
        key = (key * 1664525 + 1013904223) & 0x7fffffff;
        sum += FIXED ? (key >> shift) ^ (key & (width - 1)) : (key / width) ^ (key % width);  // cause
    }
    out[TID] = sum;
}

// slow_math
__global__ void waves(const float* in, float* out, int rounds) {
    float x = in[TID], sum = 0;
    REPEAT(rounds) {
        x += 0.01f;
        sum += FIXED ? __sinf(x) : sinf(x);  // cause
    }
    out[TID] = sum;
}

// slow_math
__global__ void gravity(const float* in, float* out, int rounds) {
    float x = in[TID], force = 0;
    REPEAT(rounds) {
        float dx = x - k * 0.01f, dy = x + k * 0.02f, square = dx * dx + dy * dy + 0.1f;
        float inverse = FIXED ? rsqrtf(square) : 1.f / sqrtf(square);  // cause
        force += dx * inverse * inverse * inverse;
    }
    out[TID] = force;
}

// slow_math
__global__ void ratios(const float* in, float* out, int rounds) {
    float x = in[TID], y = 2;
    REPEAT(rounds) {
        for (int j = 0; j < 8; ++j) x = x * x * 0.25f + 0.5f;
        y = FIXED ? __fdividef(x, y + 1.f) : x / (y + 1.f);  // cause
    }
    out[TID] = y;
}

// atomics
__global__ void histogram(const unsigned* keys, unsigned* bins, int count) {
    __shared__ unsigned near[256];
    if (FIXED) near[threadIdx.x] = 0, __syncthreads();
    for (int i = TID; i < count; i += THREADS) atomicAdd((FIXED ? near : bins) + (keys[i] & 255), 1);  // cause
    if (FIXED) __syncthreads(), atomicAdd(bins + threadIdx.x, near[threadIdx.x]);
}

// atomics
__global__ void block_sum(const float* in, float* out) {
    __shared__ float total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    float value = in[TID];
    if (FIXED) for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (!FIXED || threadIdx.x % 32 == 0) atomicAdd(&total, value);  // cause
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}

// atomics
__global__ void tickets(const unsigned* keys, unsigned* counters, float* out) {
    unsigned key = keys[TID];
    unsigned slot = atomicAdd(counters + (FIXED ? TID : (key & 63) * 64), key);  // cause
    out[TID] = slot;
}

// barrier
__global__ void leader(const float* in, float* out, int rounds) {
    __shared__ float factors[8];
    float x = in[TID];
    REPEAT(rounds) {
        if (FIXED || threadIdx.x < 32) {  // cause
            float factor = x;
            for (int j = 0; j < (FIXED ? 8 : 256); ++j) factor = factor * factor * 0.25f + 0.5f;  // cause
            if (threadIdx.x < 8) factors[threadIdx.x] = factor;
            x += factor;
        }
        __syncthreads();  // cause
        x = x * 0.5f + factors[k & 7];
        __syncthreads();  // cause
    }
    out[TID] = x;
}

// barrier
__global__ void tree_sum(const float* in, float* out) {
    __shared__ float values[1024];
    float value = in[TID];
#if FIXED
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (threadIdx.x % 32 == 0) values[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    value = values[threadIdx.x];
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
#else
    values[threadIdx.x] = value;
    for (int step = blockDim.x / 2; step; step /= 2) {  // cause
        __syncthreads();  // cause
        if (threadIdx.x < step) value = values[threadIdx.x] += values[threadIdx.x + step];  // cause
    }
#endif
    if (threadIdx.x == 0) out[blockIdx.x] = value;
}

// memory_latency
__global__ void stream_sum(const float* in, float* out, int rounds) {
    float sum = 0;
#pragma unroll(fixed ? 16 : 1)
    REPEAT(rounds) sum += in[TID + k * THREADS];  // cause
    out[TID] = sum;
}

// memory_latency
__global__ void indirect(const unsigned* keys, const float* in, float* out, int rounds) {
    float sum = 0;
#pragma unroll(fixed ? 8 : 1)
    REPEAT(rounds) {
        unsigned row = keys[TID / 32 * rounds + k] >> 11;  // cause
        sum += in[row * 32 + threadIdx.x % 32];  // cause
    }
    out[TID] = sum;
}

// async_wait
__global__ void staged(const float4* in, float* out, int rounds) {
    constexpr int STAGES = FIXED ? 4 : 1;
    __shared__ float4 tiles[STAGES][256];
    float sum = 0;
    REPEAT(rounds + STAGES - 1) {
        if (k < rounds) __pipeline_memcpy_async(&tiles[k % STAGES][threadIdx.x], in + TID + k * THREADS, 16);  // cause
        __pipeline_commit();  // cause
        __pipeline_wait_prior(STAGES - 1);  // cause
        float4 tile = tiles[(k + 1) % STAGES][threadIdx.x];
        for (int j = 0; j < 8; ++j) sum = sum * tile.x + tile.y + tile.z * tile.w;
    }
    out[TID] = sum;
}

// divergence
__global__ void escape(const unsigned* keys, float* out) {
    unsigned key = keys[FIXED ? TID / 32 : TID];
    int count = key % 16 == 0 ? 1024 : 64;
    float x = TID * 1e-9f;
    REPEAT(count) x = x * x * 0.25f + 0.5f;  // cause
    out[TID] = x;
}

// divergence
__global__ void odd_even(const float* in, float* out, int rounds) {
    float x = in[TID];
    REPEAT(rounds) x = x * x * 0.2f + 0.3f;
    if ((FIXED ? TID / 32 : TID) & 1) {  // cause
        REPEAT(rounds) x = x * x * 0.25f + 0.5f;  // cause
    } else {  // cause
        REPEAT(rounds) x = fabsf(x * 0.5f - 1.f) * x;  // cause
    }
    out[TID] = x;
}

// instruction_cache
__global__ void unrolled(const float* in, float* out) {
    float a = in[TID], b = 1, c = 2, d = 3;
    for (int round = 0; round < 4; ++round) {  // cause
#pragma unroll(fixed ? 32 : 8192)
        REPEAT(8192) a = a * b + 0.1f, b = b * c + 0.2f, c = c * d + 0.3f, d = d * a + 0.4f;  // cause
        if (a == in[round]) break;
    }
    out[TID] = a + b + c + d;
}

// small_grid
__global__ void half_empty(const float* in, float* out, int count) {
    for (int i = TID; i < count; i += THREADS) {
        float x = in[i];
        REPEAT(256) x = x * x * 0.25f + 0.5f;
        out[i] = x;
    }
}

// small_grid
__global__ void thin_copy(const float* in, float* out, int count) {
    for (int i = TID; i < count; i += THREADS) out[i] = in[i] + 1.f;
}

// tail
__global__ void second_wave(const float* in, float* out, int count) {
    extern __shared__ float unused[];
    for (int i = TID; i < count; i += THREADS) {
        float x = in[i], y = 1;
        REPEAT(256) x = x * y + 0.5f, y = y * 0.5f + 0.1f;
        out[i] = x;
    }
}

// tail
__global__ void __launch_bounds__(1024) third_wave(const float* in, float* out, int count) {
    for (int i = TID; i < count; i += THREADS) {
        float x = in[i];
        REPEAT(512) x = x * x * 0.25f + 0.5f;
        out[i] = x;
    }
}

// imbalance
__global__ void long_rows(const float* in, float* out, int rounds) {
    int count = FIXED ? rounds + rounds * 63 / 512 : blockIdx.x % 512 == 511 ? rounds * 64 : rounds;
    float x = in[TID];
    REPEAT(count) x = x * x * 0.25f + 0.5f;
    out[TID] = x;
}

// imbalance
__global__ void triangle(const float* in, float* out, int rounds) {
    int count = rounds * (FIXED ? gridDim.x / 2 : blockIdx.x);
    float x = in[TID];
    REPEAT(count) x = x * x * 0.25f + 0.5f;
    out[TID] = x;
}

// occupancy
__global__ void tiny_blocks(const float* in, float* out) { out[TID] = in[TID] * 2.f; }

// occupancy
__global__ void big_tile(const float* in, float* out, int rounds) {
    float x = in[TID];
    REPEAT(rounds) x = __sinf(x) * x + 0.5f;
    out[TID] = x;
}

// occupancy
__global__ void __launch_bounds__(256, FIXED ? 8 : 1) rare_path(const float* in, float* out, int rounds) {
    float x = in[TID];
    if (rounds) {
        float state[100];
#pragma unroll
        REPEAT(100) state[k] = in[TID + k * 32];
        for (int round = 0; round < rounds; ++round) {
#pragma unroll
            REPEAT(100) state[k] = state[k] * 0.5f + state[(k + 7) % 100];
        }
#pragma unroll
        REPEAT(100) x += state[k];
    }
    out[TID] = x;
}

__constant__ float weights[1024];
// constant_memory
__global__ void four_ways(const float* in, float* out, int rounds) {
    float x = in[TID];
    int set = (FIXED ? threadIdx.x / 32 : threadIdx.x) % 4 * 256;
    REPEAT(rounds) {
        x = x * 0.5f + weights[set + k];  // cause
        for (int j = 0; j < 4; ++j) x = x * x * 0.25f + 0.5f;
    }
    out[TID] = x;
}

// narrow_access
__global__ void halve(const __half* in, __half* out) {
#if FIXED
    struct alignas(16) Eight { __half2 pairs[4]; } eight = ((const Eight*)in)[TID];
    REPEAT(4) eight.pairs[k] *= __float2half2_rn(0.5f);
    ((Eight*)out)[TID] = eight;
#else
    out[TID] = in[TID] * __float2half(0.5f);  // cause
#endif
}

// narrow_access
__global__ void count_bytes(const unsigned char* in, unsigned* out, int count) {
    unsigned sum = 0;
#if FIXED
    for (int i = TID; i < count / 16; i += THREADS) {
        uint4 word = ((const uint4*)in)[i];
        sum += __popc(word.x) + __popc(word.y) + __popc(word.z) + __popc(word.w);
    }
#else
    for (int i = TID; i < count; i += THREADS) sum += __popc(in[i]);  // cause
#endif
    out[TID] = sum;
}

// narrow_access
__global__ void negate(const float* in, float* out) {
#if FIXED
    float4 four = ((const float4*)in)[TID];
    ((float4*)out)[TID] = {-four.x, -four.y, -four.z, -four.w};
#else
    out[TID] = -in[TID];  // cause
#endif
}

// none
__global__ void doubles_at_dram_peak(const float4* in, float4* out) {
    float4 four = in[TID];
    if (FIXED) out[TID] = {four.x * 0.1f, four.y * 0.1f, four.z * 0.1f, four.w * 0.1f};
    else out[TID] = {float(four.x * 0.1), float(four.y * 0.1), float(four.z * 0.1), float(four.w * 0.1)};
}

// none
__global__ void meant_doubles(const double* in, double* out, int rounds) {
    double x = in[TID], a = 1, b = 2;
    REPEAT(rounds) a = a * x + 0.5, b = b * x + 0.25;
    out[TID] = a + b;
}

// none
__global__ void mix_bits(const unsigned* keys, unsigned* out, int rounds) {
    unsigned a = keys[TID], b = 1;
    REPEAT(rounds) a = __funnelshift_l(a, a, 5) ^ b, b = __funnelshift_l(b, b, 13) ^ a;
    out[TID] = a + b;
}

// none
__global__ void shared_peak(const float* in, float* out, int rounds) {
    __shared__ float values[1024];
    REPEAT(4) values[threadIdx.x + 256 * k] = in[TID];
    __syncthreads();
    float sum = 0;
    REPEAT(rounds) sum = sum * 0.5f + values[threadIdx.x + k];
    out[TID] = sum;
}

int main() {
    Buffers b;
    unsigned* words = (unsigned*)b.out;
    drift<<<1 << 15, 256>>>(b.in, b.out);
    flip<<<dim3(128, 512), 256>>>(b.in, b.out, 4096);
    every_other<<<1 << 15, 256>>>(b.in, b.out);
    table_walk<<<2112, 256>>>(b.keys, b.in, b.out, 64);
    chunks<<<8192, 256>>>(b.in, b.out, 16);
    tiled_flip<<<dim3(256, 256), 256>>>(b.in, b.out, 8192);
    pairs<<<4224, 256>>>(b.in, b.out, 512);
    scratch<<<4224, 256>>>(b.in, b.out, 64);
    tally<<<4224, 256>>>(b.keys, b.out, 128);
    window<<<4224, 256>>>(b.in, b.out, 32);
    few_spills<<<4224, 256>>>(b.in, b.out, 64);
    ripple<<<1 << 16, 256>>>(b.in, b.out);
    blend<<<4224, 256>>>(b.in, b.out, 128);
    gamma_curve<<<1 << 16, 256>>>(b.in, b.out);
    unflatten<<<4224, 256>>>(b.keys, b.out, 1024, 10, 128);
    waves<<<4224, 256>>>(b.in, b.out, 128);
    gravity<<<4224, 256>>>(b.in, b.out, 128);
    ratios<<<4224, 256>>>(b.in, b.out, 128);
    histogram<<<1056, 256>>>(b.keys, words, 1 << 22);
    block_sum<<<8192, 256>>>(b.in, b.out);
    tickets<<<8192, 256>>>(b.keys, words, b.in + (1 << 25));
    leader<<<1056, 1024>>>(b.in, b.out, 16);
    tree_sum<<<16384, 1024>>>(b.in, b.out);
    stream_sum<<<1056, 128>>>(b.in, b.out, 256);
    indirect<<<1056, 256>>>(b.keys, b.in, b.out, 128);
    staged<<<264, 256>>>((float4*)b.in, b.out, 192);
    escape<<<8448, 256>>>(b.keys, b.out);
    odd_even<<<4224, 256>>>(b.in, b.out, 512);
    unrolled<<<528, 128>>>(b.in, b.out);
    half_empty<<<FIXED ? 264 : 80, 1024>>>(b.in, b.out, 1 << 22);
    thin_copy<<<FIXED ? 4224 : 132, 128>>>(b.in, b.out, 1 << 24);
    cudaFuncSetAttribute(second_wave, cudaFuncAttributeMaxDynamicSharedMemorySize, 150 << 10);
    second_wave<<<FIXED ? 132 : 150, 1024, 150 << 10>>>(b.in, b.out, 132 * 150 * 256);
    third_wave<<<FIXED ? 528 : 540, 1024>>>(b.in, b.out, 528 * 540 * 16);
    long_rows<<<2048, 256>>>(b.in, b.out, 512);
    triangle<<<132, 1024>>>(b.in, b.out, 128);
    tiny_blocks<<<FIXED ? 1 << 15 : 1 << 18, FIXED ? 256 : 32>>>(b.in, b.out);
    cudaFuncSetAttribute(big_tile, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10);
    big_tile<<<8448, 128, FIXED ? 0 : 100 << 10>>>(b.in, b.out, 256);
    rare_path<<<1 << 16, 256>>>(b.in, b.out, 0);
    four_ways<<<4224, 256>>>(b.in, b.out, 128);
    halve<<<FIXED ? 1 << 15 : 1 << 18, 256>>>((__half*)b.in, (__half*)b.out);
    count_bytes<<<1056, 256>>>((unsigned char*)b.in, words, 1 << 28);
    negate<<<FIXED ? 1 << 15 : 1 << 17, 256>>>(b.in, b.out);
    doubles_at_dram_peak<<<1 << 16, 256>>>((float4*)b.in, (float4*)b.out);
    meant_doubles<<<4224, 256>>>((double*)b.in, (double*)b.out, 1024);
    mix_bits<<<4224, 256>>>(b.keys, words, 512);
    shared_peak<<<4224, 256>>>(b.in, b.out, 512);
}
