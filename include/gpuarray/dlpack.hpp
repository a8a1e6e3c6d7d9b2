#pragma once

// Arrays that pass to and from other libraries with no copy. It needs <dlpack/dlpack.h>, 1.0 or
// later, which is why <gpuarray.hpp> leaves it out.
#include <gpuarray/core.hpp>
#include <gpuarray/interop/dlpack_export.hpp>
#include <gpuarray/interop/dlpack_import.hpp>
