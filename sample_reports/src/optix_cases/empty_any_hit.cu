// An any-hit program that does nothing. The fix is in the host, which flags the geometry as opaque.
#include "../optix/rt.cuh"

typedef unsigned long long OptixTraversableHandle;
#include "launch.h"

extern "C" __constant__ Launch launch;

extern "C" __global__ void __raygen__main() {
    for (int sample = 0; sample < 3; ++sample) {
        float3 origin = {(rt::pixel_x() + 0.3f * sample) * (1 / 1280.f), rt::pixel_y() * (1 / 720.f), 9};
        rt::trace(launch.scene, origin, {0.001f, 0.001f, -1}, 0, 0);
    }
}

extern "C" __global__ void __anyhit__main() {}

extern "C" __global__ void __closesthit__main() {
    launch.image[rt::pixel_y() * 1280 + rt::pixel_x()] = launch.table[rt::primitive()];
}

extern "C" __global__ void __miss__main() {}
