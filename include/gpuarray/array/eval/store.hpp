#pragma once

#include <type_traits>
#include <utility>

#include <gpuarray/array/eval/growth.hpp>
#include <gpuarray/array/eval/lowering.hpp>
#include <gpuarray/array/eval/peeler.hpp>
#include <gpuarray/array/eval/targets.hpp>
#include <gpuarray/array/expr/combine.hpp>
#include <gpuarray/plan/fused_rows.hpp>
#include <gpuarray/runtime/memory/transfer.hpp>

// The way from terms to launches. Shapes and types have been checked by now. A statement is a term
// whose outermost function is `to_outputs`.
namespace GPUARRAY_NAMESPACE::detail {

/// `function` of a term, on the same node.
template <class Function, class Formula, class Wiring>
term<call<Function, Formula>, Wiring> wrapped(const Function& function,
                                              const term<Formula, Wiring>& inner) {
  return {inner.at, {function, {{inner.formula}}}};
}

template <class T, class Term>
auto statement_of(const Term& value) {
  if constexpr (work_of<typename Term::formula_type> == work::elementwise) {
    return detail::wrapped(to_outputs<T>{}, value);
  } else {
    auto made = make_node(value.at->name, value.at->shape);
    return detail::combine(std::move(made), to_outputs<T>{}, Term(value));
  }
}

/// One of the reductions found, if they all cover the same rows and `shape` is theirs or their
/// operands'. Otherwise null.
inline const node* shared_rows(const census& found, const dims& shape) {
  const node* first = nullptr;
  for (const census::part& each : found.parts()) {
    if (found.needs(each) != work::row_reduction) continue;
    if (first == nullptr) first = each.at;
    if (each.at->operand_shape() != first->operand_shape() || each.at->shape != first->shape) {
      return nullptr;
    }
  }
  const bool suits = first != nullptr && first->operand_shape().product() > 0 &&
                     (shape == first->operand_shape() || shape == first->shape);
  return suits ? first : nullptr;
}

/// Runs `formula`, whose reductions are like `rows`, as one kernel if the rows suit one.
template <class... Outputs, class Formula>
bool launch_fused_rows(const node& rows, const Formula& formula, const launch_operands& operands) {
  const dims& shape = rows.operand_shape();
  auto plan = plan_fused_rows(shape, operands.over(shape), rows.axes);
  if (!plan) return false;
  if constexpr (!std::is_base_of_v<program_parts, Formula>) {
    if (plan->row.size() == 1) {
      launch_elementwise<false, Outputs...>("fused rows", formula, operands);
      return true;
    }
  }
  const loop_nest all = std::move(plan->rows);
  plan->output_cols = operands.uses.front().elements->shape == shape ? plan->row.size() : 1;
  operation work("fused rows", shape, operands.uses);
  const auto run = [&](const loop_nest& piece) {
    plan->rows = piece;
    backend::run_fused_rows<Outputs...>(work.launch(), formula, *plan);
  };
  for_each_piece(all, narrow::indices_and_offsets, run, settings().piece_limit / 2);
  return true;
}

/// Runs the `keepdims` reductions of a statement and all around them as one kernel, if it can.
template <class... Outputs, class Term>
bool store_fused_rows(evaluation& temporaries, const region* const* targets,
                      const Term& statement) {
  bool fused = false;
  if constexpr (!facts_of<Term, inlined::row_reductions>.views_rows) {
    if constexpr (facts_of<Term, inlined::row_reductions>.other_reductions > 0) {
      if (has_pairs_below(*statement.at, targets[0]->size())) return false;
    }
    lowering<Term, inlined::row_reductions> found(temporaries, statement);
    const node* const rows = shared_rows(found, targets[0]->shape);
    if (rows == nullptr) return false;
    found.template run<job::rows>(0, [&](const auto& formula, const region_list& inputs) {
      const safe_targets<Outputs...> written(targets, inputs, conflicts_elementwise);
      fused = launch_fused_rows<Outputs...>(*rows, formula, written.operands());
      if (fused) written.commit();
    });
  }
  return fused;
}

/// Whether a term surely goes to `store_elementwise`, and may read by indices there.
template <class Term>
inline constexpr bool starts_early =
    facts_of<Term>.has_fetch && facts_of<Term>.last_launch < 0 &&
    facts_of<Term>.row_reductions + facts_of<Term>.other_reductions == 0;

/// Launches a formula that fetches, before its indices are known to be good if its kernel can stop.
template <class... Outputs, class Formula>
void launch_fetching(evaluation& temporaries, const char* name, const Formula& formula,
                     const launch_operands& operands) {
  if constexpr (backend::heeds_alarm<Formula>) {
    launch_pieces(name, operands, false,
                  [&](const backend::queue& on, const loop_nest& piece, bool /*transposed*/) {
                    backend::run_unless_alarmed<Outputs...>(on, formula, piece,
                                                            temporaries.alarm());
                  });
    temporaries.await_check();
  } else {
    temporaries.await_check();
    launch_elementwise<false, Outputs...>(name, formula, operands);
  }
}

/// Runs a statement as one kernel, after the parts that need launches of their own.
template <bool ToView, class... Outputs, class Term>
void store_elementwise(evaluation& temporaries, const char* name, const region* const* targets,
                       const Term& statement) {
  if constexpr (facts_of<Term>.row_reductions + facts_of<Term>.other_reductions > 0) {
    if (store_together(temporaries, statement, targets)) return;
  }
  const auto launch = [&](const auto& formula, const region_list& inputs) {
    const safe_targets<Outputs...> written(targets, inputs, conflicts_elementwise);
    if constexpr (facts_of<Term>.has_fetch) {
      launch_fetching<Outputs...>(temporaries, name, formula, written.operands());
    } else {
      constexpr bool may_transpose =
          (facts_of<Term>.has_view || ToView) && facts_of<Term>.inputs > 0;
      launch_elementwise<may_transpose, Outputs...>(name, formula, written.operands());
    }
    written.commit();
  };
  lowering<Term, inlined::nothing>(temporaries, statement)
      .template run<job::elementwise>(targets[0]->rank(), launch,
                                      peeler<Outputs...>{temporaries, name, targets});
}

template <bool ToView, class... Outputs, class Term>
void store_all(evaluation& temporaries, const region* const* targets, const Term& statement) {
  if (targets[0]->size() == 0) return;
  if constexpr (facts_of<Term>.row_reductions > 0) {
    if (store_fused_rows<Outputs...>(temporaries, targets, statement)) return;
  }
  store_elementwise<ToView, Outputs...>(temporaries, statement.at->name, targets, statement);
}

/// A way to store a term without the elementwise kernel. A specialization has
/// `template <class T> static bool store(target, term, temporaries)`, which may decline.
template <class Term>
struct store_rule {};

/// Plain copies between kinds of memory, or between devices, go to the copy engines.
template <element From, int Link>
struct store_rule<term<input<From>, direct_wiring<Link>>> {
  template <class T, class Term>
  static bool store(const region& target, const Term& copied, evaluation& /*unused*/) {
    const region& source = copied.at->edges[0].elements;
    const bool suits = std::is_same_v<T, From> && target.size() == source.size() &&
                       (target.memory->kind != source.memory->kind ||
                        target.memory->device != source.memory->device) &&
                       target.is_contiguous() && source.is_contiguous() &&
                       !may_overlap(target, source);
    if (suits) copy_contiguous(target, source);
    return suits;
  }
};

/// Writes `value`, broadcast, into `target`, which holds `T`.
template <class T, bool ToView, class Term>
void store(evaluation& temporaries, const region& target, const Term& value) {
  if (target.size() == 0) return;
  const region* const targets = &target;
  if constexpr (work_of<typename Term::formula_type> == work::elementwise) {
    if constexpr (requires { store_rule<Term>::template store<T>(target, value, temporaries); }) {
      if (store_rule<Term>::template store<T>(target, value, temporaries)) return;
    }
    store_all<ToView, T>(temporaries, &targets, statement_of<T>(value));
  } else {
    using statement = decltype(statement_of<T>(value));
    if constexpr (facts_of<statement, inlined::row_reductions>.row_reductions > 1) {
      if (store_fused_rows<T>(temporaries, &targets, statement_of<T>(value))) return;
    }
    if (target.shape == value.at->shape && !temporaries.has(*value.at)) {
      return store_whole<T>(value.formula.function, value, target, temporaries);
    }
    store_elementwise<false, T>(temporaries, value.at->name, &targets, statement_of<T>(value));
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
