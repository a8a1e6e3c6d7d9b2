#pragma once

// The kernels that NVRTC compiles, which are all but those of the algorithms on CUB.
#include <gpuarray/backend/cuda/kernels/attention_tiles.hpp>
#include <gpuarray/backend/cuda/kernels/convolution.hpp>
#include <gpuarray/backend/cuda/kernels/copies.hpp>
#include <gpuarray/backend/cuda/kernels/each_index.hpp>
#include <gpuarray/backend/cuda/kernels/elementwise.hpp>
#include <gpuarray/backend/cuda/kernels/few_rows.hpp>
#include <gpuarray/backend/cuda/kernels/fused_rows.hpp>
#include <gpuarray/backend/cuda/kernels/histogram.hpp>
#include <gpuarray/backend/cuda/kernels/pairs.hpp>
#include <gpuarray/backend/cuda/kernels/peeled.hpp>
#include <gpuarray/backend/cuda/kernels/product.hpp>
#include <gpuarray/backend/cuda/kernels/program.hpp>
#include <gpuarray/backend/cuda/kernels/recurrence.hpp>
#include <gpuarray/backend/cuda/kernels/reduce.hpp>
#include <gpuarray/backend/cuda/kernels/small_matrices.hpp>
#include <gpuarray/backend/cuda/kernels/sparse_rows.hpp>
#include <gpuarray/backend/cuda/kernels/stepwise.hpp>
#include <gpuarray/backend/cuda/kernels/thin.hpp>
#include <gpuarray/backend/cuda/kernels/transposing.hpp>
