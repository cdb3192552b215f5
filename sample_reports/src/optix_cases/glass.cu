// Nothing is wrong: the any-hit program dims the ray at every pane, and lets it go on.
#include "common.cuh"

PROGRAM __raygen__main() {
    unsigned light = as_bits(1);
    optixTrace(launch.scene, eye(0), ahead(), 0, 1e9f, 0, 255, 0, 0, 1, 0, light);
    write(as_float(light));
}

PROGRAM __anyhit__main() {
    optixSetPayload_0(as_bits(as_float(optixGetPayload_0()) * 0.9f));
    optixIgnoreIntersection();
}

PROGRAM __closesthit__main() {}
PROGRAM __miss__main() {}
