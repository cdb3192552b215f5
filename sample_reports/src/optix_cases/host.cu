// host [--time] PROGRAMS.optixir SCENE [PROGRAMS.optixir SCENE]...
//
// Launches the __raygen__main of each module once at 1280x720. With --time it prints the median of 21 launches.
// SCENE is a number of stacked 16x16 grids, which span x and y in [0, 1] at z = 1, 2, ... and a letter:
// t for triangles, o for triangles that are flagged as opaque, and b for boxes that need __intersection__main.
#include <optix.h>
#include <optix_function_table_definition.h>
#include <optix_stubs.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "launch.h"

#define CHECK(call) if (int error = (int)(call)) { printf("%s: %d\n", #call, error); exit(1); }

CUdeviceptr allocate(size_t bytes, const void* from = nullptr) {
    void* memory;
    CHECK(cudaMalloc(&memory, bytes));
    if (from) CHECK(cudaMemcpy(memory, from, bytes, cudaMemcpyHostToDevice));
    return (CUdeviceptr)memory;
}

OptixTraversableHandle build_scene(OptixDeviceContext context, int layers, char shape) {
    std::vector<float3> corners;
    std::vector<OptixAabb> boxes;
    for (int z = 1; z <= layers; ++z)
        for (int cell = 0; cell < 256; ++cell) {
            float x = cell % 16 / 16.f, y = cell / 16 / 16.f, side = 1 / 16.f;
            boxes.push_back({x, y, z - side / 2, x + side, y + side, z + side / 2});
            for (int corner : {0, 1, 2, 1, 3, 2})
                corners.push_back({x + corner % 2 * side, y + corner / 2 * side, (float)z});
        }
    unsigned flags = shape == 'o' ? OPTIX_GEOMETRY_FLAG_DISABLE_ANYHIT : OPTIX_GEOMETRY_FLAG_NONE;
    CUdeviceptr data;
    OptixBuildInput input = {};
    if (shape == 'b') {
        data = allocate(boxes.size() * sizeof(OptixAabb), boxes.data());
        input.type = OPTIX_BUILD_INPUT_TYPE_CUSTOM_PRIMITIVES;
        input.customPrimitiveArray = {&data, (unsigned)boxes.size(), 0, &flags, 1};
    } else {
        data = allocate(corners.size() * sizeof(float3), corners.data());
        input.type = OPTIX_BUILD_INPUT_TYPE_TRIANGLES;
        input.triangleArray = {&data, (unsigned)corners.size(), OPTIX_VERTEX_FORMAT_FLOAT3};
        input.triangleArray.flags = &flags;
        input.triangleArray.numSbtRecords = 1;
    }
    OptixAccelBuildOptions options = {OPTIX_BUILD_FLAG_PREFER_FAST_TRACE, OPTIX_BUILD_OPERATION_BUILD};
    OptixAccelBufferSizes sizes;
    CHECK(optixAccelComputeMemoryUsage(context, &options, &input, 1, &sizes));
    OptixTraversableHandle scene;
    CHECK(optixAccelBuild(context, 0, &options, &input, 1, allocate(sizes.tempSizeInBytes), sizes.tempSizeInBytes,
                          allocate(sizes.outputSizeInBytes), sizes.outputSizeInBytes, &scene, nullptr, 0));
    return scene;
}

struct Programs {
    OptixPipeline pipeline;
    OptixShaderBindingTable bindings;
};

Programs load(OptixDeviceContext context, const char* path, bool boxes) {
    std::ifstream file(path, std::ios::binary);
    std::string code(std::istreambuf_iterator<char>(file), {});
    OptixModuleCompileOptions module_options = {0, OPTIX_COMPILE_OPTIMIZATION_DEFAULT, OPTIX_COMPILE_DEBUG_LEVEL_MINIMAL};
    OptixPipelineCompileOptions options = {0, OPTIX_TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_GAS, 8, 2, 0, "launch"};
    OptixModule module;
    CHECK(optixModuleCreate(context, &module_options, &options, code.data(), code.size(), nullptr, nullptr, &module));

    OptixProgramGroupDesc wanted[3] = {{OPTIX_PROGRAM_GROUP_KIND_RAYGEN}, {OPTIX_PROGRAM_GROUP_KIND_MISS}, {OPTIX_PROGRAM_GROUP_KIND_HITGROUP}};
    wanted[0].raygen = {module, "__raygen__main"};
    wanted[1].miss = {module, "__miss__main"};
    wanted[2].hitgroup = {module, "__closesthit__main", module, "__anyhit__main", boxes ? module : nullptr, boxes ? "__intersection__main" : nullptr};
    OptixProgramGroupOptions group_options = {};
    OptixProgramGroup groups[3];
    CHECK(optixProgramGroupCreate(context, wanted, 3, &group_options, nullptr, nullptr, groups));
    OptixPipelineLinkOptions link = {8};
    OptixPipeline pipeline;
    CHECK(optixPipelineCreate(context, &options, &link, groups, 3, nullptr, nullptr, &pipeline));

    const unsigned size = OPTIX_SBT_RECORD_HEADER_SIZE;
    char headers[3][size];
    for (int i = 0; i < 3; ++i) CHECK(optixSbtRecordPackHeader(groups[i], headers[i]));
    return {pipeline, {allocate(size, headers[0]), 0, allocate(size, headers[1]), size, 1, allocate(size, headers[2]), size, 1}};
}

int main(int count, char** arguments) {
    CHECK(cudaFree(0));
    CHECK(optixInit());
    OptixDeviceContext context;
    CHECK(optixDeviceContextCreate(0, nullptr, &context));

    const unsigned entries = 1 << 24;
    std::mt19937 random;
    std::vector<unsigned> indices(entries);
    std::vector<float> table(4 * entries);
    for (auto& index : indices) index = random() % entries;
    for (auto& value : table) value = random() % 1000 / 1000.f;
    Launch launch = {0, (float4*)allocate(1280 * 720 * sizeof(float4)), (unsigned*)allocate(4 * entries, indices.data()),
                     (float4*)allocate(16 * entries, table.data()), entries};
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));

    bool timed = std::string(arguments[1]) == "--time";
    for (int at = 1 + timed; at + 1 < count; at += 2) {
        char shape = std::string(arguments[at + 1]).back();
        Programs programs = load(context, arguments[at], shape == 'b');
        launch.scene = build_scene(context, atoi(arguments[at + 1]), shape);
        CUdeviceptr parameters = allocate(sizeof launch, &launch);
        std::vector<float> times(timed ? 21 : 1);
        for (float& milliseconds : times) {
            CHECK(cudaEventRecord(start));
            CHECK(optixLaunch(programs.pipeline, 0, parameters, sizeof launch, &programs.bindings, 1280, 720, 1));
            CHECK(cudaEventRecord(end));
            CHECK(cudaDeviceSynchronize());
            CHECK(cudaEventElapsedTime(&milliseconds, start, end));
        }
        std::sort(times.begin(), times.end());
        if (timed) printf("%s %.0f ns\n", arguments[at], times[times.size() / 2] * 1e6);
    }
}
