#pragma once

#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/setting_scope.hpp"

namespace support {

// While it lives, work is split into pieces of at most `limit` elements (64 or more), so that
// small arrays take the path of those beyond 2^31.
struct piece_limit_scope : setting_scope<std::int64_t> {
  explicit piece_limit_scope(std::int64_t limit)
      : setting_scope(gpuarray::detail::settings().piece_limit, limit) {}
};

}  // namespace support
