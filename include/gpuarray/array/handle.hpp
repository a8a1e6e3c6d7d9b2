#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/runtime/memory/storage.hpp>
#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Shared storage plus a layout: what arrays and views have in common.
template <element T>
class handle {
 public:
  explicit handle(region elements) noexcept : elements_(std::move(elements)) {}
  handle(const handle&) = default;
  handle(handle&&) noexcept = default;
  ~handle() = default;

  /// In elements.
  [[nodiscard]] const dims& strides() const { return elements_.strides; }
  [[nodiscard]] std::int64_t nbytes() const { return elements_.nbytes(); }
  [[nodiscard]] bool is_contiguous() const { return elements_.is_contiguous(); }

  friend const region& region_of(const handle& of) { return of.elements_; }
  friend const dims& shape_of(const handle& of) { return of.elements_.shape; }

 protected:
  handle& operator=(const handle&) = default;
  handle& operator=(handle&&) noexcept = default;

  region elements_;  // NOLINT(misc-non-private-member-variables-in-classes)
};

/// Shape (0,), with no storage.
template <element T>
region no_elements() noexcept {
  return {{layout::row_major(0), nullptr, sizeof(T)}, nullptr};
}

}  // namespace GPUARRAY_NAMESPACE::detail
