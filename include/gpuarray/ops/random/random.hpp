#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/array/device_array.hpp>
#include <gpuarray/ops/random/distributions.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

/// Writes the sample that one block of the sequence gives.
template <class T, class Distribution>
struct write_sample {
  T* values;
  std::int64_t size;
  philox_sequence bits;
  Distribution distribution;

  using result = typename Distribution::result;

  GPUARRAY_DEVICE void operator()(std::int64_t block) const {
    const result drawn = distribution(bits[block]);
    const std::int64_t first = block * result::size;
    if (first + result::size <= size) {
      reinterpret_cast<result*>(values)[block] = drawn;
    } else {
      for (int i = 0; i < result::size; ++i) {
        if (first + i < size) values[first + i] = drawn.values[i];
      }
    }
  }
};

struct write_shuffled {
  std::int64_t* values;
  shuffle order;

  GPUARRAY_DEVICE void operator()(std::int64_t i) const { values[i] = order(i); }
};

/// The next T down from a finite `value`.
template <class T>
T just_below(T value) {
  using bits = unsigned_of<sizeof(T)>;
  if (value == 0) return bit_cast<T>(static_cast<bits>(bits{1} << (8 * sizeof(T) - 1) | 1U));
  return bit_cast<T>(static_cast<bits>(bit_cast<bits>(value) + (value > 0 ? -1 : 1)));
}

template <class T>
constexpr void check_floating_draw() {
  static_assert(is_floating<T>, "gpuarray: uniform and normal need a floating type; use integers");
}

}  // namespace detail

namespace random {

/// Draws arrays from Philox4x32-10. Values depend only on the seed and on the draws made before,
/// never on the device or its threads. A copy repeats the original. Drawing cannot be recorded in a
/// graph, and a draw that throws leaves the generator as it was.
class generator {
 public:
  explicit generator(std::uint64_t seed) : next_{seed, 0} {}

  /// From [low, high), once both are rounded to T.
  template <element T>
  [[nodiscard]] device_array<T> uniform(const dims& shape, double low = 0, double high = 1) {
    detail::check_floating_draw<T>();
    using real = detail::compute_t<T>;
    const real from = static_cast<T>(low);
    const real to = static_cast<T>(high);
    if (low > high || !std::isfinite(to - from)) {
      throw value_error(detail::message("uniform: cannot draw ", detail::dtype_name<T>(), " from ",
                                        low, " up to ", high));
    }
    const real most = from < to ? real{detail::just_below(static_cast<T>(high))} : from;
    return draw<T>("uniform", shape, detail::uniform_distribution<T>{from, to - from, most});
  }

  /// The last bits may differ between back ends, as those of `log` and `cos` do.
  template <element T>
  [[nodiscard]] device_array<T> normal(const dims& shape, double mean = 0, double stddev = 1) {
    detail::check_floating_draw<T>();
    using real = detail::compute_t<T>;
    const detail::normal_distribution<T> rule{static_cast<real>(mean), static_cast<real>(stddev)};
    if (stddev < 0 || !std::isfinite(rule.mean) || !std::isfinite(rule.stddev)) {
      throw value_error(detail::message("normal: cannot draw ", detail::dtype_name<T>(),
                                        " with mean ", mean, " and standard deviation ", stddev));
    }
    return draw<T>("normal", shape, rule);
  }

  /// From `low` to `high - 1`, both of which must fit in T.
  template <element T, detail::integer Low, detail::integer High>
  [[nodiscard]] device_array<T> integers(const dims& shape, Low low, High high) {
    static_assert(std::is_integral_v<T>, "gpuarray: integers needs an integer type; use uniform");
    // Unary plus turns char into an integer that cmp_less takes.
    if (!std::cmp_less(+low, +high)) {
      throw value_error(detail::message("integers: there are none from ", low, " up to ", high));
    }
    const bool fits = std::cmp_greater_equal(+low, +detail::lowest<T>) &&
                      (high <= 0 || std::cmp_less_equal(high - 1, +detail::highest<T>));
    if (!fits) {
      throw value_error(detail::message("integers: those from ", low, " up to ", high,
                                        " do not fit in ", detail::dtype_name<T>()));
    }
    const auto first = detail::convert<std::uint64_t>(low);
    const auto count = detail::convert<std::uint64_t>(high) - first;
    return draw<T>("integers", shape, detail::integer_distribution<T>{first, count});
  }

  /// The integers below `n`, in random order.
  template <detail::integer Count>
  [[nodiscard]] device_array<std::int64_t> permutation(Count n) {
    auto result = allocate<std::int64_t>("permutation", n);
    const detail::write_shuffled task{result.data(), {result.size(), next_}};
    fill("permutation", region_of(result), result.size(), task);
    next_.position += detail::shuffle::blocks;
    return result;
  }

 private:
  template <class T>
  static device_array<T> allocate(const char* name, const dims& shape) {
    detail::forbid_recording(name, "draws random numbers");
    return {detail::uninitialized{name}, shape};
  }

  template <class Task>
  static void fill(const char* name, const detail::region& values, std::int64_t tasks,
                   const Task& task) {
    if (tasks == 0) return;
    detail::operation work(name, values.shape, {detail::writing(values)});
    detail::backend::run_each_index(work.launch(), tasks, task);
  }

  template <class T, class Distribution>
  device_array<T> draw(const char* name, const dims& shape, const Distribution& distribution) {
    using task = detail::write_sample<T, Distribution>;
    auto result = allocate<T>(name, shape);
    const std::int64_t blocks = detail::ceil_div(result.size(), task::result::size);
    fill(name, region_of(result), blocks, task{result.data(), result.size(), next_, distribution});
    next_.position += blocks;
    return result;
  }

  detail::philox_sequence next_;
};

}  // namespace random
}  // namespace GPUARRAY_NAMESPACE
