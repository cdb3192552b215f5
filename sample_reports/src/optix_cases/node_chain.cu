// The closest-hit program walks six nodes of a shader graph, each found through the last.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 2; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    unsigned node = optixGetPrimitiveIndex() * 977 + unsigned(optixGetTriangleBarycentrics().x * 16);
    float shade = 0;
#if FIXED
    for (int step = 0; step < 6; ++step) shade += launch.table[node + step].x;
#else
#pragma unroll 1
    for (int step = 0; step < 6; ++step) {
        shade += launch.table[node].x;
        node = launch.random_indices[node];
    }
#endif
    optixSetPayload_0(as_bits(shade));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
