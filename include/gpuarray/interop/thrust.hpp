#pragma once

// No algorithm or container is included: each would add seconds to every user's compile.
#include <thrust/device_ptr.h>
#include <thrust/system/cuda/detail/par.h>

#include <type_traits>
#include <utility>

#include <gpuarray/array/borrow.hpp>
#include <gpuarray/interop/lend.hpp>
#include <gpuarray/runtime/stream.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class E>
auto first_of(const char* call, E&& e) {
  auto* const first = lend(call, std::forward<E>(e));
  if (!e.is_contiguous()) {
    throw value_error(message(call, ": shape ", e.shape(), " with strides ", e.strides(),
                              " is not contiguous; eval() gives a copy that is"));
  }
  return thrust::device_pointer_cast(first);
}

template <class Pointer>
inline constexpr bool is_device_ptr = false;
template <class T>
inline constexpr bool is_device_ptr<thrust::device_ptr<T>> = true;

}  // namespace detail

/// Runs a Thrust algorithm on the current stream, with scratch memory from the pool. Like Thrust's
/// default policy it returns when the algorithm has finished, so whatever follows is in order.
inline auto thrust_policy() {
  detail::forbid_recording("thrust_policy");
  return thrust::cuda::par(device_allocator<char>{}).on(current_stream().native());
}

// Apart, so that argument-dependent lookup does not take operands for ranges of host values.
namespace thrust_iterators {

/// Thrust iterators over an array or a contiguous view, in row-major order. Taking one orders the
/// current stream after earlier uses of the elements.
template <operand E>
auto begin(E&& e) {
  return detail::first_of("begin", std::forward<E>(e));
}

template <operand E>
auto end(E&& e) {
  const auto size = e.size();
  return detail::first_of("end", std::forward<E>(e)) + size;
}

}  // namespace thrust_iterators

using namespace thrust_iterators;

/// Views a `thrust::device_vector`, which must outlive the view and the work on it.
template <class Vector>
  requires detail::is_device_ptr<decltype(std::declval<Vector&>().data())>
[[nodiscard]] auto borrow(Vector&& vector) {
  static_assert(std::is_lvalue_reference_v<Vector>, "gpuarray: the view would outlive the vector");
  return gpuarray::borrow(vector.data().get(), vector.size());
}

}  // namespace GPUARRAY_NAMESPACE
