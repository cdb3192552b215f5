// An intersection program marches through every box, though a bounding circle would rule most rays out.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned depth = 0;
    optixTrace(launch.scene, eye(0), {0.02f, 0.007f, 1}, 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, depth);
    write(as_float(depth));
}

PROGRAM __intersection__main() {
    unsigned cell = optixGetPrimitiveIndex();
    float3 o = optixGetObjectRayOrigin(), d = optixGetObjectRayDirection();
    float middle = cell / 256 + 1.f, z = -0.03f, gap = 1;
    float x = o.x + middle * d.x - (cell % 16 + 0.5f) / 16, y = o.y + middle * d.y - (cell / 16 % 16 + 0.5f) / 16;
    if (FIXED && x * x + y * y > 2.2e-4f) return;
#pragma unroll 1
    for (int step = 0; step < 40; ++step) {
        gap = __fsqrt_rz(x * x + y * y + z * z) - 0.014f + 0.0005f * __sinf(400 * z);
        z += 0.5f * gap;
    }
    if (gap < 1e-4f) optixReportIntersection(middle + z, 0);
}

PROGRAM __closesthit__main() { optixSetPayload_0(as_bits(optixGetRayTmax())); }
PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
