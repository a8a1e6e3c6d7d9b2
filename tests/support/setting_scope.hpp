#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/support/settings.hpp>

namespace support {

// Changes one of the library's settings while it lives.
template <class T>
class setting_scope {
 public:
  setting_scope(T& setting, std::type_identity_t<T> value)
      : setting_(setting), previous_(std::exchange(setting, value)) {}
  ~setting_scope() { setting_ = previous_; }

  setting_scope(const setting_scope&) = delete;
  setting_scope(setting_scope&&) = delete;
  setting_scope& operator=(const setting_scope&) = delete;
  setting_scope& operator=(setting_scope&&) = delete;

 private:
  T& setting_;
  T previous_;
};

struct stale_check_scope : setting_scope<bool> {
  explicit stale_check_scope(bool is_on)
      : setting_scope(gpuarray::detail::settings().check_stale, is_on) {}
};

// Sends small arrays along the routes of large ones, unless `is_on` is false.
class large_routes {
 public:
  explicit large_routes(bool is_on = true)
      : early_(all().least_early_size, is_on ? 0 : all().least_early_size),
        launches_(all().small_launch_size, is_on ? 0 : all().small_launch_size) {}

 private:
  static gpuarray::detail::test_settings& all() { return gpuarray::detail::settings(); }

  setting_scope<std::int64_t> early_;
  setting_scope<std::int64_t> launches_;
};

// Also peels a stencil, however thick its border.
class any_border : large_routes {
  setting_scope<std::int64_t> share_{gpuarray::detail::settings().peeled_share, 1};
};

}  // namespace support
