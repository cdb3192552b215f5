// An alpha test that rejects one hit in 300, with heavy shading beside it.
#include "common.cuh"

PROGRAM __raygen__main() {
    float sum = 0;
    for (unsigned sample = 0; sample < 2; ++sample) {
        unsigned shade = 0;
        optixTrace(launch.scene, eye(sample), ahead(), 0, 1e9f, 0, 255, FIXED ? OPAQUE : 0, 0, 1, 0, shade);
        sum += as_float(shade);
    }
    write(sum);
}

PROGRAM __anyhit__main() {
    float2 uv = optixGetTriangleBarycentrics();
    unsigned texel = optixGetPrimitiveIndex() * 64 + unsigned(uv.x * 8) * 8 + unsigned(uv.y * 8);
    if (launch.table[texel].x < 0.003f)
        optixIgnoreIntersection();
}

PROGRAM __closesthit__main() {
    float3 p = hit_point();
    float veins = 0;
    for (int octave = 1; octave <= 64; ++octave) veins += __sinf(p.x * octave + p.y * veins);
    optixSetPayload_0(as_bits(veins));
}

PROGRAM __miss__main() {}
