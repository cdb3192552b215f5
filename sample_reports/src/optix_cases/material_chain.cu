// The closest-hit program follows four indices to its material.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    unsigned index = mix(optixGetPrimitiveIndex() + pixel() / 8) % launch.table_size;
#if !FIXED
    unsigned mesh = launch.random_indices[index];
    unsigned group = launch.random_indices[mesh];
    unsigned material = launch.random_indices[group];
    index = launch.random_indices[material];
#endif
    optixSetPayload_0(as_bits(launch.table[index].x));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
