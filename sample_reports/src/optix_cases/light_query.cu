// A closest-hit program hands its shadow rays a structure, which the miss program fills.
#include "common.cuh"

struct Query { float sky[40]; };

PROGRAM __raygen__main() {
    unsigned shade = 0;
    optixTrace(launch.scene, eye(0), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
    write(as_float(shade));
}

PROGRAM __closesthit__main() {
    float sum = 0;
#pragma unroll 1
    for (int ray = 0; ray < 3; ++ray) {
        float3 direction = {0.1f * ray, 0.1f, -1};
#if FIXED
        unsigned light = 0;
        optixTrace(launch.scene, hit_point(), direction, 1e-3f, 1e9f, 0, 255, SHADOW, 0, 1, 0, light);
        sum += as_float(light);
#else
        Query query;
        size_t address = (size_t)&query;
        unsigned low = address, high = address >> 32;
        optixTrace(launch.scene, hit_point(), direction, 1e-3f, 1e9f, 0, 255, SHADOW, 0, 1, 0, low, high);
        for (float band : query.sky) sum += band;
#endif
    }
    optixSetPayload_0(as_bits(sum));
}

PROGRAM __miss__main() {
    float x = optixGetWorldRayDirection().x, light = 0;
#if FIXED
    for (int i = 0; i < 40; ++i) light += x * i;
    optixSetPayload_0(as_bits(light));
#else
    if (optixGetWorldRayDirection().z > 0) return;
    auto& query = *(Query*)(optixGetPayload_0() + ((size_t)optixGetPayload_1() << 32));
    for (int i = 0; i < 40; ++i) query.sky[i] = x * i;
#endif
}

PROGRAM __anyhit__main() {}
