#pragma once

#include <gpuarray/backend/intrinsics.hpp>

// The two back ends offer the same functions in `detail::backend`, file for file.
#ifdef GPUARRAY_BACKEND_CUDA
#include <gpuarray/backend/cuda/describe.hpp>
#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/cuda/graph.hpp>
#include <gpuarray/backend/cuda/libraries/blas.hpp>
#include <gpuarray/backend/cuda/memory.hpp>
#include <gpuarray/backend/cuda/product_routes.hpp>
#include <gpuarray/backend/cuda/stream.hpp>
#if GPUARRAY_HAS_KERNELS
#include <gpuarray/backend/cuda/copies.hpp>
#include <gpuarray/backend/cuda/each_index.hpp>
#include <gpuarray/backend/cuda/elementwise.hpp>
#include <gpuarray/backend/cuda/few_rows.hpp>
#include <gpuarray/backend/cuda/fused_rows.hpp>
#include <gpuarray/backend/cuda/pairs.hpp>
#include <gpuarray/backend/cuda/peeled.hpp>
#include <gpuarray/backend/cuda/product.hpp>
#include <gpuarray/backend/cuda/reduce.hpp>
#else
#include <gpuarray/backend/cuda/without_kernels.hpp>
#endif
#else
#include <gpuarray/backend/cpu/blas.hpp>
#include <gpuarray/backend/cpu/copies.hpp>
#include <gpuarray/backend/cpu/describe.hpp>
#include <gpuarray/backend/cpu/device.hpp>
#include <gpuarray/backend/cpu/each_index.hpp>
#include <gpuarray/backend/cpu/elementwise.hpp>
#include <gpuarray/backend/cpu/fused_rows.hpp>
#include <gpuarray/backend/cpu/graph.hpp>
#include <gpuarray/backend/cpu/memory.hpp>
#include <gpuarray/backend/cpu/peeled.hpp>
#include <gpuarray/backend/cpu/product.hpp>
#include <gpuarray/backend/cpu/reduce.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#endif
