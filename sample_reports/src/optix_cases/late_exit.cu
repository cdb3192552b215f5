// An intersection program displaces its sphere with noise before it asks if the ray comes near.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned depth = 0;
    optixTrace(launch.scene, eye(0), {0.01f, 0.013f, 1}, 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, depth);
    write(as_float(depth));
}

PROGRAM __intersection__main() {
    unsigned cell = optixGetPrimitiveIndex();
    float3 o = optixGetObjectRayOrigin(), d = optixGetObjectRayDirection();
    float t = cell / 256 + 1.f;
    float x = o.x + t * d.x - (cell % 16 + 0.5f) / 16, y = o.y + t * d.y - (cell / 16 % 16 + 0.5f) / 16;
    if (FIXED && x * x + y * y > 1e-4f) return;
    float bumps = 0;
    for (int octave = 1; octave <= 48; ++octave) bumps = __sinf(bumps + x * octave) * __cosf(y * octave);
    if (x * x + y * y > 0.9e-4f + 1e-5f * bumps) return;
    optixReportIntersection(t, 0);
}

PROGRAM __closesthit__main() { optixSetPayload_0(as_bits(optixGetRayTmax())); }
PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
