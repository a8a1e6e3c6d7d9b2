#pragma once

#include <gpuarray/support/config.hpp>

// The user's own kernels and other CUDA libraries. The CPU back end has neither.
#ifdef GPUARRAY_BACKEND_CUDA
#include <gpuarray/interop/launch.hpp>
#if __has_include(<nvrtc.h>)
#include <gpuarray/interop/source_module.hpp>
#endif
#ifdef __CUDACC__
#include <gpuarray/interop/mdspan.hpp>
#include <gpuarray/interop/thrust.hpp>
#endif
#endif
