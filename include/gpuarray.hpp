#pragma once

#include <gpuarray/core.hpp>
#include <gpuarray/interop/interop.hpp>
#include <gpuarray/io/load.hpp>
#include <gpuarray/io/npz_reader.hpp>
#include <gpuarray/io/npz_writer.hpp>
#include <gpuarray/io/save.hpp>
#include <gpuarray/ops/histogram.hpp>
#include <gpuarray/ops/join.hpp>
#include <gpuarray/ops/quantile.hpp>
#include <gpuarray/ops/scan.hpp>
#include <gpuarray/ops/shift.hpp>
#include <gpuarray/ops/sorted.hpp>
