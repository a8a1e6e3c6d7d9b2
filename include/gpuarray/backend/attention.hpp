#pragma once

#include <gpuarray/backend/algorithms.hpp>

// Each back end defines `run_attention`, which only nn.hpp needs.
#ifndef GPUARRAY_BACKEND_CUDA
#include <gpuarray/backend/cpu/attention.hpp>
#elif GPUARRAY_HAS_KERNELS
#include <gpuarray/backend/cuda/attention.hpp>
#endif
