#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/device_array.hpp>
#include <gpuarray/runtime/memory/strided_transfer.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class E>
concept view = is_view<std::remove_cvref_t<E>>;

}  // namespace detail

/// Looks at memory through a shape and strides, and keeps that memory alive. `device_view<const T>`
/// is read-only. As with std::span, a const variable that holds a writable view still writes.
template <class T>
class device_view : public detail::handle<std::remove_const_t<T>>,
                    public detail::operand_base<device_view<T>, std::remove_const_t<T>> {
  using value = std::remove_const_t<T>;
  static constexpr bool read_only = std::is_const_v<T>;

  template <class E>
  static constexpr bool can_view =
      std::is_same_v<detail::value_t<E>, value> && (read_only || detail::writable<E>);

 public:
  /// Shape (0,).
  device_view() noexcept : detail::handle<value>(detail::no_elements<value>()) {}

  explicit device_view(detail::region elements) noexcept
      : detail::handle<value>(std::move(elements)) {}

  /// Views an array or a view. A read-only view also takes an expression, which it evaluates.
  template <operand E>
    requires can_view<E>
  device_view(E&& e)  // NOLINT(bugprone-forwarding-reference-overload)
      : detail::handle<value>(region_in(e)) {}

  /// Moving copies, so that no view is ever left with a shape and no memory.
  device_view(const device_view&) = default;
  ~device_view() = default;

  /// Writes. The shape stays, and `e` broadcasts to it.
  template <detail::operand_or_scalar E>
  const device_view& assign(const E& e) const {
    if constexpr (detail::check_writable<!read_only>()) {
      detail::assign<value, true>("assign", this->elements_, e);
    }
    return *this;
  }

  /// Looks at other memory, and writes nothing.
  void rebind(const device_view& other) noexcept { this->elements_ = other.elements_; }

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  /// `a(0) = b(1)` writes.
  template <detail::operand_or_scalar E>
  const device_view& operator=(const E& e) const&& {
    return assign(e);
  }

  /// A named view writes anything but a view, where writing and rebinding would both be
  /// plausible.
  template <detail::operand_or_scalar E>
    requires(read_only ? detail::scalar<E> : !detail::view<E>)
  const device_view& operator=(const E& e) const& {
    return assign(e);
  }

  template <detail::view E, class Hint = detail::hint::use_assign_to_write_or_rebind_to_repoint>
    requires(!read_only)
  void operator=(const E&) const& = delete;

  /// A read-only view rebinds.
  device_view& operator=(const device_view& other) & noexcept
    requires read_only
  {
    rebind(other);
    return *this;
  }

  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  /// The first element, which need not be the lowest in memory.
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(this->elements_.data()); }

  /// In row-major order. The sizes must agree, and the range is free to use on return. In a .cpp
  /// file of a CUDA build, each run of neighbouring elements takes a copy of its own.
  template <detail::host_range Range>
  GPUARRAY_KERNELS_OPTIONAL void copy_from(const Range& range) const {
    detail::check_writable<!read_only>();
    detail::check_same_size("copy_from", range, this->shape());
    if (this->is_contiguous()) {
      detail::upload_range<value>("copy_from", this->elements_, range);
    } else if constexpr (GPUARRAY_HAS_KERNELS) {
      device_array<value> dense(detail::uninitialized{"copy_from"}, this->shape());
      dense.copy_from(range);
      assign(dense);
    } else {
      detail::check_target("copy_from", this->elements_);
      detail::upload_range<value>("copy_from", this->elements_, range, detail::upload_strided);
    }
  }

  template <detail::host_range Range>
  GPUARRAY_KERNELS_OPTIONAL void copy_to(Range&& range) const {
    detail::check_same_size("copy_to", range, this->shape());
    if (this->is_contiguous()) {
      detail::download_range<value>("copy_to", range, this->elements_);
    } else if constexpr (GPUARRAY_HAS_KERNELS) {
      this->eval().copy_to(range);
    } else {
      detail::download_range<value>("copy_to", range, this->elements_, detail::download_strided);
    }
  }

 private:
  template <class E>
  static detail::region region_in(const E& e) {
    if constexpr (detail::in_memory<E>) {
      return region_of(e);
    } else {
      return region_of(e.eval());
    }
  }
};

template <operand E>
device_view(E&&) -> device_view<
    std::conditional_t<detail::writable<E>, detail::value_t<E>, const detail::value_t<E>>>;

}  // namespace GPUARRAY_NAMESPACE
