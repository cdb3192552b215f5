// An array that is indexed at run time, in a program that traces nothing.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    float3 p = hit_point();
    unsigned key = mix(pixel());
    float power[64], shade = 0;
    for (int i = 0; i < 64; ++i) power[i] = p.x * i + p.y;
    for (int i = 0; i < 8; ++i) {
        unsigned light = key >> 3 * i & 63;
        shade += FIXED ? p.x * light + p.y : power[light];
    }
    optixSetPayload_0(as_bits(shade));
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
