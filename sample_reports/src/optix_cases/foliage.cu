// Nothing is wrong: the any-hit program cuts half of each leaf away.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, 0, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __anyhit__main() {
    if (launch.table[optixGetPrimitiveIndex()].w < 0.5f) optixIgnoreIntersection();
}

PROGRAM __closesthit__main() { optixSetPayload_0(as_bits(optixGetTriangleBarycentrics().x)); }
PROGRAM __miss__main() {}
