#pragma once

#include <cstdint>
#include <utility>

#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/backend/cpu/tiles.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Applies an assignment's formula to tiles, and stores into the first operands.
template <class Formula, class... Outputs>
class tile_writer {
 public:
  static constexpr int operands = sizeof...(Outputs) + Formula::inputs::size;

  tile_writer() : reader_(sizeof...(Outputs)) {}

  void write(const Formula& formula, const tile& part, const cursor<operands>& at) {
    write(formula, part, at, std::index_sequence_for<Outputs...>{});
  }

 private:
  template <std::size_t... K>
  void write(const Formula formula, const tile& part, const cursor<operands>& at,
             std::index_sequence<K...> /*outputs*/) {
    const auto inputs = reader_.read(part, at);
    const tuple<Outputs*...> outputs{{detail::get<K>(sinks_).open({part, K, at.bytes[K]})}...};
    const auto step = [&](int i) __attribute__((always_inline)) {
      const auto values = evaluate(formula, inputs, i);
      ((detail::get<K>(outputs)[i] = detail::get<K>(values)), ...);
    };
    const int size = part.size();
    GPUARRAY_SIMD
    for (int i = 0; i < size; ++i) step(i);
    (detail::get<K>(sinks_).flush(), ...);
  }

  tile_reader<typename Formula::inputs> reader_;
  tuple<sink<Outputs>...> sinks_;
};

template <class... Outputs, class Formula>
void run_elementwise(const queue& on, const Formula& formula, const loop_nest& nest,
                     std::int64_t tile_cols = tuning::cpu_tile_elements) {
  submit(on, [=] {
    const tiling tiles(nest, tile_cols);
    parallel_for(tiles.count(), nest.size(), [&](std::int64_t begin, std::int64_t end) {
      tile_writer<Formula, Outputs...> writer;
      for (std::int64_t i = begin; i < end; ++i) writer.write(formula, tiles[i], {});
    });
  });
}

/// Runs a nest from `plan_transposed`, in tiles that are square if the second axis allows.
template <class... Outputs, class Formula>
void run_transposed(const queue& on, const Formula& formula, const loop_nest& nest) {
  const std::int64_t filling = tuning::cpu_tile_elements / nest.extents[1];
  const std::int64_t square = tuning::cpu_transposed_tile_cols;
  run_elementwise<Outputs...>(on, formula, nest, filling > square ? filling : square);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
