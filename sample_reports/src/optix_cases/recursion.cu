// Each closest-hit program traces the next of seven bounces, where a loop in ray generation could.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned shade = 0, depth = 0;
#if FIXED
    float3 origin = eye(0);
    float sum = 0, weight = 1;
    for (int bounce = 0; bounce < 7; ++bounce) {
        optixTrace(launch.scene, origin, ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade, depth);
        float4 material = launch.table[shade];
        sum += weight * (material.x + material.y * material.z), weight *= material.w;
        origin.z += as_float(depth);
    }
    write(sum);
#else
    optixTrace(launch.scene, eye(0), ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade, depth);
    write(as_float(shade));
#endif
}

PROGRAM __closesthit__main() {
#if FIXED
    optixSetPayload_0(optixGetPrimitiveIndex()), optixSetPayload_1(as_bits(optixGetRayTmax()));
#else
    float4 material = launch.table[optixGetPrimitiveIndex()];
    unsigned behind = 0, depth = optixGetPayload_1() + 1;
    if (depth < 7) optixTrace(launch.scene, hit_point(), ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, behind, depth);
    optixSetPayload_0(as_bits(material.x + material.y * material.z + material.w * as_float(behind)));
#endif
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
