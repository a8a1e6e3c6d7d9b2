// error: -DGPUARRAY_ALLOW_FAST_MATH
// flags: -ffinite-math-only -Werror
#include <gpuarray/support/config.hpp>
