// Shading in the any-hit program, for every candidate, where the closest hit alone needs it.
#include "common.cuh"

INLINE void shade() {
    float2 uv = optixGetTriangleBarycentrics();
    float4 colour = launch.table[optixGetPrimitiveIndex()];
    optixSetPayload_0(as_bits(colour.x * uv.x + colour.y * uv.y + __sinf(colour.z)));
}

PROGRAM __raygen__main() {
    unsigned seen = 0;
    optixTrace(launch.scene, eye(0), {0.01f, 0.02f, 1}, 0, 1e9f, 0, 255, FIXED ? OPAQUE : 0, 0, 1, 0, seen);
    write(as_float(seen));
}

PROGRAM __anyhit__main() {
    shade();
}

PROGRAM __closesthit__main() {
    if (FIXED) shade();
}

PROGRAM __miss__main() {}
