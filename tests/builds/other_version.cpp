// A plugin that is built against another version of gpuarray.
#include <cstdint>

#include <gpuarray/runtime/memory/memory.hpp>

extern "C" std::int64_t other_in_use() { return gpuarray::memory_stats().in_use; }
