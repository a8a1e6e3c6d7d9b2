#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/types/element.hpp>

// What a product does beside multiplying. Kernels see this much of its plan.
namespace GPUARRAY_NAMESPACE {

/// How `float` operands are multiplied. With `tf32`, tensor cores may round them to 11 bits.
enum class precision : std::uint8_t { full, tf32 };

namespace detail {

/// What sums products of T. Integers wrap, and bools count.
template <class T>
using product_sum_t =
    std::conditional_t<is_inexact<T>, compute_t<T>,
                       unsigned_of<(sizeof(T) == 8 || std::is_same_v<T, bool> ? 8 : 4)>>;

enum class activation : std::uint8_t { none, relu, gelu };

/// c = activate(alpha * a @ b + beta * addend). If beta is 0, the addend is not read.
struct product_rule {
  double alpha = 1;
  double beta = 0;
  activation activate = activation::none;
  precision accuracy = precision::full;

  [[nodiscard]] bool keeps_sums() const {
    return alpha == 1 && beta == 0 && activate == activation::none;
  }
};

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
