// Nothing is wrong: a long intersection program for shapes that fill their boxes, so that most calls hit.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned depth = 0;
    optixTrace(launch.scene, eye(0), ahead(), 0, 1e9f, 0, 255, OPAQUE, 0, 1, 0, depth);
    write(as_float(depth));
}

PROGRAM __intersection__main() {
    float3 o = optixGetObjectRayOrigin();
    float height = 0;
    for (int octave = 1; octave <= 64; ++octave) height = __sinf(height + o.x * octave) * __cosf(o.y * octave);
    optixReportIntersection(optixGetPrimitiveIndex() / 256 + 1 + 0.02f * height, 0);
}

PROGRAM __closesthit__main() { optixSetPayload_0(as_bits(optixGetRayTmax())); }
PROGRAM __anyhit__main() {}
PROGRAM __miss__main() {}
