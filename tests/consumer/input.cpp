// Plain C++ in a CUDA build too: loading needs no kernel.
#include <gpuarray.hpp>

gpuarray::device_array<float> read_input(const char* path) { return gpuarray::load<float>(path); }
