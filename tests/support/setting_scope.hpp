#pragma once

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

}  // namespace support
