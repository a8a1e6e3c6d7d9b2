// Reductions of drawn views over drawn axes, written to drawn views, against a naive indexer. The
// values are integers small enough for every sum to be exact in any order.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/arena.hpp"
#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

using group = std::vector<double>;

double sum_of(const group& g) { return std::accumulate(g.begin(), g.end(), 0.0); }

double max_of(const group& g) { return *std::max_element(g.begin(), g.end()); }

double argmin_of(const group& g) {
  return static_cast<double>(std::min_element(g.begin(), g.end()) - g.begin());
}

double variance_of(const group& g) {
  const auto count = static_cast<double>(g.size());
  const double mean = sum_of(g) / count;
  const auto add_square = [mean](double total, double v) {
    return total + ((v - mean) * (v - mean));
  };
  return std::accumulate(g.begin(), g.end(), 0.0, add_square) / count;
}

// The drawn shape with no empty axis and at least this rank, for reductions with no identity.
integers filled_shape(const trial& t, std::size_t least_rank = 0) {
  integers shape = t.shape();
  std::replace(shape.begin(), shape.end(), 0, 1);
  shape.resize(std::max(shape.size(), least_rank), 1);
  return shape;
}

// The last axis, the first, all of them, or any set in any order. Sweeps take the kinds in turn.
integers draw_axes(trial& t, std::size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  const int64_t kind = t.is_landmark() ? t.sweep() : t.pick({0, 0, 1, 2, 3, 3, 3});
  integers axes = t.permutation(rank);
  if (kind < 2 && rank > 0) {
    axes = {kind == 0 ? count - 1 : 0};
  } else if (kind == 3) {
    axes.resize(t.below(rank + 1));
  }
  for (int64_t& axis : axes) {
    axis -= t.one_in(2) ? count : 0;
  }
  t.note("axes ", to_dims(axes));
  return axes;
}

integers draw_one_axis(trial& t, std::size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  const int64_t of_sweep = t.sweep() == 0 ? -1 : 0;
  const int64_t axis = t.is_landmark() ? of_sweep : t.between(-count, count - 1);
  t.note("axis ", axis);
  return {axis};
}

struct reduction_case {
  integers shape;
  integers axes;
  int64_t low;
  int64_t high;
  tolerance allowed = {};
};

// Compares reduce(a view, perhaps broadcast) with summarize(each group of its elements).
template <class T, class Reduce>
verdict reduces_like(trial& t, const reduction_case& c, Reduce reduce,
                     double (*summarize)(const group&)) {
  arena<T> memory(t);
  const placement to = memory.place(reduced_shape(c.shape, c.axes, false));
  const placement from = memory.place_near(to, t.operand_shape(c.shape));
  memory.fill(c.low, c.high);

  const auto reduction = reduce(ga::broadcast_to(memory.view(from), to_dims(c.shape)));
  if (reduction.shape() != to_dims(to.shape)) {
    return {text("the reduction has shape ", reduction.shape())};
  }
  memory.view(to) = reduction;

  const naive_array stored = memory.read(from);
  const naive_array x = naive_tabulate(c.shape, [&](const integers& i) { return stored[i]; });
  const naive_array result = naive_reduce(x, c.axes, false, summarize);
  memory.expect(to, [&](const integers& i) { return result[i]; });
  return memory.is_as_expected(c.allowed);
}

}  // namespace

TEST_CASE_TEMPLATE("a sum of any view over any axes", T, std::uint8_t, float) {
  for_all(effort{5, 3}, [](trial& t) {
    const integers axes = draw_axes(t, t.shape().size());
    const auto sum = [&](const auto& x) { return ga::sum(x, to_dims(axes)); };
    return reduces_like<T>(t, {t.shape(), axes, 0, 60}, sum, sum_of);
  });
}

TEST_CASE("a maximum of any view over any axes") {
  for_all(effort{4, 3}, [](trial& t) {
    const integers axes = draw_axes(t, t.shape().size());
    const auto max = [&](const auto& x) { return ga::max(x, to_dims(axes)); };
    return reduces_like<int>(t, {filled_shape(t), axes, -1000000, -1}, max, max_of);
  });
}

TEST_CASE("a variance of any view over any axes") {
  for_all(effort{4, 3}, [](trial& t) {
    const integers axes = draw_axes(t, t.shape().size());
    const auto var = [&](const auto& x) { return ga::var(x, to_dims(axes)); };
    return reduces_like<double>(t, {t.shape(), axes, 0, 1000, {1e-10, 1e-10}}, var, variance_of);
  });
}

TEST_CASE("an argmin of any view, over one axis or none, finds the first of its ties") {
  for_all(effort{6, 3}, [](trial& t) {
    const integers shape = filled_shape(t, 1);
    const int64_t high = t.pick({1, 100, 1000000});
    if (t.is_landmark() ? t.sweep() == 2 : t.one_in(3)) {
      t.note("no axis");
      const auto argmin = [](const auto& x) { return ga::argmin(x); };
      return reduces_like<float>(t, {shape, t.permutation(shape.size()), 0, high}, argmin,
                                 argmin_of);
    }
    const integers axis = draw_one_axis(t, shape.size());
    const auto argmin = [&](const auto& x) { return ga::argmin(x, axis[0]); };
    return reduces_like<float>(t, {shape, axis, 0, high}, argmin, argmin_of);
  });
}

TEST_CASE("a keepdims reduction broadcasts against any view") {
  for_all(effort{6, 2}, [](trial& t) {
    const integers reduced = t.operand_shape(t.shape());
    const integers axes = draw_axes(t, reduced.size());
    arena<float> memory(t);
    const placement to = memory.place(t.shape());
    const placement summed = memory.place_near(to, reduced);
    const placement other = memory.place_near(to, t.operand_shape(t.shape()));
    memory.fill(-50, 50);

    memory.view(to) =
        memory.view(other) - ga::sum(memory.view(summed), to_dims(axes), ga::keepdims);

    const naive_array y = memory.read(other);
    const naive_array sums = naive_reduce(memory.read(summed), axes, true, sum_of);
    memory.expect(to, [&](const integers& i) { return y[i] - sums[i]; });
    return memory.is_as_expected();
  });
}

TEST_CASE("a keepdims reduction may depend on another") {
  for_all(effort{7, 2}, [](trial& t) {
    const integers shape = filled_shape(t);
    const integers max_axes = draw_axes(t, shape.size());
    const integers sum_axes = t.one_in(5) ? draw_axes(t, shape.size()) : max_axes;
    arena<int> memory(t);
    const placement to = memory.place(shape);
    const placement values = memory.place_near(to, shape);
    const placement weights = memory.place_near(values, t.operand_shape(shape));
    memory.fill(-20000, 20000);

    const auto shifted =
        memory.view(values) - ga::max(memory.view(values), to_dims(max_axes), ga::keepdims);
    memory.view(to) =
        shifted + ga::sum(shifted * memory.view(weights), to_dims(sum_axes), ga::keepdims);

    const naive_array x = memory.read(values);
    const naive_array w = memory.read(weights);
    const naive_array maxima = naive_reduce(x, max_axes, true, max_of);
    const naive_array terms =
        naive_tabulate(shape, [&](const integers& i) { return (x[i] - maxima[i]) * w[i]; });
    const naive_array sums = naive_reduce(terms, sum_axes, true, sum_of);
    memory.expect(to, [&](const integers& i) { return x[i] - maxima[i] + sums[i]; });
    return memory.is_as_expected();
  });
}

TEST_CASE("an argmin of sums of squares, over any axes of any views") {
  for_all(effort{4, 2}, [](trial& t) {
    // A short last axis is the case that fuses.
    integers shape = filled_shape(t, 2);
    if (shape.size() < 8 && t.one_in(2)) {
      shape.push_back(t.between(1, 5));
    }
    const integers inner = draw_one_axis(t, shape.size());
    const integers outer = draw_one_axis(t, shape.size() - 1);
    arena<float> memory(t);
    const placement to =
        memory.place(reduced_shape(reduced_shape(shape, inner, false), outer, false));
    const placement left = memory.place_near(to, t.operand_shape(shape));
    const placement right = memory.place(t.operand_shape(shape));
    memory.fill(0, 7);

    const auto difference =
        ga::broadcast_to(memory.view(left), to_dims(shape)) - memory.view(right);
    memory.view(to) = ga::argmin(ga::sum(ga::square(difference), inner[0]), outer[0]);

    const naive_array a = memory.read(left);
    const naive_array b = memory.read(right);
    const naive_array squares =
        naive_tabulate(shape, [&](const integers& i) { return (a[i] - b[i]) * (a[i] - b[i]); });
    const naive_array result =
        naive_reduce(naive_reduce(squares, inner, false, sum_of), outer, false, argmin_of);
    memory.expect(to, [&](const integers& i) { return result[i]; });
    return memory.is_as_expected();
  });
}

TEST_CASE("a sum of maxima, over any axes of any view") {
  for_all(effort{4, 2}, [](trial& t) {
    const integers shape = filled_shape(t);
    const integers inner = draw_axes(t, shape.size());
    const integers between = reduced_shape(shape, inner, false);
    const integers outer = draw_axes(t, between.size());
    arena<int64_t> memory(t);
    const placement to = memory.place(reduced_shape(between, outer, false));
    const placement from = memory.place_near(to, shape);
    memory.fill(-1000000, 1000000);

    memory.view(to) = ga::sum(ga::max(memory.view(from), to_dims(inner)), to_dims(outer));

    const naive_array maxima = naive_reduce(memory.read(from), inner, false, max_of);
    const naive_array result = naive_reduce(maxima, outer, false, sum_of);
    memory.expect(to, [&](const integers& i) { return result[i]; });
    return memory.is_as_expected();
  });
}
