// The payload points to eight numbers, which would fit in its registers.
#include <cstring>

#include "common.cuh"

struct Surface { float3 point, normal; float u, v; };

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 8; ++sample) {
        Surface s = {};
#if FIXED
        unsigned w[8] = {};
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
        memcpy(&s, w, sizeof s);
#else
        Surface* address = &s;
        unsigned w[2];
        memcpy(w, &address, sizeof address);
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, w[0], w[1]);
#endif
        sum += s.point.x * s.normal.x + s.point.y * s.normal.y + s.point.z * s.normal.z + s.u * s.v;
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    float2 uv = optixGetTriangleBarycentrics();
    Surface s = {hit_point(), {uv.y, uv.x, 1 - uv.x}, uv.x, uv.y};
#if FIXED
    optixSetPayload_0(as_bits(s.point.x)), optixSetPayload_1(as_bits(s.point.y)), optixSetPayload_2(as_bits(s.point.z));
    optixSetPayload_3(as_bits(s.normal.x)), optixSetPayload_4(as_bits(s.normal.y)), optixSetPayload_5(as_bits(s.normal.z));
    optixSetPayload_6(as_bits(s.u)), optixSetPayload_7(as_bits(s.v));
#else
    unsigned w[2] = {optixGetPayload_0(), optixGetPayload_1()};
    Surface* address;
    memcpy(&address, w, sizeof address);
    *address = s;
#endif
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
