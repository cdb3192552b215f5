// The closest-hit program walks a list of eight layers, where it could work out each one's place.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = sample;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    unsigned key = mix(pixel() / 16 * 4 + optixGetPayload_0()) & (launch.table_size - 1), at = key;
    float shade = 0;
    for (int layer = 0; layer < 8; ++layer) {
        at = launch.random_indices[FIXED ? mix(key + layer) & (launch.table_size - 1) : at];
        shade += at * 1e-8f;
    }
    optixSetPayload_0(as_bits(shade));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
