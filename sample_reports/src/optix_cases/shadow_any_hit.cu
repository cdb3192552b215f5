// Shadow rays that an any-hit program ends, where a ray flag would.
#include "common.cuh"

PROGRAM __raygen__main() {
    float light = 0;
    for (unsigned sample = 0; sample < 8; ++sample) {
        unsigned visible = 0, flags = FIXED ? SHADOW : OPTIX_RAY_FLAG_DISABLE_CLOSESTHIT;
        float3 towards = {unit(sample) - 0.5f, 0.1f, 1};
        optixTrace(launch.scene, eye(sample), towards, 0, 1e9f, 0, 255, flags, 0, 1, 0, visible);
        light += visible;
    }
    write(light);
}

PROGRAM __anyhit__main() {
    optixSetPayload_0(0);
    optixTerminateRay();
}

PROGRAM __closesthit__main() {}
PROGRAM __miss__main() { optixSetPayload_0(1); }
