#pragma once

#include <utility>

#include <gpuarray/support/settings.hpp>

namespace support {

// Gives `check()`. With `is_old`, kernels do without clusters, and attention without tensor cores.
template <class Check>
auto on_old_gpu_if(bool is_old, const Check& check) {
  bool& setting = gpuarray::detail::settings().uses_recent_instructions;
  const bool before = std::exchange(setting, !is_old);
  auto outcome = check();
  setting = before;
  return outcome;
}

}  // namespace support
