// Scattered loads of three origins, and atomics that DRAM hides.
#include "harness.cuh"

constexpr int SIDE = 4096, COUNT = SIDE * SIDE;

template <bool SWAPPED>
__device__ int2 place() {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    return SWAPPED ? int2{y, x} : int2{x, y};
}

template <bool SWAPPED>
__global__ void gather_hashed(const float* table, float* out) {
    int2 at = place<SWAPPED>();
    int i = at.x * SIDE + at.y;
    out[i] = table[scramble(i) % COUNT];
}

__global__ void gather_indexed(const float* table, const int* indices, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[indices[i]];
}

template <bool SWAPPED>
__global__ void scale_strided(const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int row = SWAPPED ? i / SIDE : i % SIDE, column = SWAPPED ? i % SIDE : i / SIDE;
    out[row * SIDE + column] = 2 * in[row * SIDE + column];
}

// Adds up the rows of a matrix, with one atomic for every EACH loads.
template <int EACH>
__global__ void fold_rows(const float2* in, float* sums, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float2 loaded[8];
    for (int k = 0; k < 8; ++k) loaded[k] = in[(blockIdx.y * 8 + k) * width + column];
    for (int first = 0; first < 8; first += EACH) {
        float sum = 0;
        for (int k = first; k < first + EACH; ++k) sum += loaded[k].x * loaded[k].y;
        atomicAdd(&sums[column], sum);
    }
}

int main() {
    float* table = random_array(4 * COUNT);
    Output<float> hashed(COUNT), indexed(COUNT), scaled(COUNT);
    dim3 grid(SIDE / 16, SIDE / 16), block(16, 16);
    gather_hashed<true><<<grid, block>>>(table, hashed);
    hashed.check("gather_hashed");
    gather_hashed<false><<<grid, block>>>(table, hashed);
    hashed.check("gather_hashed, indices swapped");

    // Both orders name every element once.
    int* shuffled = device_array<int>(COUNT, [](unsigned i) { return i * 0x9e3779b1u % COUNT; });
    int* sorted = device_array<int>(COUNT, [](unsigned i) { return i; });
    for (int* indices : {shuffled, sorted}) {
        gather_indexed<<<COUNT / 256, 256>>>(table, indices, indexed);
        indexed.check_sum("gather_indexed");
    }

    scale_strided<false><<<COUNT / 256, 256>>>(table, scaled);
    scaled.check("scale_strided");
    scale_strided<true><<<COUNT / 256, 256>>>(table, scaled);
    scaled.check("scale_strided, indices swapped");

    constexpr int width = 1 << 18, rows = 2 * COUNT / width;
    Output<float> sums(width);
    fold_rows<1><<<dim3(width / 256, rows / 8), 256>>>((float2*)table, sums, width);
    sums.check("fold_rows<1>");
    fold_rows<8><<<dim3(width / 256, rows / 8), 256>>>((float2*)table, sums, width);
    sums.check("fold_rows<8>");
}
