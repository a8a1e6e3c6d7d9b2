#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include <gpuarray/ops/products/factors.hpp>
#include <gpuarray/plan/few_rows.hpp>

// A product of few rows as one launch, with the statement around it and a norm of its rows. Each
// function may decline, and what it has stored by then serves the other routes too.
namespace GPUARRAY_NAMESPACE::detail {

/// The type in which factor I of a product of `T` lies in memory, if that is narrower, or else `T`.
template <class T, int I, class Product,
          bool IsStep = (Product::wiring_type::links_type::values[I] >= 0)>
struct weight_type : std::type_identity<T> {};

template <class T, class Factor>
struct cast_from : std::type_identity<T> {};
template <class T, class From, class Indices, class Steps, int Link, bool Merged>
  requires(Link < 0 && sizeof(From) < sizeof(T))
struct cast_from<T, term<indexed_call<typed<cast<T>, T, From>, Indices, input<From>>,
                         wiring<Steps, links<Link>, Merged>>> : std::type_identity<From> {};

template <class T, int I, class Product>
struct weight_type<T, I, Product, true>
    : cast_from<T, decltype(linked<I>(std::declval<Product>()))> {};

/// Whether the kernel can take what was surveyed as a `let` over a few arrays.
template <int Count>
constexpr bool is_small_let(const survey<Count>& facts) {
  return facts.inputs <= tuning::few_rows_inputs && !facts.reads_positions && !facts.views_rows &&
         facts.other_reductions == 0;
}

template <class T, class Output, class Product, class Around>
class few_rows_product {
 public:
  few_rows_product(const region& target, const Product& product, const Around& around,
                   const region_list& inputs, evaluation& temporaries)
      : target_(target),
        product_(product),
        around_(around),
        inputs_(inputs),
        temporaries_(temporaries) {}

  /// The weights are factor `Side`.
  template <int Side>
  bool run() {
    using weight = typename weight_type<T, Side, Product>::type;
    side_ = Side;
    if constexpr (std::is_same_v<weight, T>) {
      weights_ = &unscaled_factor<T, Side>(product_, temporaries_, scale_);
    } else {
      weights_ = &linked<Side>(product_).at->edges[0].elements;
    }
    if constexpr (Product::wiring_type::links_type::values[1 - Side] >= 0) {
      if (with_computed_rows<weight>(linked<1 - Side>(product_))) return true;
    }
    const region& rows = unscaled_factor<T, 1 - Side>(product_, temporaries_, scale_);
    return launch<weight>(rows, {&rows});
  }

 private:
  template <class Weight, class Factor>
  bool with_computed_rows([[maybe_unused]] const Factor& factor) {
    if constexpr (work_of<typename Factor::formula_type> == work::elementwise) {
      using statement = decltype(statement_of<T>(factor));
      constexpr const auto& facts = facts_of<statement, inlined::row_reductions>;
      if constexpr (facts.row_reductions > 0 && is_small_let(facts)) {
        return !temporaries_.has(*factor.at) && with_norm<Weight>(statement_of<T>(factor));
      }
    }
    return false;
  }

  template <class Weight, class Statement>
  bool with_norm(const Statement& norm) {
    const dims& shape = norm.at->shape;
    const lowering<Statement, inlined::row_reductions> found(temporaries_, norm);
    const node* const reduction = shared_rows(found, shape);
    if (reduction == nullptr || reduction->operand_shape() != shape || !found.has_one_of_each() ||
        reduction->axes.bits != 1U << (shape.size() - 1) ||
        shape[-1] != product_.formula.function.axes.depth) {
      return false;
    }
    region_list inputs;
    found.list_mentions(inputs);
    // The kernel gives the rows their address, in shared memory.
    const footprint rows{layout::row_major(shape), nullptr, sizeof(T)};
    std::vector<strided_operand> strided{{0, sizeof(T), rows.strides_over(shape)}};
    for (const region* input : inputs) strided.push_back(strided_over(shape, *input));
    auto plan = plan_fused_rows(shape, strided, reduction->axes);
    if (!plan || !plan->along_row ||
        axis_to_split(plan->rows, narrow::indices_and_offsets, settings().piece_limit / 2) >= 0) {
      return false;
    }
    plan->output_cols = plan->row.size();
    return launch<Weight>(rows, inputs, found.as_let(), *plan);
  }

  template <class Weight, class... Computed>
  bool launch(const footprint& rows, const region_list& read_for_rows,
              const Computed&... computed) {
    std::vector<const footprint*> around{&target_};
    use_list uses{writing(target_), reading(*weights_)};
    bool is_safe = !may_overlap(target_, *weights_);
    for (const region* input : read_for_rows) {
      is_safe = is_safe && !may_overlap(target_, *input);
      uses.push_back(reading(*input));
    }
    for (const region* input : inputs_) {
      is_safe = is_safe && !conflicts_elementwise(target_, *input);
      uses.push_back(reading(*input));
      around.push_back(input);
    }
    auto plan =
        plan_few_rows(product_.formula.function.axes, side_, scale_, rows, *weights_, around);
    if (!is_safe || !plan) return false;
    // Each computed row serves one row of the result.
    if (sizeof...(Computed) > 0 && rows.size() != plan->row_count() * plan->depth) return false;
    const recording* const recorder = this_thread().recorder;
    plan->has_settled_weights = recorder != nullptr && recorder->has_not_written(*weights_->memory);
    std::optional<operation> work;
    const auto start = [&]() -> const backend::queue& {
      return work.emplace(product_.at->name, target_.shape, uses).launch();
    };
    return backend::run_few_rows<T, Weight, Output>(start, *plan, around_, computed...);
  }

  const region& target_;
  const Product& product_;
  const Around& around_;
  const region_list& inputs_;
  evaluation& temporaries_;
  const region* weights_ = nullptr;
  int side_ = 0;
  double scale_ = 1;
};

template <class Statement>
constexpr bool may_have_few_rows() {
  if constexpr (backend::multiplies_few_rows) {
    using T = factor_type_at<Statement, last_launch_of<Statement>>;
    if constexpr (!std::is_void_v<T> && facts_of<Statement>.row_reductions == 0) {
      return is_floating<T> && is_small_let(facts_of<Statement, inlined::one_launch>);
    }
  }
  return false;
}

/// Stores a statement together with its last product.
template <class Output, class Statement>
bool store_few_rows([[maybe_unused]] const region& target,
                    [[maybe_unused]] const Statement& statement,
                    [[maybe_unused]] evaluation& temporaries) {
  if constexpr (may_have_few_rows<Statement>()) {
    const dims& shape = target.shape;
    if (!has_few_rows(shape, max_of(extent_from_right(shape, 0), extent_from_right(shape, 1)))) {
      return false;
    }
    constexpr int step = last_launch_of<Statement>;
    const lowering<Statement, inlined::one_launch> found(temporaries, statement);
    auto product =
        step_term<typename Statement::wiring_type, step>(*found.first_of(step).reached_by);
    const bool is_bare =
        Statement::formula_type::operations == 1 && facts_of<Statement>.inputs == 1;
    if (shape != product.at->shape || !found.has_one_of_each() || temporaries.has(*product.at) ||
        !(is_bare || temporaries.is_only_for(*product.at, *statement.at))) {
      return false;
    }
    region_list inputs;
    found.list_mentions(inputs);
    using around = around_product<decltype(found.as_let()),
                                  facts_of<Statement, inlined::one_launch>.binding_of[step]>;
    const around formula{found.as_let()};
    few_rows_product<factor_type_at<Statement, step>, Output, decltype(product), around> launcher(
        target, product, formula, inputs, temporaries);
    const int side = side_of_weights(product.formula.function.axes, shape);
    return side == 1 ? launcher.template run<1>() : side == 0 && launcher.template run<0>();
  } else {
    return false;
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
