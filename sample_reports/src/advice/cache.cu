// Waits for 16 MiB of data, which L2 would keep from one launch to the next.
#include "harness.cuh"

constexpr int COUNT = 1 << 22, BLOCKS = 256, THREADS = 256;

template <int IN_FLIGHT>
__global__ void sum_squares(const float* in, float* out, int count) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int i = thread; i < count; i += IN_FLIGHT * BLOCKS * THREADS) {
        float values[IN_FLIGHT];
        for (int k = 0; k < IN_FLIGHT; ++k) values[k] = in[i + k * BLOCKS * THREADS];
        for (float value : values) sum += value * value;
    }
    out[thread] = sum;
}

int main() {
    float* in = random_array(COUNT);
    Output<float> out(BLOCKS * THREADS);
    sum_squares<1><<<BLOCKS, THREADS>>>(in, out, COUNT);
    out.check("sum_squares<1>");
    sum_squares<8><<<BLOCKS, THREADS>>>(in, out, COUNT);
    out.check("sum_squares<8>");
}
