#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/targets.hpp>
#include <gpuarray/array/expr/nodes.hpp>
#include <gpuarray/plan/fused_rows.hpp>
#include <gpuarray/runtime/memory/transfer.hpp>

// The way from nodes to launches. Shapes and types have been checked by now.
namespace GPUARRAY_NAMESPACE::detail {

template <inlined Inlined, class... Outputs, class... Nodes>
auto lower_assignment(lowering& into, const Nodes&... nodes) {
  return call<to_outputs<Outputs...>, decltype(nodes.template lower<Inlined>(into))...>{
      {}, {{nodes.template lower<Inlined>(into)}...}};
}

/// Whether all the reductions found cover the same rows, and `shape` is theirs or their operands'.
inline bool share_rows(const small_vector<lowering::reduction>& reductions, const dims& shape) {
  const lowering::reduction& first = reductions.front();
  bool shared = first.operand_shape->product() > 0 &&
                (shape == *first.operand_shape || shape == *first.shape);
  for (const lowering::reduction& other : reductions) {
    shared = shared && *other.operand_shape == *first.operand_shape && *other.shape == *first.shape;
  }
  return shared;
}

/// Runs the `keepdims` reductions of `nodes` and all that surrounds them as one kernel, if it can.
template <class... Outputs, class... Nodes>
bool store_fused_rows(evaluation& temporaries, const region* const* targets,
                      const Nodes&... nodes) {
  lowering found{temporaries};
  const auto formula = lower_assignment<inlined::row_reductions, Outputs...>(found, nodes...);
  const dims& target_shape = targets[0]->shape;
  if (!share_rows(found.reductions, target_shape)) return false;

  const dims& shape = *found.reductions.front().operand_shape;
  const safe_targets<Outputs...> written(targets, found.inputs, conflicts_elementwise);
  const launch_operands operands = written.operands();
  auto plan = plan_fused_rows(shape, operands.over(shape), found.reductions.front().axes);
  if (!plan) return false;

  if (plan->row.size() == 1) {
    launch_elementwise<false, Outputs...>("fused rows", over_lone_elements{formula}, operands);
  } else {
    const loop_nest rows = std::move(plan->rows);
    plan->output_cols = target_shape == shape ? plan->row.size() : 1;
    operation work("fused rows", shape, operands.uses);
    const auto run = [&](const loop_nest& piece) {
      plan->rows = piece;
      backend::run_fused_rows<Outputs...>(work.launch(), formula, *plan);
    };
    for_each_piece(rows, narrow::indices_and_offsets, run, settings().piece_limit / 2);
  }
  written.commit();
  return true;
}

/// Writes each node into its target, from one kernel unless a node needs launches of its own.
template <bool ToView, class... Outputs, class First, class... Rest>
void store_elementwise(evaluation& temporaries, const region* const* targets, const First& first,
                       const Rest&... rest) {
  lowering found{temporaries};
  const auto formula = lower_assignment<inlined::nothing, Outputs...>(found, first, rest...);
  const safe_targets<Outputs...> written(targets, found.inputs, conflicts_elementwise);
  constexpr bool has_view = (First::traits + ... + Rest::traits).has_view;
  constexpr bool has_input = decltype(formula)::inputs::size > 0;
  launch_elementwise<(has_view || ToView) && has_input, Outputs...>(first.name(), formula,
                                                                    written.operands());
  written.commit();
}

template <bool ToView, class... Outputs, class... Nodes>
void store_all(evaluation& temporaries, const region* const* targets, const Nodes&... nodes) {
  if (targets[0]->size() == 0) return;
  if constexpr ((Nodes::traits + ...).row_reductions > 0) {
    if (store_fused_rows<Outputs...>(temporaries, targets, nodes...)) return;
  }
  store_elementwise<ToView, Outputs...>(temporaries, targets, nodes...);
}

/// A way to store the root of an assignment without the elementwise kernel. A specialization has
/// `template <class T> static bool store(target, node, temporaries)`, which may decline.
template <class Node>
struct store_rule {};

/// Plain copies between kinds of memory, or between devices, go to the copy engines.
template <element From, bool IsView>
struct store_rule<leaf<From, IsView>> {
  template <class T>
  static bool store(const region& target, const leaf<From, IsView>& node, evaluation& /*unused*/) {
    const region& source = node.elements;
    const bool suits = std::is_same_v<T, From> && target.size() == source.size() &&
                       (target.memory->kind != source.memory->kind ||
                        target.memory->device != source.memory->device) &&
                       target.is_contiguous() && source.is_contiguous() &&
                       !may_overlap(target, source);
    if (suits) copy_contiguous(target, source);
    return suits;
  }
};

/// Writes `node`, broadcast, into `target`, which holds `T`.
template <class T, bool ToView, class Node>
void store(evaluation& temporaries, const region& target, const Node& node) {
  if (target.size() == 0) return;
  const region* const targets = &target;
  if constexpr (requires { node.id(); }) {
    if constexpr (Node::traits.row_reductions > 1) {
      if (store_fused_rows<T>(temporaries, &targets, node)) return;
    }
    if (target.shape == shape_of(node) && temporaries.find(node.id()) == nullptr) {
      return node.template store<T>(target, temporaries);
    }
    store_elementwise<false, T>(temporaries, &targets, node);
  } else {
    if constexpr (requires { store_rule<Node>::template store<T>(target, node, temporaries); }) {
      if (store_rule<Node>::template store<T>(target, node, temporaries)) return;
    }
    store_all<ToView, T>(temporaries, &targets, node);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
