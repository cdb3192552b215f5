// Spills that more registers cannot cure, and registers that limit the warps of an SM.
#include "harness.cuh"

constexpr int SIGNALS = 132 * 6144, STEPS = 64;

// The energy left in filters FIRST to FIRST + COUNT of a bank, which all decay at different rates.
template <int FIRST, int COUNT>
__device__ __forceinline__ float energy(const float* signal, int steps) {
    float state[COUNT] = {};
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
        float sample = signal[step * SIGNALS];
#pragma unroll
        for (int k = 0; k < COUNT; ++k) state[k] = state[k] * (0.9f - (FIRST + k) / 512.f) + sample;
    }
    float sum = 0;
#pragma unroll
    for (int k = 0; k < COUNT; ++k) sum += state[k] * state[k];
    return sum;
}

__device__ int signal_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <int THREADS>
__global__ void __launch_bounds__(THREADS, 1) bank_of_104(const float* in, float* out, int steps) {
    out[signal_index()] = energy<0, 104>(in + signal_index(), steps);
}

__global__ void __maxnreg__(88) bank_of_104_in_88_registers(const float* in, float* out, int steps) {
    out[signal_index()] = energy<0, 104>(in + signal_index(), steps);
}

__global__ void bank_of_288(const float* in, float* out, int steps) {
    out[signal_index()] = energy<0, 288>(in + signal_index(), steps);
}

__global__ void bank_of_288_in_parts(const float* in, float* out, int steps) {
    const float* signal = in + signal_index();
    out[signal_index()] = energy<0, 96>(signal, steps) + energy<96, 96>(signal, steps) + energy<192, 96>(signal, steps);
}

__global__ void bank_of_28(const float* in, float* out, int steps) {
    out[signal_index()] = energy<0, 28>(in + signal_index(), steps);
}

// The branch that needs the registers is never taken.
template <int BLOCKS_PER_SM>
__global__ void __launch_bounds__(256, BLOCKS_PER_SM) calibrate(const float* in, float* out, int steps) {
    __shared__ float curve[2048];
    for (int i = threadIdx.x; i < 2048; i += 256) curve[i] = 1 + i / 2048.f;
    __syncthreads();
    const float* signal = in + signal_index();
    float sum = 0;
#pragma unroll 4
    for (int step = 0; step < steps; ++step) sum += signal[step * SIGNALS] * curve[threadIdx.x + step];
    if (sum < 0) sum = energy<0, 160>(signal, steps);
    out[signal_index()] = sum;
}

int main(int arguments, char**) {
    float* in = random_array(SIGNALS * STEPS);
    Output<float> of_104(SIGNALS), of_288(SIGNALS), of_28(SIGNALS), calibrated(SIGNALS);
    if (arguments > 1) {
        bank_of_104_in_88_registers<<<SIGNALS / 768, 768>>>(in, of_104, STEPS);
        printf("768 threads of 88 registers: %s\n", cudaGetErrorString(cudaGetLastError()));
        return 0;
    }
    bank_of_104<768><<<SIGNALS / 768, 768>>>(in, of_104, STEPS);
    of_104.check("bank_of_104<768>");
    bank_of_104<256><<<SIGNALS / 256, 256>>>(in, of_104, STEPS);
    of_104.check("bank_of_104<256>");
    bank_of_288<<<SIGNALS / 128, 128>>>(in, of_288, STEPS);
    of_288.check("bank_of_288");
    bank_of_288_in_parts<<<SIGNALS / 128, 128>>>(in, of_288, STEPS);
    of_288.check("bank_of_288_in_parts");
    for (int threads : {1024, 256}) {
        bank_of_28<<<SIGNALS / threads, threads>>>(in, of_28, STEPS);
        of_28.check("bank_of_28");
    }
    calibrate<1><<<SIGNALS / 256, 256>>>(in, calibrated, STEPS);
    calibrated.check("calibrate<1>");
    calibrate<6><<<SIGNALS / 256, 256>>>(in, calibrated, STEPS);
    calibrated.check("calibrate<6>");
}
