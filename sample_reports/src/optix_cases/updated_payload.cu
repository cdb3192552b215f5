// The closest-hit program updates every field of a structure behind the payload, in a loop.
#include "common.cuh"

struct Spectrum { float band[32]; };
union Packed { Spectrum* pointer; uint2 words; };

PROGRAM __raygen__main() {
#if FIXED
    unsigned total = 0;
    for (unsigned sample = 0; sample < 4; ++sample)
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, total);
    write(as_float(total));
#else
    Spectrum spectrum;
    for (int i = 0; i < 32; ++i) spectrum.band[i] = 0;
    Packed packed = {&spectrum};
    for (unsigned sample = 0; sample < 4; ++sample)
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, packed.words.x, packed.words.y);
    float total = 0;
    for (int i = 0; i < 32; ++i) total += spectrum.band[i];
    write(total);
#endif
}

PROGRAM __closesthit__main() {
    float u = optixGetTriangleBarycentrics().x;
#if FIXED
    float total = as_float(optixGetPayload_0());
    for (int i = 0; i < 32; ++i) total += u * i;
    optixSetPayload_0(as_bits(total));
#else
    Packed packed;
    packed.words = {optixGetPayload_0(), optixGetPayload_1()};
    for (int i = 0; i < 32; ++i) packed.pointer->band[i] += u * i;
#endif
}

PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
