#pragma once

#include <gpuarray/backend/backend.hpp>

// Each back end defines `sparse_plan`, which runs a `sparse_product`.
#ifdef GPUARRAY_BACKEND_CUDA
#include <gpuarray/backend/cuda/sparse.hpp>
#else
#include <gpuarray/backend/cpu/sparse.hpp>
#endif
