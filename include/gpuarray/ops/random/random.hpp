#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <gpuarray/array/device_array.hpp>
#include <gpuarray/functors/random/distributions.hpp>
#include <gpuarray/functors/random/samples.hpp>
#include <gpuarray/ops/random/replayed_sequence.hpp>

namespace GPUARRAY_NAMESPACE {
namespace detail {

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

// Defined in further_draws.hpp. Compilers print the second name if only core.hpp is included.
struct further_draws;
template <class Unused>
struct include_gpuarray_hpp_for_this_draw;

}  // namespace detail

namespace random {

/// Draws arrays from Philox4x32-10. Values depend only on the seed and on the draws made before,
/// never on the device or its threads. A copy repeats the original. A graph that draws shares the
/// position, and a draw that throws leaves the generator as it was.
class generator {
 public:
  explicit generator(std::uint64_t seed) : own_{seed, 0} {}
  generator(const generator& other) : own_(other.next()) { other.note_host_use(); }
  generator(generator&& other) noexcept : own_(other.next()) { take_graphs(other); }
  ~generator() = default;

  /// Graphs that draw from this generator follow it to the new position.
  generator& operator=(const generator& other) {
    if (this != &other) take_position(other);
    return *this;
  }

  /// The same, but if no graph draws from this one, it takes over those of `other`.
  generator& operator=(generator&& other) noexcept {
    take_position(other);
    if (!shared_) take_graphs(other);
    return *this;
  }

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
    auto count = detail::convert<std::uint64_t>(high) - first;
    if (count == 0) count = UINT64_MAX;  // All 2^64 would wrap, and no run could miss the last one.
    return draw<T>("integers", shape, detail::integer_distribution<T>{first, count});
  }

  /// The integers below `n`, in random order.
  template <detail::integer Count>
  [[nodiscard]] device_array<std::int64_t> permutation(Count n) {
    device_array<std::int64_t> result(detail::uninitialized{"permutation"}, n);
    fill("permutation", region_of(result), result.size(), detail::shuffle::blocks,
         [&](const detail::sequence_source& bits) {
           return detail::write_shuffled{result.data(), result.size(), bits};
         });
    return result;
  }

  /// With mean `scale`.
  template <element T>
  [[nodiscard]] device_array<T> exponential(const dims& shape, double scale = 1) {
    return further<T>::template exponential<T>(*this, shape, scale);
  }

  /// With mean `k * scale`.
  template <element T>
  [[nodiscard]] device_array<T> gamma(const dims& shape, double k, double scale = 1) {
    return further<T>::template gamma<T>(*this, shape, k, scale);
  }

  template <element T>
  [[nodiscard]] device_array<T> poisson(const dims& shape, double rate = 1) {
    return further<T>::template poisson<T>(*this, shape, rate);
  }

  /// Indices into `probabilities`. It waits for the device to check those, except in a graph.
  template <operand E>
  [[nodiscard]] device_array<std::int64_t> choice(const dims& shape, const E& probabilities) {
    return further<E>::choice(*this, shape, probabilities);
  }

  /// For each row, an index along the last axis, with the probabilities of `softmax(logits)`.
  template <operand E>
  [[nodiscard]] device_array<std::int64_t> categorical(const E& logits) {
    return further<E>::categorical(*this, logits);
  }

 private:
  friend struct detail::further_draws;
  template <class Unused>
  using further = detail::include_gpuarray_hpp_for_this_draw<Unused>;

  static constexpr const char* used_on_host =
      "graph: a launch cannot repeat making, copying or assigning a generator that a graph draws "
      "from; do that before recording";

  /// For a read or a change of the position. If it gives false, the recording will fail.
  bool note_host_use() const noexcept {
    if (detail::recording_number() == 0) return true;
    used_on_host_in_ = detail::recording_number();
    const char*& fault = detail::this_thread().recorder->fault;
    if (shared_.use_count() > 1) fault = used_on_host;
    return fault == nullptr;
  }

  void take_position(const generator& other) noexcept {
    if (note_host_use() && other.note_host_use()) next() = other.next();
  }

  void take_graphs(generator& other) noexcept {
    if (!other.note_host_use()) return;
    other.own_ = other.next();
    shared_ = std::move(other.shared_);
  }

  detail::philox_sequence& next() { return shared_ ? *shared_ : own_; }
  [[nodiscard]] const detail::philox_sequence& next() const { return shared_ ? *shared_ : own_; }

  /// Runs `tasks` of `task_for(source)`, which take `blocks` of the sequence between them.
  template <class TaskFor, class Replayed = detail::replayed_sequence<>>
  void fill(const char* name, const detail::region& values, std::int64_t tasks, std::int64_t blocks,
            const TaskFor& task_for, const detail::region* table = nullptr) {
    const auto run = [&](detail::use_list uses, const detail::sequence_source& bits) {
      if (tasks == 0) return;
      if (table != nullptr) uses.push_back(detail::reading(*table));
      detail::operation work(name, values.shape, uses);
      detail::backend::run_each_index(work.launch(), tasks, task_for(bits));
    };
    if (detail::recording_number() == 0) {
      run({detail::writing(values)}, {next()});
      next().position += blocks;
    } else {
      if (used_on_host_in_ == detail::recording_number()) throw value_error(used_on_host);
      if (!shared_) shared_ = std::make_shared<detail::philox_sequence>(own_);
      Replayed& replayed = Replayed::of(shared_);
      run({detail::writing(values), detail::reading(replayed.memory())}, replayed.source());
      replayed.advance(blocks);
    }
  }

  /// `table` is the memory that the distribution reads, if any.
  template <class T, class Distribution>
  device_array<T> draw(const char* name, const dims& shape, const Distribution& distribution,
                       const detail::region* table = nullptr) {
    using task = detail::write_sample<T, Distribution>;
    device_array<T> result(detail::uninitialized{name}, shape);
    const std::int64_t blocks = detail::ceil_div(result.size(), task::result::size);
    const auto task_for = [&](const detail::sequence_source& bits) {
      return task{result.data(), result.size(), bits, distribution};
    };
    fill(name, region_of(result), blocks, blocks, task_for, table);
    return result;
  }

  detail::philox_sequence own_;
  std::shared_ptr<detail::philox_sequence> shared_;  // takes over once a graph has drawn
  mutable std::uint64_t used_on_host_in_ = detail::recording_number();
};

}  // namespace random
}  // namespace GPUARRAY_NAMESPACE
