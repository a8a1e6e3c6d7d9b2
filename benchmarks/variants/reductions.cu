#include <cmath>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "variants.hpp"

namespace bench {
namespace {

using ga::_, ga::keepdims, ga::newaxis;
using term = std::function<double(index)>;

double sum_of(index count, const term& each) {
  double total = 0;
  for (index i = 0; i < count; ++i) total += each(i);
  return total;
}

double sum_of_periodic(index count, const term& each) {
  const index periods = count / pattern::period;
  return static_cast<double>(periods) * sum_of(pattern::period, each) +
         sum_of(count % pattern::period, each);
}

double first_smallest(index count, const term& each) {
  index best = 0;
  for (index i = 1; i < count; ++i) best = each(i) < each(best) ? i : best;
  return static_cast<double>(best);
}

/// A total of so many halves does not fit one.
template <class T>
using total_t = std::conditional_t<sizeof(T) == 2, float, T>;

template <class T>
workload sum(workshop make) {
  const auto a = make.filled<T>(make.outer(large));
  const auto total = make.empty<total_t<T>>({});
  const double expected = sum_of_periodic(a.view.size(), a.at);
  return checked(
      a.view.nbytes(), [=] { total.assign(ga::sum(ga::astype<total_t<T>>(a.view))); }, total,
      [&](index /*i*/) { return expected; });
}

template <class T>
workload squared_error(workshop make) {
  const auto a = make.filled<T>(make.outer(large));
  const auto b = make.filled<T>(make.outer(large));
  const auto total = make.empty<total_t<T>>({});
  const double expected =
      sum_of_periodic(a.view.size(), [&](index i) { return std::pow(a.at(i) - b.at(i), 2); });
  return checked(
      2 * a.view.nbytes(),
      [=] { total.assign(ga::sum(ga::square(ga::astype<total_t<T>>(a.view) - b.view))); }, total,
      [&](index /*i*/) { return expected; });
}

template <class T>
workload sum_rows(workshop make) {
  const index cols = make.inner(side);
  const auto a = make.filled<T>({make.outer(side), cols});
  const auto totals = make.empty<T>(a.view.shape(0));
  return checked(
      a.view.nbytes(), [=] { totals.assign(ga::sum(a.view, 1)); }, totals,
      [&](index row) { return sum_of(cols, [&](index col) { return a.at(row * cols + col); }); });
}

template <class T>
workload sum_columns(workshop make) {
  const index rows = make.outer(side);
  const index cols = make.inner(side);
  const auto a = make.filled<T>({rows, cols});
  const auto totals = make.empty<T>(cols);
  return checked(
      a.view.nbytes(), [=] { totals.assign(ga::sum(a.view, 0)); }, totals,
      [&](index col) { return sum_of(rows, [&](index row) { return a.at(row * cols + col); }); });
}

template <class T>
workload argmax_10(workshop make) {
  const auto scores = make.filled<T>({make.outer(large / 16), 10});
  const auto labels = make.empty<index>(scores.view.shape(0));
  return checked(
      scores.view.nbytes() + labels.nbytes(), [=] { labels.assign(ga::argmax(scores.view, 1)); },
      labels,
      [&](index row) {
        return first_smallest(10, [&](index k) { return -scores.at(row * 10 + k); });
      });
}

constexpr index features = 4096;

template <class T>
workload softmax(workshop make) {
  const index cols = make.inner(features);
  const auto x = make.filled<T>({make.outer(large / features), cols});
  const auto y = make.empty<T>(x.view.shape());
  const auto written_out = [=] {
    const auto e = ga::exp(x.view - ga::max(x.view, -1, keepdims));
    y.assign(e / ga::sum(e, -1, keepdims));
  };
  return checked(2 * y.nbytes(), written_out, y, [&](index i) {
    const index row = i - i % cols;
    return std::exp(x.at(i)) / sum_of(cols, [&](index col) { return std::exp(x.at(row + col)); });
  });
}

template <class T>
workload layernorm(workshop make) {
  const index cols = make.inner(features);
  const auto x = make.filled<T>({make.outer(large / features), cols});
  const auto gain = make.filled<T>(cols);
  const auto bias = make.filled<T>(cols);
  const auto y = make.empty<T>(x.view.shape());
  const auto written_out = [=] {
    const auto centered = x.view - ga::mean(x.view, -1, keepdims);
    const auto variance = ga::mean(ga::square(centered), -1, keepdims);
    y.assign(centered / ga::sqrt(variance + 1e-5F) * gain.view + bias.view);
  };
  return checked(2 * y.nbytes(), written_out, y, [&](index i) {
    const auto mean_of = [&](const term& each) {
      return sum_of(cols, [&](index col) { return each(i - i % cols + col); }) /
             static_cast<double>(cols);
    };
    const double mean = mean_of(x.at);
    const double variance = mean_of([&](index k) { return std::pow(x.at(k) - mean, 2); });
    return (x.at(i) - mean) / std::sqrt(variance + 1e-5) * gain.at(i % cols) + bias.at(i % cols);
  });
}

/// Arithmetic bounds it, so its bytes are those of the distances that it never stores.
workload nearest_center(workshop make) {
  const index k = make.inner(64);
  const auto points = make.filled<float>({make.outer(large / 64), 3});
  const auto centers = make.filled<float>({k, 3});
  const auto nearest = make.empty<index>(points.view.shape(0));
  const auto assign = [=] {
    nearest.assign(
        ga::argmin(ga::sum(ga::square(points.view(_, newaxis, _) - centers.view), 2), 1));
  };
  return checked(4 * k * nearest.size(), assign, nearest, [&](index i) {
    return first_smallest(k, [&](index j) {
      return sum_of(
          3, [&](index d) { return std::pow(points.at(3 * i + d) - centers.at(3 * j + d), 2); });
    });
  });
}

workload small_sum_to_host(workshop make) {
  const auto a = make.filled<float>(make.outer(4096));
  const auto total = make.empty<float>({});
  total.assign(ga::sum(a.view).item());
  expect_samples(total, [&](index /*i*/) { return sum_of(a.view.size(), a.at); });
  return {a.view.nbytes(), [=] { benchmark::DoNotOptimize(ga::sum(a.view).item()); }};
}

const bool reductions_registered = register_variants({
    IN_EVERY_TYPE(sum),
    IN_EVERY_TYPE(squared_error),
    IN_EVERY_TYPE(sum_rows),
    IN_EVERY_TYPE(sum_columns),
    IN_EVERY_TYPE(argmax_10),
    IN_EVERY_TYPE(softmax),
    IN_EVERY_TYPE(layernorm),
    {"nearest_center", nearest_center},
    {"small_sum_to_host", small_sum_to_host},
});

}  // namespace
}  // namespace bench
