#pragma once

#include <gpuarray/support/config.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Runs an action, which must not throw, however its scope is left.
template <class Action>
class on_exit {
 public:
  explicit on_exit(Action action) : action_(action) {}
  on_exit(const on_exit&) = delete;
  on_exit& operator=(const on_exit&) = delete;
  ~on_exit() { action_(); }

 private:
  Action action_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
