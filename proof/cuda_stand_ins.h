// Enough of CUDA for g++ to run a small kernel, with the built-ins in their real types.
#include <sys/mman.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define __global__
#define __device__

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
static dim3 blockIdx, threadIdx, blockDim, gridDim;

enum { cudaSuccess, cudaMemcpyDeviceToHost };

// Pages that are never touched cost nothing.
template <class T> void cudaMalloc(T** pointer, size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  *pointer = static_cast<T*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0));
}
inline void cudaMemset(void* to, int byte, size_t bytes) { memset(to, byte, bytes); }
inline void cudaMemcpy(void* to, const void* from, size_t bytes, int) { memcpy(to, from, bytes); }
inline int cudaDeviceSynchronize() { return cudaSuccess; }

inline int atomicCAS(int* at, int expected, int wanted) {
  return __sync_val_compare_and_swap(at, expected, wanted);
}
// Runs at 10 GHz, so that a deadline comes soon.
inline long long clock64() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1) * 10;
}
inline void __trap() {
  fputs("the kernel trapped\n", stderr);
  exit(1);
}

// Runs only the last block along x, where the offsets are largest.
template <class Kernel> auto launcher(Kernel kernel, dim3 grid, dim3 block) {
  return [=](auto... arguments) {
    gridDim = grid, blockDim = block, blockIdx = dim3(grid.x - 1, 0, 0);
    for (threadIdx = dim3(0, 0, 0); threadIdx.x < block.x; ++threadIdx.x) kernel(arguments...);
  };
}
