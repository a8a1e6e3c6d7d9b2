#pragma once

#include <gpuarray/core.hpp>
#include <gpuarray/interop/interop.hpp>
#include <gpuarray/io/load.hpp>
#include <gpuarray/io/npz_reader.hpp>
#include <gpuarray/io/npz_writer.hpp>
#include <gpuarray/io/save.hpp>
