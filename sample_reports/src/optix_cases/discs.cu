// Nothing is wrong: a short intersection program, and one shadow ray from each hit.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned shade = 0;
    optixTrace(launch.scene, eye(0), {0.01f, 0.013f, 1}, 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
    write(as_float(shade));
}

PROGRAM __intersection__main() {
    unsigned cell = optixGetPrimitiveIndex();
    float3 o = optixGetObjectRayOrigin(), d = optixGetObjectRayDirection();
    float t = __fdividef(cell / 256 + 1 - o.z, d.z);
    float x = o.x + t * d.x - (cell % 16 + 0.5f) / 16, y = o.y + t * d.y - (cell / 16 % 16 + 0.5f) / 16;
    if (x * x + y * y < 1 / 1024.f) optixReportIntersection(t, 0);
}

PROGRAM __closesthit__main() {
    unsigned visible = 0;
    float albedo = launch.table[optixGetPrimitiveIndex()].x;
    optixTrace(launch.scene, hit_point(), {0.1f, 0.1f, 1}, 1e-3f, 1e9f, 0, 255, SHADOW, 0, 1, 0, visible);
    optixSetPayload_0(as_bits(albedo * visible));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() { optixSetPayload_0(1); }
