// A closest-hit program builds a palette, traces, and then picks from it by what the ray found.
#include "common.cuh"

INLINE unsigned probe(float3 origin) {
    unsigned found = 0, depth = 1;
    optixTrace(launch.scene, origin, {0.02f, 0, 1}, 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, found, depth);
    return found;
}

PROGRAM __raygen__main() {
    unsigned shade = 0, depth = 0;
    optixTrace(launch.scene, eye(0), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade, depth);
    write(as_float(shade));
}

PROGRAM __closesthit__main() {
    if (optixGetPayload_1()) return optixSetPayload_0(optixGetPrimitiveIndex());
    float3 p = hit_point();
    float palette[64], shade = 0;
    for (int i = 0; i < 64; ++i) palette[i] = p.x + p.y * i;
    unsigned found = probe(p);
    for (int i = 0; i < 4; ++i) {
        unsigned entry = (found + 7 * i) % 64;
        shade += FIXED ? p.x + p.y * entry : palette[entry];
    }
    optixSetPayload_0(as_bits(shade));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
