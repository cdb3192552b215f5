// C = A B' on the tensor cores. A and B are halves with K contiguous, and C is floats. Needs sm_90a.
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "harness.cuh"

using namespace nvcuda;

constexpr int M = 2816, N = 1536, K = 4096, TILE = 128;

// Four warps with 64x64 results each, and two stages of cp.async.
__global__ void __launch_bounds__(128, 2) product_wmma(const half* a, const half* b, float* c) {
    constexpr int STEP = 32, PITCH = STEP + 8;
    __shared__ alignas(32) half tile_a[2][TILE][PITCH], tile_b[2][TILE][PITCH];
    auto start_copy = [&](int k, int stage) {
        for (int first = 0; first < TILE; first += 32) {
            int row = first + threadIdx.x / 4, column = threadIdx.x % 4 * 8;
            __pipeline_memcpy_async(&tile_a[stage][row][column], &a[(blockIdx.y * TILE + row) * K + k + column], 16);
            __pipeline_memcpy_async(&tile_b[stage][row][column], &b[(blockIdx.x * TILE + row) * K + k + column], 16);
        }
        __pipeline_commit();
    };
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum[4][4];
    for (auto& row : sum)
        for (auto& fragment : row) wmma::fill_fragment(fragment, 0);
    int top = threadIdx.x / 64 * 64, left = threadIdx.x / 32 % 2 * 64;
    start_copy(0, 0);
    for (int k = 0, stage = 0; k < K; k += STEP, stage ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (k + STEP < K) start_copy(k + STEP, stage ^ 1);
#pragma unroll
        for (int part = 0; part < STEP; part += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> part_a[4];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> part_b[4];
            for (int i = 0; i < 4; ++i) {
                wmma::load_matrix_sync(part_a[i], &tile_a[stage][top + 16 * i][part], PITCH);
                wmma::load_matrix_sync(part_b[i], &tile_b[stage][left + 16 * i][part], PITCH);
            }
#pragma unroll
            for (int i = 0; i < 4; ++i)
                for (int j = 0; j < 4; ++j) wmma::mma_sync(sum[i][j], part_a[i], part_b[j], sum[i][j]);
        }
    }
    c += (blockIdx.y * TILE + top) * N + blockIdx.x * TILE + left;
#pragma unroll
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) wmma::store_matrix_sync(c + 16 * i * N + 16 * j, sum[i][j], N, wmma::mem_row_major);
}

constexpr int STEP = 64, TILE_BYTES = TILE * STEP * sizeof(half), SHARED_BYTES = 12 * TILE_BYTES + 1024;

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void wait_for(const uint64_t& barrier, unsigned parity) {
    unsigned done;
    do
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
                     : "=r"(done) : "r"(shared_address(&barrier)), "r"(parity) : "memory");
    while (!done);
}

__device__ void release(uint64_t& barrier) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(&barrier)) : "memory");
}

__device__ void copy_tile(unsigned to, const CUtensorMap& map, int k, int row, uint64_t& barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(to), "l"(&map), "r"(k), "r"(row), "r"(shared_address(&barrier)) : "memory");
}

// Rows of 128 bytes, swizzled in groups of eight.
__device__ uint64_t describe(unsigned address) { return (address & 0x3ffff) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62; }

#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)

__device__ void start_product(float (&d)[64], unsigned a, unsigned b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1, 1, 1, 0, 0;"
        : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) : "l"(describe(a)), "l"(describe(b)));
}

template <int PENDING>
__device__ void await_products() {
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from moving other uses of the sums in among the products.
__device__ void pin(float (&sum)[2][64]) {
#pragma unroll
    for (int i = 0; i < 128; ++i) asm volatile("" : "+f"(sum[i / 64][i % 64])::"memory");
}

enum Await { EACH_PRODUCT, EACH_STAGE, PREVIOUS_STAGE };

// Warps 0 to 3 multiply. Warp 4 copies, and waits for a free stage.
template <int STAGES, Await AWAIT>
__global__ void __launch_bounds__(160, 1)
product_wgmma(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c) {
    extern __shared__ char room[];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    unsigned tiles = (shared_address(room) + 1023) & ~1023u;
    if (threadIdx.x == 0) {
        for (int stage = 0; stage < STAGES; ++stage) {
            asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(&full[stage])));
            asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(shared_address(&empty[stage])));
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();

    if (__shfl_sync(ALL_LANES, threadIdx.x / 128, 0)) {
        if (threadIdx.x > 128) return;
#pragma unroll 1
        for (unsigned step = 0; step < K / STEP; ++step) {
            unsigned stage = step % STAGES, tile = tiles + 2 * stage * TILE_BYTES;
            if (step >= STAGES) wait_for(empty[stage], (step / STAGES - 1) % 2);
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                         ::"r"(shared_address(&full[stage])), "n"(2 * TILE_BYTES) : "memory");
            copy_tile(tile, a, step * STEP, blockIdx.y * TILE, full[stage]);
            copy_tile(tile + TILE_BYTES, b, step * STEP, blockIdx.x * TILE, full[stage]);
        }
        return;
    }

    float sum[2][64] = {};
    pin(sum);
#pragma unroll 1
    for (unsigned step = 0; step < K / STEP; ++step) {
        unsigned stage = step % STAGES, tile = tiles + 2 * stage * TILE_BYTES;
        wait_for(full[stage], step / STAGES % 2);
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            if (i == 0 || AWAIT == EACH_PRODUCT) asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
            start_product(sum[i % 2], tile + i % 2 * TILE_BYTES / 2 + i / 2 * 32, tile + TILE_BYTES + i / 2 * 32);
            if (AWAIT == EACH_PRODUCT) await_products<0>();
        }
        if (AWAIT == EACH_STAGE) await_products<0>();
        if (AWAIT == PREVIOUS_STAGE) {
            await_products<1>();
            if (step > 0) release(empty[(step - 1) % STAGES]);
        } else {
            release(empty[stage]);
        }
    }
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sum);
    c += (blockIdx.y * TILE + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * N + blockIdx.x * TILE + threadIdx.x % 4 * 2;
#pragma unroll
    for (int part = 0; part < 2; ++part)
#pragma unroll
        for (int i = 0; i < 64; i += 2)
            *(float2*)&c[(64 * part + i / 2 % 2 * 8) * N + i / 4 * 8] = {sum[part][i], sum[part][i + 1]};
}

CUtensorMap tiles_of(half* matrix, cuuint64_t rows) {
    decltype(&cuTensorMapEncodeTiled) encode;
    require(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void**)&encode, 12000, cudaEnableDefault));
    cuuint64_t size[] = {K, rows}, pitch[] = {K * sizeof(half)};
    cuuint32_t box[] = {STEP, TILE}, strides[] = {1, 1};
    CUtensorMap map;
    if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, size, pitch, box, strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
               CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
        require(cudaErrorInvalidValue);
    return map;
}

int main() {
    half *a = random_array<half>(M * K, -1, 1), *b = random_array<half>(N * K, -1, 1);
    Output<float> c(M * N, 1e-3f);
    dim3 grid(N / TILE, M / TILE);
    product_wmma<<<grid, 128>>>(a, b, c);
    c.check("product_wmma");
    // All ask for the same shared memory, so that each has one block on an SM.
    for (auto kernel : {product_wgmma<1, EACH_STAGE>, product_wgmma<6, EACH_PRODUCT>, product_wgmma<6, PREVIOUS_STAGE>}) {
        require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED_BYTES));
        kernel<<<grid, 160, SHARED_BYTES>>>(tiles_of(a, M), tiles_of(b, N), c);
        c.check("product_wgmma");
    }
}
