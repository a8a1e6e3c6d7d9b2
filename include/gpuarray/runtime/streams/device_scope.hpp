#pragma once

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE {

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

  ~device_scope() {
    if (device_ == previous_) return;
    detail::ignoring_errors([&] { detail::backend::set_device(previous_); });
  }

 private:
  int previous_;
  int device_;
};

}  // namespace GPUARRAY_NAMESPACE
