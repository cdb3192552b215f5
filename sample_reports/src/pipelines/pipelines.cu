// Kernels that wait in ways that name no register, and kernels with awkward control flow.
#include <cstdint>

constexpr int TILES = 64, THREADS = 256, STAGES = 2;

__device__ unsigned shared_address(const void* p) { return __cvta_generic_to_shared(p); }

__global__ void staged_copy(const float4* in, float* out) {
    __shared__ float4 tile[STAGES][THREADS];
    in += blockIdx.x * TILES * THREADS + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int t = 0; t <= TILES; ++t) {
        if (t < TILES)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&tile[t % STAGES][threadIdx.x])), "l"(in + t * THREADS));
        asm volatile("cp.async.commit_group;");
        asm volatile("cp.async.wait_group 1;" ::: "memory");
        if (t) sum += tile[(t - 1) % STAGES][threadIdx.x].y;
    }
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

__global__ void bulk_copy(const float4* in, float* out) {
    __shared__ float4 tile[THREADS];
    __shared__ uint64_t full;
    unsigned barrier = shared_address(&full), done;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier));
    float sum = 0;
#pragma unroll 1
    for (int t = 0; t < TILES; ++t) {
        __syncthreads();
        if (threadIdx.x == 0) {
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 4096;" ::"r"(barrier));
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 4096, [%2];" ::"r"(shared_address(tile)), "l"(in + (blockIdx.x * TILES + t) * THREADS), "r"(barrier));
        }
        do
            asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}" : "=r"(done) : "r"(barrier), "r"(t & 1) : "memory");
        while (!done);
        sum += tile[threadIdx.x].y;
    }
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

__device__ __noinline__ float refine(float x) { return sqrtf(x * x + 1.f) * 0.5f; }
__device__ __noinline__ float twice(float x) { return refine(x) + refine(x + 2.f); }
__device__ __noinline__ float by_pointer(float x) { return __sinf(x) + __cosf(x); }
__device__ float (*chosen)(float) = by_pointer;

__global__ void callers(const float4* in, float* out, int rounds) {
    float x = refine(in[threadIdx.x].x);
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll 1
        for (int step = 0; step < rounds + 2; ++step)
            x = x * 0.5f + 1.f;
        x = twice(x);
    }
    out[blockIdx.x * THREADS + threadIdx.x] = chosen(x);
}

int main() {
    int blocks = 1056;
    float4* in;
    float* out;
    cudaMalloc(&in, sizeof(float4) * blocks * TILES * THREADS);
    cudaMemset(in, 0, sizeof(float4) * blocks * TILES * THREADS);
    cudaMalloc(&out, sizeof(float) * 8 * blocks * THREADS);
    staged_copy<<<blocks, THREADS>>>(in, out);
    bulk_copy<<<blocks, THREADS>>>(in, out);
    callers<<<8 * blocks, THREADS>>>(in, out, 3);
    return cudaDeviceSynchronize();
}
