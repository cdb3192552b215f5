// What the cases share. Each case is built with -DFIXED=0 for its mistake and -DFIXED=1 for the fix.
#pragma once
#include <optix.h>

#include "launch.h"

extern "C" __constant__ Launch launch;

#define INLINE static __forceinline__ __device__
#define PROGRAM extern "C" __global__ void

constexpr unsigned OPAQUE = OPTIX_RAY_FLAG_DISABLE_ANYHIT;
constexpr unsigned SHADOW = OPAQUE | OPTIX_RAY_FLAG_TERMINATE_ON_FIRST_HIT | OPTIX_RAY_FLAG_DISABLE_CLOSESTHIT;

INLINE unsigned mix(unsigned key) {
    key = (key ^ key >> 16) * 0x45d9f3b;
    return key ^ key >> 15;
}

INLINE float unit(unsigned key) { return (mix(key) >> 8) * 0x1p-24f; }
INLINE unsigned pixel() { return optixGetLaunchIndex().y * 1280 + optixGetLaunchIndex().x; }
INLINE float as_float(unsigned bits) { return __uint_as_float(bits); }
INLINE unsigned as_bits(float value) { return __float_as_uint(value); }

INLINE float3 eye(unsigned sample) {
    uint3 index = optixGetLaunchIndex();
    return {(index.x + unit(pixel() + sample)) * (1 / 1280.f), (index.y + 0.5f) * (1 / 720.f), 0};
}

INLINE float3 hit_point() {
    float3 origin = optixGetWorldRayOrigin(), direction = optixGetWorldRayDirection();
    float t = optixGetRayTmax();
    return {origin.x + t * direction.x, origin.y + t * direction.y, origin.z + t * direction.z};
}

INLINE float3 ahead() { return {0, 0, 1}; }
INLINE void write(float value) { launch.image[pixel()] = {value, value, value, 1}; }
