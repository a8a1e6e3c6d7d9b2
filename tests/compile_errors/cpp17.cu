// error: needs C++20
// first
// flags: -std=c++17
#include <gpuarray.hpp>
