// Everyday kernels with one planted cause each, marked and built as in ../more_cases.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <type_traits>

#include "../cases/before/prelude.cuh"

constexpr bool fixed = FIXED;  // A pragma does not expand macros.

#define REPEAT(count) for (int k = 0; k < (count); ++k)

// uncoalesced
__global__ void naive_product(const float* a, const float* b, float* c, int n) {
    int fast = blockIdx.x * 32 + threadIdx.x, slow = blockIdx.y * 8 + threadIdx.y;
    int row = FIXED ? slow : fast, column = FIXED ? fast : slow;
    float sum = 0;
    REPEAT(n) sum += a[row * n + k] * b[k * n + column];  // cause
    c[row * n + column] = sum;
}

// uncoalesced
__global__ void heat(const float* in, float* out, int n) {
    int fast = blockIdx.x * 32 + threadIdx.x + 1, slow = blockIdx.y * 8 + threadIdx.y + 1;
    int i = FIXED ? slow * n + fast : fast * n + slow;
    float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n];  // cause
    out[i] = 0.6f * in[i] + 0.1f * around;  // cause
}

struct Body { float x, y, z, vx, vy, vz, mass, charge, radius, age, spin, heat; };
// uncoalesced
__global__ void advance(float* data, float step) {
#if FIXED
    REPEAT(3) data[k * THREADS + TID] += step * data[(k + 3) * THREADS + TID];
#else
    Body& body = ((Body*)data)[TID];
    body.x += step * body.vx;  // cause
    body.y += step * body.vy;  // cause
    body.z += step * body.vz;  // cause
#endif
}

// uncoalesced
__global__ void lookup_rows(const unsigned* keys, const float* table, float* out) {
    float sum = 0;
    if (FIXED) REPEAT(32) sum += table[(keys[TID / 32 * 32 + k] >> 12) * 32 + threadIdx.x % 32];
    else REPEAT(32) sum += table[(keys[TID] >> 12) * 32 + k];  // cause
    out[TID] = sum;
}

// bank_conflicts
__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
    __shared__ float left[32][32], right[32][32 + FIXED];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int tile = 0; tile < n; tile += 32) {
        left[y][x] = a[(blockIdx.y * 32 + y) * n + tile + x];
        right[y][x] = b[(blockIdx.x * 32 + y) * n + tile + x];
        __syncthreads();
        REPEAT(32) sum += left[y][k] * right[x][k];  // cause
        __syncthreads();
    }
    c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}

// bank_conflicts
__global__ void private_bins(const unsigned* keys, unsigned* out, int rounds) {
    __shared__ unsigned bins[128 * 16];
    auto bin = [&](int k) -> unsigned& { return bins[FIXED ? k * 128 + threadIdx.x : threadIdx.x * 16 + k]; };
    REPEAT(16) bin(k) = 0;
    unsigned key = keys[TID], sum = 0;
    REPEAT(rounds) bin((key = key * 1664525u + 1013904223u) >> 28)++;  // cause
    REPEAT(16) sum += bin(k) * k;
    out[TID] = sum;
}

// bank_conflicts
__global__ void scan_rows(const float* in, float* out) {
    __shared__ float rows[128][64 + FIXED];
    REPEAT(64) rows[2 * k + threadIdx.x / 64][threadIdx.x % 64] = in[blockIdx.x * 8192 + k * 128 + threadIdx.x];
    __syncthreads();
    float sum = 0;
#pragma unroll 1
    REPEAT(64) rows[threadIdx.x][k] = sum += rows[threadIdx.x][k];  // cause
    __syncthreads();
    REPEAT(64) out[blockIdx.x * 8192 + k * 128 + threadIdx.x] = rows[2 * k + threadIdx.x / 64][threadIdx.x % 64];
}

// local_memory
__global__ void median(const float* in, float* out) {
    float v[9];
    REPEAT(9) v[k] = in[TID + k];
#pragma unroll(fixed ? 8 : 1)
    for (int pass = 0; pass < 5; ++pass) {
#pragma unroll(fixed ? 8 : 1)
        REPEAT(8 - pass) {
            float low = fminf(v[k], v[k + 1]), high = fmaxf(v[k], v[k + 1]);  // cause
            v[k] = low, v[k + 1] = high;  // cause
        }
    }
    out[TID] = v[4];
}

// local_memory
__global__ void pick_axis(const unsigned* keys, const float* in, float* out, int rounds) {
    float point[3] = {in[TID], in[TID + 1], in[TID + 2]}, sum = 0;
    unsigned key = keys[TID];
    REPEAT(rounds) {
        key = key * 1664525u + 1013904223u;
        unsigned axis = __umulhi(key, 3);
        sum = sum * 0.5f + (FIXED ? (axis == 0 ? point[0] : axis == 1 ? point[1] : point[2]) : point[axis]);  // cause
    }
    out[TID] = sum;
}

// double_precision
__global__ void gelu(const float4* in, float4* out) {
    float4 v = in[TID];
    for (float* x = &v.x; x <= &v.w; ++x) {
        if (FIXED) *x = 0.5f * *x * (1.0f + tanhf(0.79788f * (*x + 0.044715f * *x * *x * *x)));
        else *x = 0.5 * *x * (1.0 + tanh(0.79788 * (*x + 0.044715 * *x * *x * *x)));  // cause
    }
    out[TID] = v;
}

// double_precision
__global__ void distances(const float* in, float* out, int count) {
    float x = in[TID], sum = 0;
    REPEAT(count) {
        float d = x - in[k];
        sum += FIXED ? 1.0f / sqrtf(d * d + 0.01f) : 1.0 / sqrt(d * d + 0.01);  // cause
    }
    out[TID] = sum;
}

// double_precision
__global__ void fractal(float* out, int rounds) {
    using Real = std::conditional_t<FIXED, float, double>;
    Real cx = TID * Real(1e-8), cy = 0.1f, x = 0, y = 0;
    REPEAT(rounds) {
        Real next = x * x - y * y + cx;  // cause
        y = 2 * x * y + cy, x = next;  // cause
    }
    out[TID] = x + y;
}

// slow_math
__global__ void permute(const float* in, float* out, long long a, long long b, long long c) {
    long long i = TID;
    if (FIXED) a = 64, b = 32, c = 16;
    long long x = i % a, y = i / a % b, z = i / a / b % c, w = i / a / b / c;  // cause
    out[((w * b + y) * c + z) * a + x] = in[i];
}

// slow_math
__global__ void entropy(const float* in, float* out, int rounds) {
    float p = in[TID], sum = 0;
    REPEAT(rounds) {
        p = p * 0.999f + 0.0005f;
        sum -= p * (FIXED ? __logf(p) : logf(p));  // cause
    }
    out[TID] = sum;
}

// slow_math
__global__ void sigmoid_layers(const float* in, float* out, int rounds) {
    float x = in[TID];
    REPEAT(rounds) x = FIXED ? __fdividef(1.f, 1.f + __expf(-x)) : 1.f / (1.f + expf(-x));  // cause
    out[TID] = x;
}

// slow_math
__global__ void wrap_phase(const float* in, float* out, int rounds) {
    float phase = in[TID];
    REPEAT(rounds) {
        phase = phase * 7.f + 3.f;
        phase = FIXED ? phase - 6.28f * floorf(phase * (1 / 6.28f)) : fmodf(phase, 6.28f);  // cause
    }
    out[TID] = phase;
}

// slow_math
__global__ void ring_index(const float* in, float* out, unsigned size, int rounds) {
    __shared__ float ring[1024];
    REPEAT(4) ring[threadIdx.x + 256 * k] = in[TID];
    __syncthreads();
    float sum = 0;
    REPEAT(rounds) sum += ring[(threadIdx.x + 33 * k) % (FIXED ? 1024 : size)];  // cause
    out[TID] = sum;
}

// atomics
__global__ void largest(const unsigned* keys, unsigned* out) {
    float value = keys[TID] * 1e-9f;
    if (FIXED) for (int step = 16; step; step /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, step));
    if (FIXED && (threadIdx.x % 32 || value <= __uint_as_float(*out))) return;
    unsigned seen = *out, assumed;
    do {  // cause
        assumed = seen;
        seen = atomicCAS(out, assumed, __float_as_uint(fmaxf(value, __uint_as_float(assumed))));  // cause
    } while (assumed != seen);  // cause
}

// atomics
__global__ void centroids(const unsigned* keys, const float* in, float* sums) {
    float* copy = sums + (FIXED ? blockIdx.x % 1024 * 1024 : 0);
    atomicAdd(copy + (keys[TID] & 1023), in[TID]);  // cause
}

// atomics
__global__ void dot_by_warps(const float4* a, const float4* b, float* total) {
    float4 x = a[TID], y = b[TID];
    float sum = x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) atomicAdd(total + (FIXED ? blockIdx.x : 0), sum);  // cause
}

// barrier
__global__ void serial_scan(const float* in, float* out) {
    __shared__ float values[256];
    float value = in[TID];
#if FIXED
    for (int step = 1; step < 32; step *= 2) value += (threadIdx.x % 32 >= step) * __shfl_up_sync(~0u, value, step);
    if (threadIdx.x % 32 == 31) values[threadIdx.x / 32] = value;
    __syncthreads();
    REPEAT(threadIdx.x / 32) value += values[k];
    out[TID] = value;
#else
    values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x == 0)  // cause
        for (int k = 1; k < blockDim.x; ++k) values[k] += values[k - 1];  // cause
    __syncthreads();  // cause
    out[TID] = values[threadIdx.x];
#endif
}

// barrier
__global__ void __launch_bounds__(1024) relax_rows(const float* in, float* out, int rounds) {
    __shared__ volatile float cells[1024];
    float x = in[TID];
    REPEAT(rounds) {
        cells[threadIdx.x] = x;
        if (FIXED) __syncwarp(); else __syncthreads();  // cause
        x = 0.5f * (x + cells[threadIdx.x ^ 1]);
        if (FIXED) __syncwarp(); else __syncthreads();  // cause
    }
    out[TID] = x;
}

// barrier
__global__ void take_turns(const float* in, float* out, int rounds) {
    float x = in[TID];
    REPEAT(rounds) {
        int count = (threadIdx.x / 32 + k) % 16 == 0 ? 512 : 8;
        for (int j = 0; j < count; ++j) x = x * x * 0.25f + 0.5f;  // cause
        if (!FIXED) __syncthreads();  // cause
    }
    out[TID] = x;
}

// memory_latency
__global__ void follow_links(const unsigned* keys, unsigned* out, int hops) {
    constexpr int CHAINS = FIXED ? 4 : 1;
    unsigned at[CHAINS], sum = 0;
    REPEAT(CHAINS) at[k] = (TID / 32 * 4 + k) * 2654435761u;
    for (int hop = 0; hop < hops / CHAINS; ++hop)
        REPEAT(CHAINS) sum += at[k] = __shfl_sync(~0u, keys[((at[k] + hop * 4099) >> 11) * 32 + threadIdx.x % 32], 0) + TID / 32 * 8192;  // cause
    out[TID] = sum;
}

// memory_latency
__global__ void may_alias(const float* in, float* out, int rounds) {
#if FIXED
    for (int round = 0; round < rounds; round += 8) {
        float values[8];
        REPEAT(8) values[k] = in[TID + (round + k) * THREADS];
        REPEAT(8) out[TID + (round + k) * THREADS] = values[k] * 3.f;
    }
#else
    REPEAT(rounds) out[TID + k * THREADS] = in[TID + k * THREADS] * 3.f;  // cause
#endif
}

// memory_latency
__global__ void column_max(const float* in, float* out, int rows) {
    float most = 0;
#pragma unroll(fixed ? 16 : 2)
    REPEAT(rows) most = fmaxf(most, in[k * THREADS + TID]);  // cause
    out[TID] = most;
}

// async_wait
__global__ void double_buffer(const float4* in, float* out, int rounds) {
    __shared__ float4 tiles[2][256];
    float sum = 0;
    REPEAT(rounds) {
        __pipeline_memcpy_async(&tiles[k & 1][threadIdx.x], in + TID + k * THREADS, 16);  // cause
        __pipeline_commit();  // cause
        __pipeline_wait_prior(FIXED);  // cause
        __syncthreads();
        float4 tile = tiles[(k + FIXED) & 1][threadIdx.x ^ 32];
        for (int j = 0; j < 64; ++j) sum = sum * tile.x + tile.y + tile.z * tile.w;
        __syncthreads();
    }
    out[TID] = sum;
}

// divergence
__global__ void four_shaders(const unsigned* keys, float* out, int rounds) {
    float x = TID * 1e-9f;
    REPEAT(rounds) {
        switch (keys[(FIXED ? TID / 32 : TID) + k] & 3) {  // cause
            case 0: for (int j = 0; j < 24; ++j) x = x * x * 0.25f + 0.5f; break;  // cause
            case 1: for (int j = 0; j < 24; ++j) x = (1 - x) * x * 3.2f; break;  // cause
            case 2: for (int j = 0; j < 24; ++j) x = fabsf(x - 0.3f) * 0.9f; break;  // cause
            default: for (int j = 0; j < 24; ++j) x = fminf(x * 1.1f + 0.1f, 0.9f);  // cause
        }
    }
    out[TID] = x;
}

// divergence
__global__ void sparse_work(const float* in, float* out, int rounds) {
    float x = in[TID];
    if (FIXED ? TID < THREADS / 8 : threadIdx.x % 8 == 0)  // cause
        REPEAT(rounds) x = __sinf(x) * x + 0.5f;  // cause
    out[TID] = x;
}

// divergence
__global__ void ramp(const float* in, float* out, int rounds) {
    float x = in[TID];
    int count = (FIXED ? TID / 32 % 32 : threadIdx.x % 32) * rounds;
    REPEAT(count) x = x * x * 0.25f + 0.5f;  // cause
    out[TID] = x;
}

// instruction_cache
__global__ void long_hash(const unsigned* keys, unsigned* out) {
    unsigned a = keys[TID], b = 1;
#pragma unroll(fixed ? 16 : 6000)
    REPEAT(6000) a = a * 33 + b, b = (b ^ a >> 7) * 9 + 1;  // cause
    out[TID] = a + b;
}

// small_grid
__global__ void one_block_sum(const float* in, float* out, int count) {
    float sum = 0;
    for (int i = TID; i < count; i += THREADS) sum += in[i];
    out[TID] = sum;
}

// small_grid
__global__ void per_channel(const float* in, float* out, int count) {
    float sum = 0;
    for (int i = TID; i < count; i += THREADS) sum += __expf(in[i]) * __sinf(in[i]);
    out[TID] = sum;
}

// tail
__global__ void stream_tiles(const float* in, float* out, int count) {
    float sum = 0;
    for (int i = TID; i < count; i += THREADS) sum += __sinf(in[i % 65536]);
    out[TID] = sum;
}

// imbalance
__global__ void power_law(const float* in, float* out, int work) {
    int count = FIXED ? work * 8 / gridDim.x : work / (blockIdx.x + 1);
    float sum = 0;
    REPEAT(count) sum += in[(blockIdx.x * 977 + k) % 65536 * 256 + threadIdx.x];
    out[TID] = sum;
}

// imbalance
__global__ void borders(const float* in, float* out, int rounds) {
    int count = FIXED ? rounds + rounds * 6 / 64 : blockIdx.x >= gridDim.x - 16 ? rounds * 7 : rounds;
    float x = in[TID], y = 1;
    REPEAT(count) x = x * y + 0.5f, y = y * 0.5f + x * 0.1f;
    out[TID] = x;
}

// occupancy
__global__ void half_warps(const float* in, float* out, int rounds) {
    float x = in[TID];
    REPEAT(rounds) x = x * x * 0.25f + 0.5f;
    out[TID] = x;
}

// occupancy
__global__ void roomy_filter(const float* in, float* out, int rounds) {
    __shared__ float tile[FIXED ? 128 : 11000];
    float sum = 0;
#pragma unroll 1
    REPEAT(rounds) {
        tile[threadIdx.x] = in[TID + k * THREADS];
        __syncwarp();
        sum += tile[threadIdx.x ^ 3];
        __syncwarp();
    }
    out[TID] = sum;
}

// occupancy
__global__ void one_warp_blocks(const float* in, float* out, int rounds) {
    float x = in[TID];
#pragma unroll 1
    REPEAT(rounds) x += in[TID + k * THREADS];
    out[TID] = x;
}

__constant__ unsigned substitutions[256];
// constant_memory
__global__ void cipher(const unsigned* keys, unsigned* out, int rounds) {
    unsigned key = keys[TID];
    REPEAT(rounds) {
        key = key * 2654435761u + k;
        key ^= FIXED ? __ldg(keys + (key >> 24)) : substitutions[key >> 24];  // cause
    }
    out[TID] = key;
}

// constant_memory
__global__ void lane_weights(const float* in, float* out) {
    float x = in[TID];
    out[TID] = x * (FIXED ? __ldg(in + threadIdx.x) : __uint_as_float(substitutions[threadIdx.x]));  // cause
}

// narrow_access
__global__ void add_bf16(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c) {
#if FIXED
    struct alignas(16) Eight { __nv_bfloat162 pairs[4]; } x = ((const Eight*)a)[TID], y = ((const Eight*)b)[TID];
    REPEAT(4) x.pairs[k] += y.pairs[k];
    ((Eight*)c)[TID] = x;
#else
    c[TID] = a[TID] + b[TID];  // cause
#endif
}

// narrow_access
__global__ void clear_mask(unsigned char* mask) {
    if (FIXED) ((uint4*)mask)[TID] = {};
    else mask[TID] = 0;  // cause
}

// none
__global__ void triad(const double2* a, const double2* b, double2* c) {
    double2 x = a[TID], y = b[TID];
    c[TID] = {x.x + 3 * y.x, x.y + 3 * y.y};
}

// none
__global__ void divide_at_dram_peak(const float4* in, float4* out, float by) {
    float4 v = in[TID];
    out[TID] = FIXED ? float4{v.x * by, v.y * by, v.z * by, v.w * by} : float4{v.x / by, v.y / by, v.z / by, v.w / by};
}

// none
__global__ void fast_waves(const float* in, float* out, int rounds) {
    float x = in[TID], y = 1;
    REPEAT(rounds) x = __sinf(x + y), y = __expf(-x);
    out[TID] = x;
}

int main() {
    Buffers b;
    unsigned* words = (unsigned*)b.out;
    float* second = b.in + WORDS / 2;
    naive_product<<<dim3(32, 128), dim3(32, 8)>>>(b.in, second, b.out, 1024);
    heat<<<dim3(127, 508), dim3(32, 8)>>>(b.in, b.out, 4096);
    advance<<<16384, 256>>>(b.out, 0.1f);
    lookup_rows<<<4096, 256>>>(b.keys, b.in, b.out);
    tiled_product<<<dim3(32, 32), dim3(32, 32)>>>(b.in, second, b.out, 1024);
    private_bins<<<8448, 128>>>(b.keys, words, 128);
    scan_rows<<<4096, 128>>>(b.in, b.out);
    median<<<16384, 256>>>(b.in, b.out);
    pick_axis<<<4224, 256>>>(b.keys, b.in, b.out, 128);
    gelu<<<32768, 256>>>((float4*)b.in, (float4*)b.out);
    distances<<<2112, 256>>>(b.in, b.out, 256);
    fractal<<<4224, 256>>>(b.out, 512);
    permute<<<65536, 256>>>(b.in, b.out, 64, 32, 16);
    entropy<<<4224, 256>>>(b.in, b.out, 128);
    sigmoid_layers<<<4224, 256>>>(b.in, b.out, 128);
    wrap_phase<<<4224, 256>>>(b.in, b.out, 128);
    ring_index<<<4224, 256>>>(b.in, b.out, 1024, 256);
    largest<<<1024, 256>>>(b.keys, words);
    centroids<<<16384, 256>>>(b.keys, b.in, b.out);
    dot_by_warps<<<16384, 256>>>((float4*)b.in, (float4*)second, b.out);
    serial_scan<<<16384, 256>>>(b.in, b.out);
    relax_rows<<<1056, 1024>>>(b.in, b.out, 128);
    take_turns<<<1056, 512>>>(b.in, b.out, 32);
    follow_links<<<528, 256>>>(b.keys, words, 256);
    may_alias<<<528, 256>>>(b.in, b.out, 256);
    column_max<<<264, 256>>>(b.in, b.out, 512);
    double_buffer<<<264, 256>>>((float4*)b.in, b.out, 128);
    four_shaders<<<4224, 256>>>(b.keys, b.out, 16);
    sparse_work<<<8448, 256>>>(b.in, b.out, 256);
    ramp<<<4224, 256>>>(b.in, b.out, 48);
    long_hash<<<2112, 64>>>(b.keys, words);
    one_block_sum<<<FIXED ? 264 : 1, 1024>>>(b.in, b.out, 1 << 22);
    per_channel<<<FIXED ? 2048 : 64, 256>>>(b.in, b.out, 1 << 24);
    stream_tiles<<<FIXED ? 1056 : 1100, 256>>>(b.in, b.out, 1 << 28);
    power_law<<<2048, 256>>>(b.in, b.out, 16384);
    borders<<<1024, 512>>>(b.in, b.out, 1024);
    half_warps<<<FIXED ? 4224 : 67584, FIXED ? 256 : 16>>>(b.in, b.out, 1024);
    roomy_filter<<<16896, 128>>>(b.in, b.out, 16);
    one_warp_blocks<<<FIXED ? 4224 : 33792, FIXED ? 256 : 32>>>(b.in, b.out, 32);
    cipher<<<2112, 256>>>(b.keys, words, 32);
    lane_weights<<<65536, 256>>>(b.in, b.out);
    add_bf16<<<FIXED ? 1 << 14 : 1 << 17, 256>>>((__nv_bfloat16*)b.in, (__nv_bfloat16*)second, (__nv_bfloat16*)b.out);
    clear_mask<<<FIXED ? 1 << 15 : 1 << 19, 256>>>((unsigned char*)b.out);
    triad<<<32768, 256>>>((double2*)b.in, (double2*)second, (double2*)b.out);
    divide_at_dram_peak<<<65536, 256>>>((float4*)b.in, (float4*)b.out, 3.f);
    fast_waves<<<4224, 256>>>(b.in, b.out, 256);
}
