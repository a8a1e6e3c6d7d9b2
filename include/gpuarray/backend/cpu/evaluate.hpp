#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <gpuarray/backend/cpu/roots.hpp>
#include <gpuarray/backend/cpu/staging.hpp>

// The loops that are compiled for each formula. All else depends on element types and reducers.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// What one reduction inside a formula gives for each row of a tile.
struct row_results {
  std::uint64_t bits[tuning::cpu_tile_elements];

  template <class T>
  void set(int row, T value) {
    static_assert(sizeof value <= sizeof bits[row]);
    std::memcpy(&bits[row], &value, sizeof value);
  }

  template <class T>
  void get(int row, T& value) const {
    std::memcpy(&value, &bits[row], sizeof value);
  }
};

template <class Formula>
concept has_reductions = Formula::reductions > 0;

template <class Formula>
using result_of = decltype(std::declval<Formula>().template at<0>(
    std::declval<typename reader_for<Formula>::element>()));

template <class T>
GPUARRAY_DEVICE void put(T* values, int i, T value) {
  values[i] = value;
}

template <std::size_t... K, class... Ts>
GPUARRAY_DEVICE void put(const fields<std::index_sequence<K...>, Ts*...>& outputs, int i,
                         const fields<std::index_sequence<K...>, Ts...>& values) {
  ((detail::get<K>(outputs)[i] = detail::get<K>(values)), ...);
}

/// Runs a formula over a tile. Its reductions take their values from `results`, by their numbers.
template <class Formula, class Outputs>
void evaluate(Formula formula, const tile& part, const Outputs outputs,
              const typename reader_for<Formula>::pointers inputs,
              [[maybe_unused]] const row_results* results) {
  const int rows = has_reductions<Formula> ? part.rows : 1;
  const int cols = has_reductions<Formula> ? part.cols : part.size();
  const auto step = [&](const auto& element) __attribute__((always_inline)) {
    put(outputs, element.i, formula.template at<0>(element));
  };
  for (int row = 0; row < rows; ++row) {
    if constexpr (has_reductions<Formula>) {
      formula.template visit_reductions<0>([&](auto& reduction, auto /*first*/) {
        results[reduction.number].get(row, reduction.value);
      });
    }
    const int end = (row + 1) * cols;
    if constexpr (has_varying_root<Formula>) {
      for (int first = row * cols; first < end; first += tuning::cpu_root_run) {
        const int count = min_of(end - first, tuning::cpu_root_run);
        root_run<Formula> run(formula, inputs, first, count);
        GPUARRAY_SIMD
        for (int i = 0; i < count; ++i) step(run[i]);
      }
    } else {
      GPUARRAY_SIMD
      for (int i = row * cols; i < end; ++i) step(typename reader_for<Formula>::element{inputs, i});
    }
  }
}

/// Gives the values of a formula, a tile at a time.
template <class Formula>
class tile_evaluator {
 public:
  using value_type = result_of<Formula>;

  const value_type* values(const Formula& formula, const tile& part, int first_input,
                           const row_results* results = nullptr) {
    const auto inputs = reader_.read(part, first_input);
    if constexpr (std::is_same_v<Formula, input<value_type>>) {
      return detail::get<0>(inputs);
    } else {
      evaluate(formula, part, &buffer_[0], inputs, results);
      return buffer_;
    }
  }

 private:
  reader_for<Formula> reader_;
  alignas(64) value_type buffer_[tuning::cpu_tile_elements];
};

template <class Output, class Value>
using unrounded_t =
    std::conditional_t<std::is_same_v<Output, half> && std::is_same_v<Value, float>, float, Output>;

/// Leaves the rounding of `float` to `half` to the sinks, which do it faster.
template <class... Outputs, class Indices, class... Arguments>
  requires(std::is_same_v<Outputs, half> || ...)
auto unrounded(const indexed_call<to_outputs<Outputs...>, Indices, Arguments...>& root) {
  using function = to_outputs<unrounded_t<Outputs, result_of<Arguments>>...>;
  return call<function, Arguments...>{{}, root.arguments};
}

template <class Formula>
Formula unrounded(const Formula& formula) {
  return formula;
}

/// Runs an assignment's formula into the first operands, a tile at a time.
template <class Inputs, class Values, class... Outputs>
class tile_writer;

template <class Inputs, std::size_t... K, class... Values, class... Outputs>
class tile_writer<Inputs, fields<std::index_sequence<K...>, Values...>, Outputs...> {
 public:
  template <class Formula>
  void write(const Formula& formula, const tile& part, const row_results* results = nullptr) {
    const tuple<Values*...> outputs{{detail::get<K>(sinks_).open(part, K)}...};
    evaluate(formula, part, outputs, reader_.read(part, sizeof...(Outputs)), results);
    (detail::get<K>(sinks_).flush(), ...);
  }

 private:
  tile_reader<Inputs> reader_;
  tuple<sink<Outputs, Values>...> sinks_;
};

template <class Formula, class... Outputs>
using writer_for = tile_writer<typename Formula::inputs, result_of<Formula>, Outputs...>;

}  // namespace GPUARRAY_NAMESPACE::detail::backend
