// Sixty-four bins are updated in a loop that is not unrolled, and live across every trace call.
#include "../optix/rt.cuh"

typedef unsigned long long OptixTraversableHandle;
#include "launch.h"

extern "C" __constant__ Launch launch;

extern "C" __global__ void __raygen__main() {
    float x = rt::pixel_x() * (1 / 1280.f), y = rt::pixel_y() * (1 / 720.f), total = 0;
    float bins[64];
    int count = min(64, launch.table_size);
    if (!FIXED)
        for (int i = 0; i < count; ++i) bins[i] = x * i + y;
    for (int sample = 0; sample < 3; ++sample) {
        rt::trace(launch.scene, {x, y, 0}, {0.001f * sample, 0, 1}, 0, 0);
        for (int i = 0; i < count; ++i) total = total * 0.5f + (FIXED ? x * i + y : bins[i]);
    }
    launch.image[rt::pixel_y() * 1280 + rt::pixel_x()].x = total;
}

extern "C" __global__ void __closesthit__main() { launch.image[rt::pixel_y() * 1280 + rt::pixel_x()].y = rt::t_max(); }
extern "C" __global__ void __anyhit__main() {}
extern "C" __global__ void __miss__main() {}
