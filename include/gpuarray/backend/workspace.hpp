#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/backend.hpp>
#include <gpuarray/shape/shape.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// A queue with scratch memory. An algorithm is called twice: a dry run, which launches nothing,
/// finds how much it takes. Pass it by value, and what a function takes is free when it returns.
class workspace {
 public:
  workspace(const queue& on, std::byte* memory) : on_(on), memory_(memory) {}

  static workspace dry_run(const queue& on, std::int64_t& needed) {
    workspace result(on, nullptr);
    result.needed_ = &needed;
    return result;
  }

  [[nodiscard]] const queue& on() const { return on_; }
  [[nodiscard]] bool is_dry_run() const { return needed_ != nullptr; }

  template <class T>
  T* take(std::int64_t count) {
    const std::int64_t start = ceil_div(used_, alignment) * alignment;
    used_ = start + count * std::int64_t{sizeof(T)};
    if (!is_dry_run()) return reinterpret_cast<T*>(memory_ + start);
    if (used_ > *needed_) *needed_ = used_;
    return nullptr;
  }

 private:
  static constexpr std::int64_t alignment = 256;

  queue on_;
  std::byte* memory_;
  std::int64_t* needed_ = nullptr;
  std::int64_t used_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
