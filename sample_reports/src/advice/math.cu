// Cheap arithmetic that shares an instruction or a constant with a precise function, and the precise functions.
#include "harness.cuh"

constexpr int BLOCKS = 4224, THREADS = 256, COUNT = BLOCKS * THREADS, ROUNDS = 256;

#define ITERATE(name, T, next)                                            \
    __global__ void name(const T* in, T* out, T y, T c, int rounds) {     \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                    \
        T x = in[i];                                                      \
        for (int round = 0; round < rounds; ++round) x = next;            \
        out[i] = x;                                                       \
    }

ITERATE(precise_log, float, logf(x) + y)
ITERATE(fast_log, float, __logf(x) + y)
ITERATE(precise_exp, float, expf(-x) + y)
ITERATE(fast_exp, float, __expf(-x) + y)
ITERATE(precise_sine, float, sinf(x) + y)
ITERATE(fast_sine, float, __sinf(x) + y)
ITERATE(double_root, double, 1 / sqrt(x) + y)
ITERATE(double_rsqrt, double, rsqrt(x) + y)
ITERATE(saturate, float, __saturatef(x * y + c))
ITERATE(clamp, float, fminf(fmaxf(x * y + c, 0.f), 1.f))
ITERATE(quarter_turn, float, x * y - 1.5707964f)

constexpr int WIDTH = 2048, HEIGHT = 4096, TAPS = 15;  // WIDTH counts groups of four pixels.

__constant__ float weights[TAPS];
__constant__ unsigned whole_weights[TAPS];

// With sums of int4, every tap converts to float and back, and rounds down.
template <class Sum>
__global__ void blur(const uchar4* in, uchar4* out) {
    int i = (blockIdx.y * 8 + threadIdx.y) * WIDTH + blockIdx.x * 32 + threadIdx.x;
    Sum sum = {};
    for (int tap = 0; tap < TAPS; ++tap) {
        uchar4 pixel = in[i + tap * WIDTH];
        float weight = weights[tap];
        sum.x += weight * pixel.x, sum.y += weight * pixel.y, sum.z += weight * pixel.z, sum.w += weight * pixel.w;
    }
    out[i] = make_uchar4(sum.x, sum.y, sum.z, sum.w);
}

// The weights add up to 256, so two sums fit in a word.
__global__ void blur_in_integers(const unsigned* in, unsigned* out) {
    int i = (blockIdx.y * 8 + threadIdx.y) * WIDTH + blockIdx.x * 32 + threadIdx.x;
    unsigned even = 0, odd = 0;
    for (int tap = 0; tap < TAPS; ++tap) {
        unsigned pixel = in[i + tap * WIDTH];
        even += whole_weights[tap] * (pixel & 0x00ff00ff), odd += whole_weights[tap] * __byte_perm(pixel, 0, 0x4341);
    }
    out[i] = __byte_perm(even, odd, 0x7351);
}

template <class T, class Kernel>
void launch(const T* in, std::initializer_list<Kernel> versions, T y, int rounds) {
    Output<T> out(COUNT, 1e-3f);
    for (Kernel kernel : versions) {
        kernel<<<BLOCKS, THREADS>>>(in, out, y, T(0.25), rounds);
        out.check("iterate");
    }
}

int main() {
    float* in = random_array(COUNT, 1, 2);
    launch(in, {precise_log, fast_log}, 2.f, ROUNDS);
    launch(in, {precise_exp, fast_exp}, 2.f, ROUNDS);
    launch(in, {precise_sine, fast_sine}, 2.f, ROUNDS);
    launch(random_array<double>(COUNT, 1, 2), {double_root, double_rsqrt}, 2., ROUNDS);
    launch(in, {saturate, clamp}, 0.5f, 8 * ROUNDS);
    launch(in, {quarter_turn}, 0.5f, 8 * ROUNDS);

    unsigned whole[TAPS] = {4, 8, 12, 16, 20, 24, 28, 32, 28, 24, 20, 16, 12, 8, 4};
    float shares[TAPS];
    for (int tap = 0; tap < TAPS; ++tap) shares[tap] = whole[tap] / 256.f;
    require(cudaMemcpyToSymbol(whole_weights, whole, sizeof(whole)));
    require(cudaMemcpyToSymbol(weights, shares, sizeof(shares)));
    unsigned* image = device_array<unsigned>(WIDTH * (HEIGHT + TAPS), [](unsigned i) { return scramble(i); });
    Output<unsigned char> blurred(4 * WIDTH * HEIGHT, 0.08f);
    unsigned char* bytes = blurred;
    dim3 grid(WIDTH / 32, HEIGHT / 8), block(32, 8);
    blur<int4><<<grid, block>>>((uchar4*)image, (uchar4*)bytes);
    blurred.check("blur<int4>");
    blur<float4><<<grid, block>>>((uchar4*)image, (uchar4*)bytes);
    blurred.check("blur<float4>");
    blur_in_integers<<<grid, block>>>(image, (unsigned*)bytes);
    blurred.check("blur_in_integers");
}
