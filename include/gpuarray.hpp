#pragma once

#include <gpuarray/core.hpp>
#include <gpuarray/interop/interop.hpp>
#include <gpuarray/io/load.hpp>
