// Nothing is wrong: a loop of bounces with its payload in registers, through fences that are a tenth holes.
#include "common.cuh"

PROGRAM __raygen__main() {
    float3 origin = eye(0);
    unsigned distance = 0, weight = as_bits(1);
#pragma unroll 1
    for (int bounce = 0; bounce < 3; ++bounce) {
        optixTrace(launch.scene, origin, ahead(), 1e-3f, 1e9f, 0, 255, 0, 0, 1, 0, distance, weight);
        origin.z += as_float(distance);
    }
    write(as_float(weight));
}

PROGRAM __anyhit__main() {
    if (unit(optixGetPrimitiveIndex()) < 0.1f) optixIgnoreIntersection();
}

PROGRAM __closesthit__main() {
    optixSetPayload_0(as_bits(optixGetRayTmax()));
    optixSetPayload_1(as_bits(as_float(optixGetPayload_1()) * launch.table[optixGetPrimitiveIndex()].x));
}

PROGRAM __miss__main() { optixSetPayload_0(0); }
