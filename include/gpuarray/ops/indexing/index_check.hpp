#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <new>

#include <gpuarray/array/eval/effect.hpp>
#include <gpuarray/functors/indexing/checks.hpp>
#include <gpuarray/ops/indexing/indices.hpp>
#include <gpuarray/runtime/deferred.hpp>

// Indices are checked by a launch of their own, before anything is written.
namespace GPUARRAY_NAMESPACE::detail {

/// Calls `launch(fault)`, and waits for its verdict on the indices unless a graph is recording.
inline void checking_indices(callback<void(index_fault*)> launch) {
  if (this_thread().recorder != nullptr) return launch(deferred_index_fault());
  forbid_recording("checking indices");
  const pinned_slot slot(sizeof(index_fault));
  auto* const fault = new (slot.data()) index_fault;
  try {
    launch(fault);
  } catch (...) {
    // An earlier launch may still report to the slot.
    ignoring_errors([] { backend::synchronize(active_stream().stream()); });
    throw;
  }
  wait_for(active_stream().stream());
  throw_if_reported(*fault);
}

/// The indices of one call that reads by them.
struct index_check {
  std::shared_ptr<const void> closure;
  void (*run)(const void* closure, evaluation& temporaries, index_fault* fault);
};

/// Runs each check of a statement once, the innermost first, and waits once for them all.
inline void check_all_indices(evaluation& temporaries, const node& root) {
  small_vector<const index_check*> checks;
  walk(root, [&](const node& at, const edge& next) {
    if (const auto* const own = static_cast<const index_check*>(at.check.get())) {
      checks.erase_if([&](const index_check* known) { return known == own; });
      checks.push_back(own);
    }
    return next.from && next.from->check_all != nullptr;
  });
  checking_indices([&](index_fault* fault) {
    for (; !checks.empty(); checks.pop_back()) {
      checks.back()->run(checks.back()->closure.get(), temporaries, fault);
    }
  });
}

/// Whether an axis has a place for every value of an index's type, as a table of 256 has for bytes.
template <class Index>
bool cannot_miss(std::int64_t length) {
  using T = value_t<decltype(Index::values)>;
  if constexpr (Index::rule == bounds::checked && sizeof(T) < 4) {
    return length > std::numeric_limits<T>::max();
  }
  return Index::rule != bounds::checked;
}

/// Makes every statement that reads through `model` check these indices first.
template <class... Indices>
void add_check(node& model, const picking& how, const dims& source, const Indices&... indices) {
  if constexpr (((Indices::rule == bounds::checked) || ...)) {
    int k = 0;
    if (how.index_shape.product() == 0 || (cannot_miss<Indices>(source[how.indexed[k++]]) && ...)) {
      return;
    }
    const auto route = how.route<Indices::rule...>({source, source});
    auto launch = [=, name = how.name, shape = how.index_shape](evaluation& temporaries,
                                                                index_fault* fault) {
      effect{}.run(temporaries, name, shape, reporting_route<Indices::rule...>{route, name, fault},
                   indices.values...);
    };
    const auto run = [](const void* closure, evaluation& temporaries, index_fault* fault) {
      (*static_cast<const decltype(launch)*>(closure))(temporaries, fault);
    };
    model.check = erased(index_check{erased(launch), run});
    model.check_all = check_all_indices;
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
