// The payload points to a large record, of which the caller needs three numbers.
#include "common.cuh"

struct Record {
    float colour[3];
    float history[45];
};

INLINE Record* record() {
    return reinterpret_cast<Record*>((unsigned long long)optixGetPayload_0() << 32 | optixGetPayload_1());
}

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample) {
#if FIXED
        unsigned r = 0, g = 0, b = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, r, g, b);
        sum += as_float(r) + as_float(g) + as_float(b);
#else
        Record seen = {};
        unsigned high = (unsigned long long)&seen >> 32, low = (unsigned long long)&seen;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, high, low);
        sum += seen.colour[0] + seen.colour[1] + seen.colour[2];
#endif
    }
    write(sum);
}

PROGRAM __closesthit__main() {
    float3 p = hit_point();
#if FIXED
    optixSetPayload_0(as_bits(p.x)), optixSetPayload_1(as_bits(p.y)), optixSetPayload_2(as_bits(p.z));
#else
    Record* seen = record();
    seen->colour[0] = p.x, seen->colour[1] = p.y, seen->colour[2] = p.z;
#endif
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
