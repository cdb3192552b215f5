// Forty-eight running sums live across every trace call, where one would do.
#include "common.cuh"

extern "C" __global__ void __raygen__main() {
    constexpr int TAPS = FIXED ? 1 : 48;
    float taps[TAPS] = {};
#pragma unroll 1
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(),
                   0, 1e9f, 0, OptixVisibilityMask(255), OPTIX_RAY_FLAG_DISABLE_ANYHIT,
                   0, 1, 0, shade);
        for (int i = 0; i < TAPS; ++i)
            taps[i] += as_float(shade) * (i + 1);
    }
    float sum = 0;
    for (int i = 0; i < TAPS; ++i) sum += taps[i] * taps[i];
    write(sum);
}

extern "C" __global__ void __closesthit__main() { optixSetPayload_0(as_bits(hit_point().y)); }
extern "C" __global__ void __anyhit__main() {}
extern "C" __global__ void __miss__main() {}
