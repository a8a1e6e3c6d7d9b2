#pragma once

#include <gpuarray/support/config.hpp>

// The part of a back end that functors call. It needs nothing of the host.
#ifdef GPUARRAY_BACKEND_CUDA
#include <gpuarray/backend/cuda/atomic.hpp>
#include <gpuarray/backend/cuda/fault_flag.hpp>
#include <gpuarray/backend/cuda/math.hpp>
#else
#include <gpuarray/backend/cpu/atomic.hpp>
#include <gpuarray/backend/cpu/fault_flag.hpp>
#include <gpuarray/backend/cpu/math.hpp>
#endif
