#pragma once

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/backend/workspace.hpp>

// The part of the back ends that core.hpp leaves out, because CUB is slow to compile.
#ifndef GPUARRAY_BACKEND_CUDA
#include <gpuarray/backend/cpu/convolution.hpp>
#include <gpuarray/backend/cpu/histogram.hpp>
#include <gpuarray/backend/cpu/ranks.hpp>
#include <gpuarray/backend/cpu/recurrence.hpp>
#include <gpuarray/backend/cpu/scan.hpp>
#include <gpuarray/backend/cpu/select.hpp>
#include <gpuarray/backend/cpu/sort.hpp>
#else
#if GPUARRAY_HAS_KERNELS
#include <gpuarray/backend/cuda/convolution.hpp>
#include <gpuarray/backend/cuda/histogram.hpp>
#include <gpuarray/backend/cuda/recurrence.hpp>
#endif
#ifdef __CUDACC__
#include <gpuarray/backend/cuda/ranks.hpp>
#include <gpuarray/backend/cuda/scan.hpp>
#include <gpuarray/backend/cuda/select.hpp>
#include <gpuarray/backend/cuda/sort.hpp>
#else
#include <gpuarray/backend/cuda/without_cub.hpp>
#endif
#endif
