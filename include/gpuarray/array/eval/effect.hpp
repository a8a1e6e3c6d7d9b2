#pragma once

#include <cstdint>

#include <gpuarray/array/eval/store.hpp>

// Statements without outputs. Their outermost function acts by itself, as one that scatters does.
namespace GPUARRAY_NAMESPACE::detail {

/// What such a function touches. The first of `uses` may overlap the inputs if there is a `copy`.
struct effect {
  use_list uses = {};
  batch_copier copy = nullptr;

  [[gnu::noinline]] void launch(const node& at, const region_list& given,
                                callback<void(const backend::queue&, const loop_nest&)> run) const {
    safe_inputs inputs(given, may_overlap);
    if (copy != nullptr) inputs.protect_from(*uses.front().elements, INT64_MAX, copy);
    launch_operands operands(nullptr, 0, inputs.list());
    loop_nest nest = make_nest(at.shape, operands.over(at.shape), row_major_order(at.shape.size()));
    // Like a fetch, it touches single elements, so neighbouring threads should take neighbours.
    nest.operands.front().is_fetched = true;
    for (const use& each : uses) operands.uses.push_back(each);
    operation work(at.name, at.shape, operands.uses);
    for_each_piece(nest, narrow::indices_and_offsets,
                   [&](const loop_nest& piece) { run(work.launch(), piece); });
  }

  /// Calls `function` on the device, with the values of `es` at each element of `shape`.
  template <class Function, class... Es>
  void run(evaluation& temporaries, const char* name, const dims& shape, const Function& function,
           const Es&... es) const {
    if (shape.product() == 0) return;
    auto statement =
        detail::combine(make_node(name, shape), function, static_cast<const Es&&>(es)...);
    lowering<decltype(statement), inlined::nothing>(temporaries, statement)
        .template run<job::elementwise>(
            shape.size(), [&](const auto& formula, const region_list& inputs) {
              launch(*statement.at, inputs, [&](const backend::queue& on, const loop_nest& piece) {
                backend::run_elementwise<>(on, formula, piece);
              });
            });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
