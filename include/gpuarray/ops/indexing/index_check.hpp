#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <utility>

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

/// The same without the wait, which would leave the GPU idle until the host had launched more.
class early_check final : public running_check {
 public:
  early_check() { alarm = fault_->alarm = reinterpret_cast<int*>(word_.data()); }
  early_check(const early_check&) = delete;
  early_check& operator=(const early_check&) = delete;

  ~early_check() override {
    ignoring_errors([&] {
      word_.memory->uses.note(stream_, word_.range(), true);
      // A launch may still report to the slot.
      if (!is_over_) backend::synchronize(stream_.stream());
    });
  }

  void start(callback<void(index_fault*)> launch) {
    backend::fill_bytes(stream_.queue(), word_.data(), 0, word_.nbytes());
    launch(fault_);
    end_ = std::make_unique<backend::event>(stream_.stream());
  }

  void await() override {
    end_->synchronize();
    is_over_ = true;
    throw_if_reported(*fault_);
  }

 private:
  thread_stream& stream_ = active_stream();
  pinned_slot slot_{sizeof(index_fault)};
  index_fault* fault_ = new (slot_.data()) index_fault;
  region word_ =
      allocate(layout::row_major(1), sizeof(int), memory_kind::device, accounting::internal);
  std::unique_ptr<backend::event> end_;
  bool is_over_ = false;
};

/// An earlier graph's fault must be thrown before anything is written, so that needs the wait.
inline bool suits_early_check(const node& root) {
  return root.shape.product() >= settings().least_early_size && this_thread().recorder == nullptr &&
         !is_in_callers_capture() && !deferred().may_be_reported();
}

/// The indices of one call that reads by them.
struct index_check {
  std::shared_ptr<const void> closure;
  void (*run)(const void* closure, evaluation& temporaries, index_fault* fault);
};

/// Runs each check of a statement once, the innermost first, and waits once for them all.
inline void check_all_indices(evaluation& temporaries, const node& root, bool starts_early) {
  small_vector<const index_check*> checks;
  walk(root, [&](const node& at, const edge& next) {
    if (const auto* const own = static_cast<const index_check*>(at.check.get())) {
      checks.erase_if([&](const index_check* known) { return known == own; });
      checks.push_back(own);
    }
    return next.from && next.from->check_all != nullptr;
  });
  const auto launch = [&](index_fault* fault) {
    for (; !checks.empty(); checks.pop_back()) {
      checks.back()->run(checks.back()->closure.get(), temporaries, fault);
    }
  };
  if (!starts_early || !suits_early_check(root)) return checking_indices(launch);
  auto early = std::make_shared<early_check>();
  early->start(launch);
  temporaries.run_beside(std::move(early));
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
