// Each of six nested closest-hit programs keeps its coating until the rays behind it return.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned shade = 0, depth = 0;
#if FIXED
    float3 origin = eye(0);
    for (int bounce = 0; bounce < 6; ++bounce) {
        optixTrace(launch.scene, origin, ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade, depth);
        origin.z += as_float(depth);
    }
#else
    optixTrace(launch.scene, eye(0), ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade, depth);
#endif
    write(as_float(shade));
}

PROGRAM __closesthit__main() {
    float4 coats[8];
    for (int i = 0; i < 8; ++i) coats[i] = launch.table[optixGetPrimitiveIndex() * 8 + i];
#if FIXED
    unsigned behind = optixGetPayload_0();
    optixSetPayload_1(as_bits(optixGetRayTmax()));
#else
    unsigned behind = 0, depth = optixGetPayload_1() + 1;
    if (depth < 6) optixTrace(launch.scene, hit_point(), ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, behind, depth);
#endif
    float shade = as_float(behind);
    for (float4 coat : coats) shade = (shade * coat.x + coat.y) * coat.z + coat.w * shade;
    optixSetPayload_0(as_bits(shade));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
