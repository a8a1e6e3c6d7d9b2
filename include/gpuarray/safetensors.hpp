#pragma once

// The files in which models' weights are shared. It needs the headers of nlohmann-json.
#include <gpuarray/core.hpp>
#include <gpuarray/io/safetensors/reader.hpp>
#include <gpuarray/io/safetensors/writer.hpp>
