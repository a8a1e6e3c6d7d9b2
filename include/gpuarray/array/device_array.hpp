#pragma once

#include <initializer_list>
#include <span>
#include <type_traits>
#include <vector>

#include <gpuarray/array/host_range.hpp>
#include <gpuarray/array/moves.hpp>
#include <gpuarray/array/nested.hpp>
#include <gpuarray/runtime/memory/residency.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

struct uninitialized {
  const char* name;
  lifetime lasts = lifetime::within_launch;
};

template <class E, class T>
inline constexpr bool is_array_of = false;
template <class T, class Allocator>
inline constexpr bool is_array_of<device_array<T, Allocator>, T> = true;

}  // namespace detail

/// Owns contiguous row-major elements. It is a value: copying it copies the elements.
/// Only transfers to and from the host wait for the device.
template <class T, class Allocator>
class device_array : public detail::handle<T>,
                     public detail::operand_base<device_array<T, Allocator>, T> {
  static constexpr memory_kind kind = Allocator::kind;
  static_assert(std::is_same_v<Allocator, basic_allocator<T, kind>>,
                "gpuarray: use device_allocator<T>, managed_allocator<T> or pinned_allocator<T>");
  static constexpr detail::uninitialized unfilled{"device_array"};

 public:
  using allocator_type = Allocator;

  /// Shape (0,). It allocates nothing and needs no GPU.
  device_array() noexcept : detail::handle<T>(detail::no_elements<T>()) {}

  /// Zeros.
  explicit device_array(const dims& shape) : device_array(unfilled, shape) {
    detail::zero_fresh(this->elements_);
  }

  device_array(detail::uninitialized from, const dims& shape)
      : detail::handle<T>(detail::allocate(from.name, shape, sizeof(T), kind, from.lasts)) {}

  /// Braces are always values, and their depth is the rank.
  device_array(std::initializer_list<detail::nested<T>> values)
      : device_array(unfilled, detail::nested<T>(values).shape()) {
    std::vector<T> flat;
    detail::nested<T>(values).flatten(this->shape(), flat);
    detail::upload_range<T>("device_array", this->elements_, flat);
  }

  template <detail::host_range Range>
  explicit device_array(const Range& range) : device_array(unfilled, std::size(range)) {
    detail::upload_range<T>("device_array", this->elements_, range);
  }

  template <operand E>
  device_array(const E& e) : device_array(unfilled, e.shape()) {
    overwrite(e);
  }

  device_array(const device_array& other) : device_array(unfilled, other.shape()) {
    overwrite(other);
  }

  /// Leaves `other` with shape (0,).
  device_array(device_array&& other) noexcept
      : detail::handle<T>(other.mover_.give_up(other.elements_)) {}

  ~device_array() { mover_.forget(this->elements_); }

  /// Writes in place if the shape is unchanged. Otherwise it takes new memory, and views keep the
  /// old.
  template <operand E>
  device_array& operator=(const E& e) {
    if (e.shape() == this->shape()) {
      overwrite(e);
    } else if (mover_.predates_recording()) {
      throw value_error(detail::new_memory_while_recording);
    } else {
      *this = device_array(e);
    }
    return *this;
  }

  device_array& operator=(const device_array& other) {
    if (this != &other) operator= <device_array>(other);
    return *this;
  }

  /// Takes the memory of `other`, and views keep the old. If only graphs share the old, and the
  /// shape is unchanged, it copies into that instead, so that they see the values.
  device_array& operator=(device_array&& other) noexcept {
    mover_.receive(this->elements_, other.mover_.give_up(other.elements_));
    return *this;
  }

  /// Fills.
  template <detail::scalar Number>
  device_array& operator=(Number value) {
    assign(value);
    return *this;
  }

  /// Keeps the shape, to which `e` broadcasts.
  template <detail::operand_or_scalar E>
  device_array& assign(const E& e) {
    detail::assign<T, false>("assign", this->elements_, e);
    return *this;
  }

  [[nodiscard]] T* data() { return reinterpret_cast<T*>(this->elements_.base); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(this->elements_.base); }

  /// The sizes must agree. The range is free to use on return.
  template <detail::host_range Range>
  void copy_from(const Range& range) {
    detail::check_same_size("copy_from", range, this->shape());
    detail::upload_range<T>("copy_from", this->elements_, range);
  }

  template <detail::host_range Range>
  void copy_to(Range&& range) const {
    detail::check_same_size("copy_to", range, this->shape());
    detail::download_range<T>("copy_to", range, this->elements_);
  }

  /// Waits for the work on this array and brings it to the host. Call it again after the next use
  /// on the GPU.
  [[nodiscard]] std::span<T> host()
    requires(kind != memory_kind::device)
  {
    detail::hand_to_host(this->elements_);
    return {data(), static_cast<std::size_t>(this->size())};
  }

  [[nodiscard]] std::span<const T> host() const
    requires(kind != memory_kind::device)
  {
    detail::hand_to_host(this->elements_);
    return {data(), static_cast<std::size_t>(this->size())};
  }

  /// Starts moving the array to the current device, which its next use there would do anyway.
  void prefetch() const
    requires(kind == memory_kind::managed)
  {
    detail::hand_to_device(this->elements_);
  }

  /// Replaces any earlier advice.
  void advise(advice hint) const
    requires(kind == memory_kind::managed)
  {
    detail::advise(this->elements_, hint);
  }

 private:
  /// `e` has this shape. Another array cannot overlap this one, so copying it needs no kernel.
  template <class E>
  void overwrite(const E& e) {
    if constexpr (detail::is_array_of<E, T>) {
      if (e.data() != data()) detail::copy_contiguous(this->elements_, region_of(e));
    } else {
      assign(e);
    }
  }

  detail::mover mover_;
};

template <operand E>
device_array(const E&) -> device_array<detail::value_t<E>>;
template <detail::host_range Range>
device_array(const Range&) -> device_array<detail::range_value_t<const Range>>;
template <element T>
device_array(std::initializer_list<T>) -> device_array<T>;

/// An array in unified memory.
template <class T>
using managed_array = device_array<T, managed_allocator<T>>;

/// An array in page-locked host memory. Copies to and from it do not wait.
template <class T>
using pinned_array = device_array<T, pinned_allocator<T>>;

}  // namespace GPUARRAY_NAMESPACE
