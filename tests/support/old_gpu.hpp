#pragma once

#include "support/setting_scope.hpp"

namespace support {

// Gives `check()`. With `is_old`, kernels do without clusters, and attention without tensor cores.
template <class Check>
auto on_old_gpu_if(bool is_old, const Check& check) {
  const setting_scope route(gpuarray::detail::settings().uses_recent_instructions, !is_old);
  return check();
}

}  // namespace support
