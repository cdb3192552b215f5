// Nothing is wrong: 32 lobes seem to be live across a shadow ray, but the compiler works them out after it.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 2; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    float3 p = hit_point();
    unsigned visible = 0;
    if (FIXED) optixTrace(launch.scene, p, {0.3f, 0.2f, 1}, 1e-3f, 1e9f, 0, 255, SHADOW, 0, 1, 0, visible);
    float lobes[32], phase = p.x;
    for (int i = 0; i < 32; ++i) lobes[i] = phase = __sinf(phase + p.y);
    if (!FIXED) optixTrace(launch.scene, p, {0.3f, 0.2f, 1}, 1e-3f, 1e9f, 0, 255, SHADOW, 0, 1, 0, visible);
    float shade = visible;
    for (int i = 0; i < 32; ++i) shade = shade * 0.5f + lobes[i] * shade + 0.1f;
    optixSetPayload_0(as_bits(shade));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() { optixSetPayload_0(1); }
