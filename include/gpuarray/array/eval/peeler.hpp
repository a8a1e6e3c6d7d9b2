#pragma once

#include <vector>

#include <gpuarray/array/eval/targets.hpp>
#include <gpuarray/plan/peeling.hpp>

namespace GPUARRAY_NAMESPACE::detail {

template <class Let, class... Outputs>
concept is_peeled = peelable<Let> && backend::gains_by_peeling<Let, Outputs...>;

/// Runs a large stencil of rolls or pads as its interior and its border, if that is thin.
template <class... Outputs>
struct peeler {
  evaluation& temporaries;
  const char* name;
  const region* const* targets;

  template <class Lowering>
  bool operator()([[maybe_unused]] const Lowering& found) const {
    if constexpr (is_peeled<decltype(found.as_let()), Outputs...>) {
      const bool is_large = targets[0]->size() >= settings().small_launch_size;
      if (!is_large || !found.has_one_of_each()) return false;
      region_list inputs;
      found.list_mentions(inputs);
      return launch(found.as_let(), inputs);
    } else {
      return false;
    }
  }

 private:
  template <class Let>
  [[nodiscard]] bool launch(const Let& formula, const region_list& inputs) const {
    // Overlap is guarded first, since updating in place is common and a thick border is rare.
    const safe_targets<Outputs...> written(targets, inputs, conflicts_elementwise);
    const launch_operands operands = written.operands();
    const dims& shape = targets[0]->shape;
    const auto follow = [&](interior& box, const std::vector<strided_operand>& given) {
      return peeling<Let>::follow(formula, box, given);
    };
    const auto plan = plan_peeled(shape, operands.over(shape), follow);
    if (!plan) return false;
    temporaries.await_check();
    {
      operation work(name, shape, operands.uses);
      backend::run_peeled<Outputs...>(work.launch(), formula, peeling<Let>::loading(formula),
                                      *plan);
    }
    written.commit();
    return true;
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail
