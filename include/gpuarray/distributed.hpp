#pragma once

// Arrays across MPI ranks. Link gpuarray::distributed.
#include <gpuarray/core.hpp>
#include <gpuarray/distributed/communicator.hpp>
