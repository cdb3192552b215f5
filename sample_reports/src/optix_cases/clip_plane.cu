// A test so short that it needs no branch, and that never rejects.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, FIXED ? OPAQUE : 0, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __anyhit__main() {
    if (optixGetRayTmax() > 100) optixIgnoreIntersection();
}

PROGRAM __closesthit__main() { optixSetPayload_0(as_bits(optixGetRayTmax())); }
PROGRAM __miss__main() {}
