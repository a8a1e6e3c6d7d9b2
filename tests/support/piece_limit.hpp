#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/core.hpp>

namespace support {

// While it lives, work is split into pieces of at most `limit` elements (64 or more), so that
// small arrays take the path of those beyond 2^31.
class piece_limit_scope {
 public:
  explicit piece_limit_scope(std::int64_t limit)
      : previous_(std::exchange(gpuarray::detail::settings().piece_limit, limit)) {}
  ~piece_limit_scope() { gpuarray::detail::settings().piece_limit = previous_; }

  piece_limit_scope(const piece_limit_scope&) = delete;
  piece_limit_scope(piece_limit_scope&&) = delete;
  piece_limit_scope& operator=(const piece_limit_scope&) = delete;
  piece_limit_scope& operator=(piece_limit_scope&&) = delete;

 private:
  std::int64_t previous_;
};

}  // namespace support
