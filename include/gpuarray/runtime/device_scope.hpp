#pragma once

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/base/errors.hpp>

namespace GPUARRAY_NAMESPACE {

/// "cuda" or "cpu".
constexpr const char* backend_name() { return detail::backend::name; }

/// Makes a device current for this thread until the scope ends.
class device_scope {
 public:
  explicit device_scope(int device)
      : previous_(detail::backend::current_device()), device_(device) {
    if (device == previous_) return;
    const int count = detail::backend::device_count();
    if (device < 0 || device >= count) {
      throw value_error(
          detail::message("device_scope: there is no device ", device, " among ", count));
    }
    detail::backend::set_device(device);
  }

  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;

  ~device_scope();

 private:
  int previous_;
  int device_;
};

namespace detail {

/// For destructors. Cleaning up fails only after a fatal device fault, which the next call reports,
/// or once CUDA has shut down at exit.
template <class Action>
void ignoring_errors(const Action& action) noexcept {
  try {
    action();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace detail

inline device_scope::~device_scope() {
  if (device_ != previous_)
    detail::ignoring_errors([&] { detail::backend::set_device(previous_); });
}

}  // namespace GPUARRAY_NAMESPACE
