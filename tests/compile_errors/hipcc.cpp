// error: arrays live on the CPU
// flags: -UGPUARRAY_BACKEND_CPU -UGPUARRAY_BACKEND_CUDA -D__HIPCC__ -Werror
#include <gpuarray/support/config.hpp>
