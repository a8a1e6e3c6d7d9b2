#pragma once

#include <gpuarray/core.hpp>
#include <gpuarray/io/load.hpp>
