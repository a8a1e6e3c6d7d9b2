#pragma once

// `gpuarray::nn`, the layers of transformers. It needs no library of its own.
#include <gpuarray.hpp>
#include <gpuarray/ops/nn/attention.hpp>
#include <gpuarray/ops/nn/layers.hpp>
