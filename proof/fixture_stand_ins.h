// What the rules' fixtures use without including it.
#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <thread>
#include <vector>

#include "cuda_stand_ins.h"

#define __shared__ static
#define hipBlockIdx_x blockIdx.x
#define hipBlockDim_x blockDim.x
#define hipThreadIdx_x threadIdx.x

using std::max;
using std::min;

struct int4 {
  int x, y, z, w;
};

namespace at {
struct Tensor {
  int64_t numel() const;
  int64_t size(int64_t axis) const;
  int64_t stride(int64_t axis) const;
};
}  // namespace at
namespace torch = at;
