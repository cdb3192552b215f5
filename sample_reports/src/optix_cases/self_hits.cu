// Bounce rays filter out their own triangle in the any-hit program, which their offset already avoids.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned shade = 0, from = ~0u;
    optixTrace(launch.scene, eye(0), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade, from);
    write(as_float(shade));
}

PROGRAM __closesthit__main() {
    float sum = optixGetRayTmax();
    if (optixGetPayload_1() == ~0u)
        for (unsigned ray = 0; ray < 3; ++ray) {
            unsigned shade = 0, from = optixGetPrimitiveIndex();
            float3 direction = {0.2f * unit(pixel() + ray) - 0.1f, 0.2f * unit(~pixel() + ray) - 0.1f, 1};
            optixTrace(launch.scene, hit_point(), direction, 1e-3f, 1e9f, 0, 255, FIXED ? OPAQUE : 0, 0, 1, 0, shade, from);
            sum += as_float(shade);
        }
    optixSetPayload_0(as_bits(sum));
}

PROGRAM __anyhit__main() {
    if (optixGetPrimitiveIndex() == optixGetPayload_1()) optixIgnoreIntersection();
}

PROGRAM __miss__main() {}
