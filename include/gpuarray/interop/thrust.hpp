#pragma once

#include <thrust/detail/config.h>

#include <type_traits>
#include <utility>

#include <gpuarray/array/borrow.hpp>
#include <gpuarray/interop/lend.hpp>
#include <gpuarray/runtime/streams/stream.hpp>

// Only declared: defining them would add seconds to the compile of every file, with Thrust or not.
THRUST_NAMESPACE_BEGIN
template <class T>
class device_ptr;
namespace cuda_cub {
struct par_t;
}  // namespace cuda_cub
THRUST_NAMESPACE_END

namespace GPUARRAY_NAMESPACE {
namespace detail {

template <class T>
concept defined = requires { sizeof(T); };

template <class E>
auto first_of(const char* name, E&& e) {
  using iterator = thrust::device_ptr<std::remove_pointer_t<decltype(e.data())>>;
  static_assert(defined<iterator>, "gpuarray: begin and end need #include <thrust/device_ptr.h>");
  if (!lendable<E>(e).is_contiguous()) {
    throw value_error(message(name, ": shape ", e.shape(), " with strides ", e.strides(),
                              " is not contiguous; eval() gives a copy that is"));
  }
  return iterator(lend(name, e));
}

template <class Pointer>
inline constexpr bool is_device_ptr = false;
template <class T>
inline constexpr bool is_device_ptr<thrust::device_ptr<T>> = true;

}  // namespace detail

/// Runs a Thrust algorithm on the current stream, with scratch memory from the pool. Like Thrust's
/// default policy it returns when the algorithm has finished, so whatever follows is in order.
template <class Parallel = thrust::cuda_cub::par_t>
auto thrust_policy() {
  static_assert(detail::defined<Parallel>,
                "gpuarray: thrust_policy needs #include <thrust/execution_policy.h>");
  detail::forbid_recording("thrust_policy");
  return Parallel{}(device_allocator<char>{}).on(current_stream().native());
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
