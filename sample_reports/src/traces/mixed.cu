#include <nvtx3/nvToolsExt.h>
#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>
__global__ void scale(float* p, int stride) { int i = blockIdx.x * 256 + threadIdx.x; p[(size_t)i * stride % (1 << 24)] *= 1.01f; }
__global__ void shift(float* p) { p[blockIdx.x * 256 + threadIdx.x] += 1; }
__global__ void in_child(float* p) { p[blockIdx.x * 256 + threadIdx.x] = sinf(threadIdx.x); }
int main(int argc, char** argv) {
    float* p; long steps = atol(argv[1]);
    nvtxRangePushA("before CUDA");
    if (argc > 2 && !fork()) { cudaMalloc(&p, 4 << 24); for (int i = 0; i < 9; i++) in_child<<<65536, 256>>>(p); cudaDeviceSynchronize(); return 0; }
    wait(0); cudaMalloc(&p, 4 << 24); nvtxRangePop();
    cudaStream_t s; cudaStreamCreate(&s); cudaGraph_t g; cudaGraphExec_t e;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    scale<<<65536, 256, 0, s>>>(p, 33); shift<<<4096, 256, 0, s>>>(p);
    cudaStreamEndCapture(s, &g); cudaGraphInstantiate(&e, g, 0);
    for (long i = 0; i < steps; i++) {
        nvtxRangePushA("step"); cudaGraphLaunch(e, s); shift<<<65536, 256, 0, s>>>(p);
        float x; cudaMemcpyAsync(&x, p, 4, cudaMemcpyDeviceToHost, s); cudaStreamSynchronize(s); nvtxRangePop();
    }
    printf("mixed: %s\n", cudaGetErrorString(cudaGetLastError()));
}
