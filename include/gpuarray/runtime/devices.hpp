#pragma once

#include <vector>

#include <gpuarray/backend/backend.hpp>

namespace GPUARRAY_NAMESPACE {

/// "cuda" or "cpu".
constexpr const char* backend_name() { return detail::backend::name; }

/// Every device that `device_scope` can select. The CPU back end has one.
inline std::vector<device_info> devices() {
  std::vector<device_info> all(detail::backend::device_count());
  for (int device = 0; device_info & each : all) each = detail::backend::describe(device++);
  return all;
}

}  // namespace GPUARRAY_NAMESPACE
