// error: -DGPUARRAY_ALLOW_FAST_MATH
// flags: -ffast-math -Werror
#include <gpuarray/support/config.hpp>
