// A path's whole state, with a log of its vertices, is behind the payload.
#include "common.cuh"

struct Path {
    float3 origin;
    float weight;
    float4 vertices[12];
};

INLINE void* unpack(unsigned high, unsigned low) {
    return reinterpret_cast<void*>(static_cast<unsigned long long>(high) << 32 | low);
}

INLINE void pack(void* pointer, unsigned& high, unsigned& low) {
    const unsigned long long bits = reinterpret_cast<unsigned long long>(pointer);
    high = bits >> 32;
    low = bits & 0xffffffff;
}

extern "C" __global__ void __raygen__main() {
#if FIXED
    float3 origin = eye(0);
    unsigned z = 0, weight = as_bits(1);
    for (int bounce = 0; bounce < 4; ++bounce) {
        origin.z = as_float(z);
        optixTrace(launch.scene, origin, ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, z, weight);
    }
    write(as_float(weight));
#else
    Path path = {eye(0), 1};
    unsigned high, low;
    pack(&path, high, low);
    for (int bounce = 0; bounce < 4; ++bounce)
        optixTrace(launch.scene, path.origin, ahead(), 1e-3f, 1e9f, 0, 255, OPAQUE, 0, 1, 0, high, low);
    write(path.weight + path.vertices[3].x);
#endif
}

extern "C" __global__ void __closesthit__main() {
    float3 p = hit_point();
#if FIXED
    optixSetPayload_0(as_bits(p.z));
    optixSetPayload_1(as_bits(as_float(optixGetPayload_1()) * p.x));
#else
    Path* path = static_cast<Path*>(unpack(optixGetPayload_0(), optixGetPayload_1()));
    path->origin = p;
    path->weight *= p.x;
    for (int i = 11; i > 0; --i)
        path->vertices[i] = path->vertices[i - 1];
    path->vertices[0] = {p.x, p.y, p.z, 1};
#endif
}

extern "C" __global__ void __anyhit__main() {}
extern "C" __global__ void __miss__main() {}
