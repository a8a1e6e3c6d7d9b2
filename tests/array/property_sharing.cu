// Formulas that reuse their parts, against a naive indexer. The type of each formula is fixed. Its
// views and scalars are drawn, and so is which of several parts of one type stands at each use.
// The values are small integers, so every result is exact.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/arena.hpp"
#include "support/call_counter.hpp"
#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

using group = std::vector<double>;

double sum_of(const group& g) { return std::accumulate(g.begin(), g.end(), 0.0); }

double max_of(const group& g) { return *std::max_element(g.begin(), g.end()); }

// Both take numbers too, to give the reference.
template <class Value, class Scalar>
auto inner_formula(const Value& a, Scalar scale, const Value& b) {
  return a * scale + b;
}

template <class Value>
auto outer_formula(const Value& p, const Value& q, const Value& r) {
  return p * q - r;
}

// An operand, and its values over the whole shape of the case.
template <class Operand>
struct modelled {
  Operand operand;
  naive_array model;
};

// Views, counted inner parts that are made of those, and outer parts that are made of the inner.
template <class T>
class drawn_parts {
  using view = ga::device_view<const T>;
  using inner_part = decltype(ga::map(
      note_call{}, inner_formula(std::declval<view>(), T{}, std::declval<view>())));
  using outer_part = decltype(outer_formula(std::declval<inner_part>(), std::declval<inner_part>(),
                                            std::declval<inner_part>()));

 public:
  // The outputs must be placed by now, since this fills the memory.
  drawn_parts(trial& t, arena<T>& memory, const integers& shape, const placement& output)
      : trial_(&t), size_(product(shape)), may_overlap_(!t.is_plain() && t.one_in(3)) {
    std::vector<placement> places;
    for (int64_t left = t.between(1, 4); left > 0; --left) {
      const integers own = places.empty() ? shape : t.operand_shape(shape);
      places.push_back(may_overlap_ ? memory.place_near(output, own) : memory.place(own));
    }
    memory.fill(-2, 2);
    for (const placement& p : places) {
      const naive_array stored = memory.read(p);
      views_.push_back(
          {memory.view(p), naive_tabulate(shape, [&](const integers& i) { return stored[i]; })});
    }
    for (int64_t left = t.between(1, std::ssize(counters_)); left > 0; --left) add_inner(shape);
    for (int64_t left = t.between(1, 3); left > 0; --left) add_outer(shape);
  }

  // The one view that is never broadcast.
  [[nodiscard]] const modelled<view>& whole() const { return views_[0]; }
  const modelled<inner_part>& inner() { return one_of(inners_, "inner part "); }
  const modelled<outer_part>& outer() { return one_of(outers_, "outer part "); }

  verdict were_computed_once() {
    for (std::size_t k = 0; k < counters_.size(); ++k) {
      if (const int64_t calls = counters_[k].new_calls(); calls > size_) {
        return {text("inner part ", k, " was computed ", calls, " times for ", size_, " elements")};
      }
    }
    return {};
  }

  // Runs an elementwise statement. Only overlap excuses a temporary, and nothing excuses
  // computing a part twice.
  template <class Statement>
  verdict fuse_in(Statement statement) {
    const int64_t bytes = ga::profile(statement).temporary_bytes();
    if (bytes != 0 && !may_overlap_) return {text("it took ", bytes, " temporary bytes")};
    return were_computed_once();
  }

 private:
  template <class Choice>
  const Choice& one_of(const std::vector<Choice>& choices, const char* kind) {
    const std::size_t k = trial_->below(choices.size());
    trial_->note("  uses ", kind, k);
    return choices[k];
  }

  void add_inner(const integers& shape) {
    const auto scale = static_cast<T>(trial_->between(-2, 2));
    trial_->note("inner part ", inners_.size(), ", with scale ", scale);
    const auto& a = one_of(views_, "view ");
    const auto& b = one_of(views_, "view ");
    const auto at = [&](const integers& i) { return inner_formula(a.model[i], scale, b.model[i]); };
    inners_.push_back({counters_[inners_.size()](inner_formula(a.operand, scale, b.operand)),
                       naive_tabulate(shape, at)});
  }

  void add_outer(const integers& shape) {
    trial_->note("outer part ", outers_.size());
    const auto& p = inner();
    const auto& q = inner();
    const auto& r = inner();
    const auto at = [&](const integers& i) {
      return outer_formula(p.model[i], q.model[i], r.model[i]);
    };
    outers_.push_back({outer_formula(p.operand, q.operand, r.operand), naive_tabulate(shape, at)});
  }

  trial* trial_;
  int64_t size_;
  bool may_overlap_;
  std::array<call_counter, 3> counters_;
  std::vector<modelled<view>> views_;
  std::vector<modelled<inner_part>> inners_;
  std::vector<modelled<outer_part>> outers_;
};

verdict first_fault(const verdict& first, const verdict& second) { return first ? second : first; }

// Usually one axis, as fused rows need, and otherwise any set. Sweeps take the last and the first.
integers draw_axes(trial& t, std::size_t rank) {
  integers axes = t.permutation(rank);
  if (rank > 0 && t.is_landmark()) {
    axes = {t.sweep() == 0 ? -1 : 0};
  } else if (rank > 0) {
    axes.resize(t.one_in(3) ? t.below(rank + 1) : 1);
  }
  t.note("axes ", to_dims(axes));
  return axes;
}

}  // namespace

TEST_CASE("an elementwise formula may use any of its parts anywhere") {
  for_all(effort{4, 1}, [](trial& t) {
    arena<float> memory(t);
    const placement to = memory.place(t.shape());
    drawn_parts parts(t, memory, t.shape(), to);
    t.note("the statement");
    const auto& u = parts.outer();
    const auto& v = parts.outer();
    const auto& p = parts.inner();
    const auto& x = parts.whole();

    const verdict cost =
        parts.fuse_in([&] { memory.view(to) = u.operand * v.operand + p.operand * x.operand; });

    memory.expect(
        to, [&](const integers& i) { return u.model[i] * v.model[i] + p.model[i] * x.model[i]; });
    return first_fault(memory.is_as_expected(), cost);
  });
}

TEST_CASE("the outputs of a tie may share any of their parts") {
  for_all(effort{4, 1}, [](trial& t) {
    arena<float> memory(t);
    const placement first = memory.place(t.shape());
    const placement second = memory.place(t.shape());
    drawn_parts parts(t, memory, t.shape(), t.one_in(2) ? first : second);
    t.note("the statement");
    const auto& u = parts.outer();
    const auto& v = parts.outer();
    const auto& p = parts.inner();

    const verdict cost = parts.fuse_in([&] {
      ga::tie(memory.view(first), memory.view(second)).assign(u.operand, v.operand - p.operand);
    });

    memory.expect(first, [&](const integers& i) { return u.model[i]; });
    memory.expect(second, [&](const integers& i) { return v.model[i] - p.model[i]; });
    return first_fault(memory.is_as_expected(), cost);
  });
}

TEST_CASE("a sum over any axes may use any of its parts anywhere") {
  for_all(effort{4, 2}, [](trial& t) {
    const integers axes = draw_axes(t, t.shape().size());
    arena<int> memory(t);
    const placement to = memory.place(reduced_shape(t.shape(), axes, false));
    drawn_parts parts(t, memory, t.shape(), to);
    t.note("the statement");
    const auto& u = parts.outer();
    const auto& v = parts.outer();
    const auto& x = parts.whole();

    memory.view(to) = ga::sum(u.operand * v.operand + x.operand, to_dims(axes));

    const auto term = [&](const integers& i) { return u.model[i] * v.model[i] + x.model[i]; };
    const naive_array sums = naive_reduce(naive_tabulate(t.shape(), term), axes, false, sum_of);
    memory.expect(to, [&](const integers& i) { return sums[i]; });
    return first_fault(memory.is_as_expected(), parts.were_computed_once());
  });
}

TEST_CASE("keepdims reductions and what surrounds them may share any of their parts") {
  for_all(effort{4, 2}, [](trial& t) {
    integers shape = t.shape();
    std::replace(shape.begin(), shape.end(), 0, 1);  // A maximum needs an element.
    const integers axes = draw_axes(t, shape.size());
    arena<int> memory(t);
    const placement to = memory.place(shape);
    drawn_parts parts(t, memory, shape, to);
    const auto& x = parts.whole();
    const auto draw_maximum = [&] {
      t.note("a maximum");
      const integers over = t.one_in(8) ? draw_axes(t, shape.size()) : axes;
      const auto& p = parts.inner();
      const auto term = [&](const integers& i) { return p.model[i] + x.model[i]; };
      auto maximum = ga::max(p.operand + x.operand, to_dims(over), ga::keepdims);
      return modelled<decltype(maximum)>{
          maximum, naive_reduce(naive_tabulate(shape, term), over, true, max_of)};
    };
    const std::array maxima{draw_maximum(), draw_maximum()};
    const std::size_t other = t.below(maxima.size());
    t.note("the statement, with maxima 0 and ", other);
    const auto& u = parts.outer();
    const auto& p = parts.inner();

    const auto shifted = u.operand + x.operand - maxima[0].operand;
    const auto profile = ga::profile([&] {
      memory.view(to) = shifted + ga::sum(shifted * p.operand, to_dims(axes), ga::keepdims) -
                        maxima[other].operand;
    });

    const auto shifted_at = [&](const integers& i) {
      return u.model[i] + x.model[i] - maxima[0].model[i];
    };
    const auto term = [&](const integers& i) { return shifted_at(i) * p.model[i]; };
    const naive_array terms = naive_tabulate(shape, term);
    const naive_array sums = naive_reduce(terms, axes, true, sum_of);
    memory.expect(
        to, [&](const integers& i) { return shifted_at(i) + sums[i] - maxima[other].model[i]; });
    // Rows that do not fuse go through temporaries, and each launch computes what it needs. So does
    // each pass of a GPU along rows whose parts are too much for its shared memory.
    const bool is_kept = std::string_view(ga::backend_name()) == "cpu" ||
                         terms.values.size() <= 64 * sums.values.size();
    const bool is_once = profile.temporary_bytes() == 0 && is_kept;
    return first_fault(memory.is_as_expected(), is_once ? parts.were_computed_once() : verdict{});
  });
}
