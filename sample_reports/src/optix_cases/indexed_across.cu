// A table is filled before the trace calls, and one entry of it is read after each.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0, x = eye(0).x;
#if !FIXED
    float ramp[96];
    for (int i = 0; i < 96; ++i) ramp[i] = x * i + 1;
#endif
    for (unsigned sample = 0; sample < 2; ++sample) {
        unsigned primitive = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, primitive);
#if FIXED
        sum += x * (primitive % 96) + 1;
#else
        sum += ramp[primitive % 96];
#endif
    }
    write(sum);
}

PROGRAM __closesthit__main() { optixSetPayload_0(optixGetPrimitiveIndex()); }
PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
