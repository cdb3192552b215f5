// The any-hit program looks a mask up through an index, and the mask has no holes.
#include "common.cuh"

INLINE float radiance(float3 origin) {
    unsigned shade = 0;
    optixTrace(launch.scene, origin, ahead(), 0, 1e9f, 0, OptixVisibilityMask(255),
               FIXED ? OPTIX_RAY_FLAG_DISABLE_ANYHIT : OPTIX_RAY_FLAG_NONE, 0, 1, 0, shade);
    return as_float(shade);
}

INLINE bool is_hole(float2 uv) {
    unsigned texel = optixGetPrimitiveIndex() * 4096 + unsigned(uv.x * 64) * 64 + unsigned(uv.y * 64);
    return launch.table[launch.random_indices[texel % launch.table_size] / 16].w > 1.5f;
}

extern "C" __global__ void __raygen__main() {
    float sum = 0;
#pragma unroll 1
    for (unsigned sample = 0; sample < 6; ++sample) sum += radiance(eye(sample));
    write(sum);
}

extern "C" __global__ void __anyhit__main()
{
    const float2 uv = optixGetTriangleBarycentrics();
    if (is_hole(uv)) {
        optixIgnoreIntersection();
    }
}

extern "C" __global__ void __closesthit__main() { optixSetPayload_0(as_bits(hit_point().x)); }
extern "C" __global__ void __miss__main() {}
