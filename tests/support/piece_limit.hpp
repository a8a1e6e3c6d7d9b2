#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/core.hpp>

namespace support {

// Changes one of the library's settings while it lives.
class setting_scope {
 public:
  setting_scope(std::int64_t& setting, std::int64_t value)
      : setting_(setting), previous_(std::exchange(setting, value)) {}
  ~setting_scope() { setting_ = previous_; }

  setting_scope(const setting_scope&) = delete;
  setting_scope(setting_scope&&) = delete;
  setting_scope& operator=(const setting_scope&) = delete;
  setting_scope& operator=(setting_scope&&) = delete;

 private:
  std::int64_t& setting_;
  std::int64_t previous_;
};

// While it lives, work is split into pieces of at most `limit` elements (64 or more), so that
// small arrays take the path of those beyond 2^31.
struct piece_limit_scope : setting_scope {
  explicit piece_limit_scope(std::int64_t limit)
      : setting_scope(gpuarray::detail::settings().piece_limit, limit) {}
};

}  // namespace support
