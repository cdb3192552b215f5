// Makes inputs and compares results on the host, so that a report holds only the kernels under study.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr unsigned ALL_LANES = 0xffffffff;

__host__ __device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

inline float noise(unsigned i) { return (scramble(i) >> 8) * 0x1p-24f; }

inline void require(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

template <class T, class Value>
T* device_array(size_t size, Value value_at) {
    std::vector<T> host(size);
    for (size_t i = 0; i < size; ++i) host[i] = value_at(i);
    T* device;
    require(cudaMalloc(&device, size * sizeof(T)));
    require(cudaMemcpy(device, host.data(), size * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T = float>
T* random_array(size_t size, float low = 0, float high = 1) {
    static unsigned seed = 0;
    seed += 0x3779b1u;
    return device_array<T>(size, [=](size_t i) { return T(low + (high - low) * noise(i + seed)); });
}

// The output of several versions of a kernel. Each must agree with the first, to within a share of its largest value.
template <class T>
class Output {
public:
    explicit Output(size_t size, float tolerance = 1e-4f) : size(size), tolerance(tolerance) {
        require(cudaMalloc(&device, size * sizeof(T)));
        require(cudaMemset(device, 0, size * sizeof(T)));
    }
    ~Output() { cudaFree(device); }
    operator T*() const { return device; }

    void check(const char* version) { compare(version, take()); }

    void check_sum(const char* version) {
        std::vector<T> parts = take();
        compare(version, {T(std::accumulate(parts.begin(), parts.end(), 0.0))});
    }

private:
    std::vector<T> take() {
        require(cudaGetLastError());
        std::vector<T> values(size);
        require(cudaMemcpy(values.data(), device, size * sizeof(T), cudaMemcpyDeviceToHost));
        require(cudaMemset(device, 0, size * sizeof(T)));
        return values;
    }

    void compare(const char* version, const std::vector<T>& values) {
        if (first.empty()) {
            first = values;
            for (T value : first) largest = std::max(largest, std::fabs(float(value)));
        }
        size_t wrong = 0;
        for (size_t i = 0; i < values.size(); ++i)
            wrong += !(std::fabs(float(values[i]) - float(first[i])) <= tolerance * largest);
        printf("%s: %s (%zu differ, largest %g)\n", version, wrong || !largest ? "WRONG" : "ok", wrong, largest);
    }

    size_t size;
    float tolerance, largest = 0;
    T* device;
    std::vector<T> first;
};

__device__ inline float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

inline unsigned blocks_for(size_t items, unsigned per_block) { return (items + per_block - 1) / per_block; }
