// Forty weights are loaded before each trace call and used after it.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
        unsigned shade = 0;
        if (FIXED) optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        float4 weights[10];
        for (int i = 0; i < 10; ++i) weights[i] = launch.table[sample * 10 + i];
        if (!FIXED) optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, shade);
        float s = as_float(shade);
        for (float4 w : weights) sum = ((sum * s + w.x) * s + w.y) * w.z + w.w;
    }
    write(sum);
}

PROGRAM __closesthit__main() { optixSetPayload_0(as_bits(optixGetTriangleBarycentrics().x)); }
PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
