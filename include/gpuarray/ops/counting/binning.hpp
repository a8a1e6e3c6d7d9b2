#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/store.hpp>
#include <gpuarray/ops/algorithm.hpp>

// Histograms and `add_at` are statements whose outermost function gives a bin and a weight.
namespace GPUARRAY_NAMESPACE::detail {

/// Adds to `totals`, which holds `T`. Bin 0 is the element at the lowest address.
template <class T>
struct binning {
  region totals;
  /// Copies inputs that overlap `totals`. Null if none can.
  batch_copier copy = nullptr;

  /// The bin of the first element.
  [[nodiscard]] std::int64_t first() const {
    return (totals.address() - totals.range().begin) / totals.itemsize;
  }

  /// How many bins there are, with the gaps of a view.
  [[nodiscard]] std::int64_t span() const {
    const byte_range bytes = totals.range();
    return (bytes.end - bytes.begin) / totals.itemsize;
  }

  template <class Statement>
  void add(evaluation& temporaries, const Statement& statement) const {
    const node& at = *statement.at;
    if (at.shape.product() == 0) return;
    lowering<Statement, inlined::nothing>(temporaries, statement)
        .template run<job::reduction>(at.shape.size(), [&](const auto& formula,
                                                           const region_list& inputs) {
          if constexpr (std::is_base_of_v<program_parts, std::remove_cvref_t<decltype(formula)>>) {
            using entry = typename Statement::formula_type::result;
            launch_stored(at, formula, inputs, std::type_identity<entry>{});
          } else {
            launch(at, formula, inputs);
          }
        });
  }

 private:
  template <class Formula>
  void launch(const node& at, const Formula& formula, const region_list& inputs) const {
    for_each_launch(at, inputs, [&](const backend::queue& on, const loop_nest& piece) {
      backend::run_histogram(on, formula, piece, first_element<T>(totals) - first(), span());
    });
  }

  /// A program has a kernel of its own, so its entries pass through memory.
  template <class Program, std::size_t... K, class... Ts>
  void launch_stored(const node& at, const Program& parts, const region_list& inputs,
                     std::type_identity<fields<std::index_sequence<K...>, Ts...>> /*entry*/) const {
    const region entries[] = {allocate(at.name, at.shape, sizeof(Ts))...};
    const region* const outputs[] = {&entries[K]...};
    launch_elementwise<false, Ts...>(at.name, parts, {outputs, sizeof...(Ts), inputs});
    launch(at, call<to_outputs<Ts...>, input<Ts>...>{}, {outputs[K]...});
  }

  [[gnu::noinline]] void for_each_launch(
      const node& at, const region_list& given,
      callback<void(const backend::queue&, const loop_nest&)> run) const {
    safe_inputs inputs(given, may_overlap);
    if (copy != nullptr) inputs.protect_from(totals, INT64_MAX, copy);
    launch_operands operands(nullptr, 0, inputs.list());
    const auto strided = operands.over(at.shape);
    // Samples are read in the order of their memory, and rows are added along their length.
    const loop_nest nest = strided.front().is_position || strided.front().is_fetched
                               ? make_nest(at.shape, strided, row_major_order(at.shape.size()))
                               : plan_elementwise(at.shape, strided);
    operands.uses.push_back({&totals, true, at.shape.product() * totals.itemsize});
    operation work(at.name, at.shape, operands.uses);
    for_each_piece(nest, narrow::indices_and_offsets,
                   [&](const loop_nest& piece) { run(work.launch(), piece); });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
