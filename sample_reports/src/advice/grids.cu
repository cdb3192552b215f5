// Three reasons for idle SMs: too few threads, unequal blocks, and a partial last wave. The sizes suit 132 SMs.
#include "harness.cuh"

constexpr int COUNT = 1 << 22, HEADS = 22, LENGTH = 7680;

__global__ void soften(const float* in, float* out, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        out[i] = in[i] * rsqrtf(1 + in[i] * in[i]);
}

// A warp weighs a query against the first `count` keys.
__device__ float weigh(float query, const float* keys, int count) {
    float sum = 0;
    for (int j = threadIdx.x % 32; j < count; j += 32) sum += __expf(query * keys[j]);
    return warp_sum(sum);
}

// A query sees only the keys up to its own, so a head's later blocks have more to do.
template <bool LONGEST_FIRST>
__global__ void __launch_bounds__(1024, 2) causal_weights(const float* queries, const float* keys, float* out, int tiles) {
    int head = LONGEST_FIRST ? blockIdx.x % HEADS : blockIdx.x / tiles;
    int tile = LONGEST_FIRST ? tiles - 1 - blockIdx.x / HEADS : blockIdx.x % tiles;
    int rows = LENGTH / tiles;
    for (int row = tile * rows + threadIdx.x / 32; row < (tile + 1) * rows; row += 32) {
        float sum = weigh(queries[head * LENGTH + row], keys + head * LENGTH, row + 1);
        if (threadIdx.x % 32 == 0) out[head * LENGTH + row] = sum;
    }
}

__global__ void __launch_bounds__(1024, 2) full_weights(const float* queries, const float* keys, float* out, int rows) {
    for (int row = blockIdx.x * rows + threadIdx.x / 32; row < (blockIdx.x + 1) * rows; row += 32) {
        float sum = weigh(queries[row], keys, LENGTH);
        if (threadIdx.x % 32 == 0) out[row] = sum;
    }
}

int main() {
    float *in = random_array(COUNT), *keys = random_array(HEADS * LENGTH);
    Output<float> softened(COUNT), causal(HEADS * LENGTH);
    for (int2 shape : {int2{2, 512}, int2{32, 32}, int2{2048, 512}}) {
        soften<<<shape.x, shape.y>>>(in, softened, COUNT);
        softened.check("soften");
    }

    for (int tiles : {30, 24}) {
        causal_weights<false><<<HEADS * tiles, 1024>>>(in, keys, causal, tiles);
        causal.check("causal_weights");
    }
    causal_weights<true><<<HEADS * 30, 1024>>>(in, keys, causal, 30);
    causal.check("causal_weights, longest first");

    constexpr int rows = 264 * 9 * 32;
    Output<float> full(rows);
    for (int blocks : {297, 264}) {
        full_weights<<<blocks, 1024>>>(in, keys, full, rows / blocks);
        full.check("full_weights");
    }
}
