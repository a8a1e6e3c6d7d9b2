// The seeds are fixed, so no test here fails by chance. Statistical bounds lie five standard
// deviations out.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numbers>
#include <vector>

#include <gpuarray.hpp>

#include "support/allocation_failure.hpp"
#include "support/checks.hpp"
#include "support/thread_count.hpp"

using namespace support;
using ga::random::generator;

namespace {

constexpr int64_t draws = 200000;

// By Pearson's test. `bin(value)` numbers classes that have these probabilities.
template <class T>
verdict has_shares(
    const std::vector<T>& values, const std::vector<double>& shares,
    const std::function<double(double)>& bin = [](double x) { return x; }) {
  std::vector<double> counts(shares.size());
  for (const T value : values)
    counts.at(static_cast<std::size_t>(bin(static_cast<double>(value)))) += 1;
  double statistic = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double expected = shares[i] * static_cast<double>(values.size());
    if (counts[i] != expected) statistic += std::pow(counts[i] - expected, 2) / expected;
  }
  const auto freedom = static_cast<double>(shares.size() - 1);
  if (statistic < freedom + 5 * std::sqrt(2 * freedom)) return {};
  return {text("chi-squared is ", statistic, " for ", shares.size(), " bins")};
}

template <class T>
verdict has_cdf(const ga::device_array<T>& drawn, const std::function<double(double)>& cdf) {
  return has_shares(drawn.to_host(), std::vector(200, 0.005),
                    [&](double x) { return cdf(x) * 200; });
}

// Of the gamma distribution with a whole k.
double erlang_cdf(int k, double x) {
  double term = std::exp(-x);
  double above = 0;
  for (int i = 1; i <= k; term *= x / i++) above += term;
  return 1 - above;
}

// Counts more than three standard deviations out share the first and the last class.
verdict is_poisson(const ga::device_array<int64_t>& drawn, double rate) {
  const double first = std::max(0.0, std::floor(rate - 3 * std::sqrt(rate)));
  const double last = std::ceil(rate + 3 * std::sqrt(rate));
  const auto bin = [&](double k) { return std::clamp(k, first, last) - first; };
  std::vector<double> shares(static_cast<std::size_t>(last - first) + 1);
  for (int k = 0; k < 2 * rate + 30; ++k) {
    shares[static_cast<std::size_t>(bin(k))] +=
        std::exp(k * std::log(rate) - rate - std::lgamma(k + 1));
  }
  return has_shares(drawn.to_host(), shares, bin);
}

// One draw of each kind.
struct mixed_draws {
  ga::device_array<float> weights{0.25, 0.75};
  ga::device_array<float> logits = constant({40000, 2}, 0);
  ga::device_array<float> reals[2] = {constant(40000, 0), constant(40000, 0)};
  ga::device_array<int64_t> whole[3] = {counting<int64_t>(40000), whole[0], whole[0]};

  void draw(generator& rng) {
    reals[0] = rng.exponential<float>(40000);
    reals[1] = rng.gamma<float>(40000, 0.5);
    whole[0] = rng.poisson<int64_t>(40000, 30);
    whole[1] = rng.choice(40000, weights);
    whole[2] = rng.categorical(logits);
  }

  [[nodiscard]] bool equals(const mixed_draws& other) const {
    const auto same = [](const auto& a, const auto& b) { return a.to_host() == b.to_host(); };
    return std::equal(reals, reals + 2, other.reals, same) &&
           std::equal(whole, whole + 3, other.whole, same);
  }
};

}  // namespace

TEST_CASE("exponential values follow their distribution") {
  generator rng(1);
  CHECK(has_cdf(rng.exponential<float>(draws), [](double x) { return 1 - std::exp(-x); }));
  CHECK(has_cdf(rng.exponential<double>(draws, 3), [](double x) { return 1 - std::exp(-x / 3); }));
  CHECK(holds_only(rng.exponential<float>({3, 3}, 0), {3, 3}, 0));
}

TEST_CASE("gamma values follow their distribution, for k on both sides of 1") {
  generator rng(2);
  CHECK(has_cdf(rng.gamma<float>(draws, 0.5), [](double x) { return std::erf(std::sqrt(x)); }));
  for (const int k : {1, 3, 100}) {
    CAPTURE(k);
    CHECK(has_cdf(rng.gamma<float>(draws, k, 2), [k](double x) { return erlang_cdf(k, x / 2); }));
  }
  CHECK(holds_only(rng.gamma<float>(9, 0), {9}, 0));
  CHECK(holds_only(rng.gamma<float>(9, 1e30), {9}, 1e30, {1e-6}));
}

TEST_CASE("Poisson counts follow their distribution, by each method") {
  generator rng(3);
  for (const double rate : {0.3, 9.9, 10.0, 75.5, 1000.0}) {
    CAPTURE(rate);
    CHECK(is_poisson(rng.poisson<int64_t>(draws, rate), rate));
  }
  CHECK(has_cdf(rng.poisson<int64_t>(draws, 1e16),
                [](double k) { return std::erfc((1e16 - k) / 1e8 / std::numbers::sqrt2) / 2; }));
  CHECK(holds_only(rng.poisson<int64_t>(9, 0), {9}, 0));
}

TEST_CASE("choice draws indices by their probabilities, and never one of 0") {
  generator rng(4);
  const ga::device_array<float> p{0, 0.1F, 0, 0.6F, 0.3F, 0};
  CHECK(has_shares(rng.choice(draws, p).to_host(), {0, 0.1, 0, 0.6, 0.3, 0}));
  CHECK(has_shares(rng.choice(draws, constant(1000, 0.001)).to_host(), std::vector(1000, 0.001)));
  CHECK(holds_only(rng.choice({3, 3}, constant(1, 1)), {3, 3}, 0));
  CHECK(rng.choice(0, p).size() == 0);
}

TEST_CASE("categorical draws by the softmax of each row") {
  generator rng(5);
  const auto drawn = [&](const std::vector<float>& row) {
    const auto logits =
        tabulate<float>({draws, row.size()}, [&](int64_t i) { return row[i % row.size()]; });
    return rng.categorical(logits).to_host();
  };
  CHECK(has_shares(drawn({0, -infinity, std::log(6.F), std::log(3.F)}), {0.1, 0, 0.6, 0.3}));
  CHECK(has_shares(drawn({1e30F, 1e30F, 0}), {0.5, 0.5, 0}));
  const ga::device_array<float> certain{{{0, infinity}, {0, -1000}, {0, not_a_number}}};
  CHECK(rng.categorical(certain).to_host() == std::vector<int64_t>{1, 0, 1});
  CHECK(rng.categorical(constant(3, 0)).ndim() == 0);
  CHECK(rng.categorical(constant({0, 3}, 0)).shape() == ga::dims{0});
}

TEST_CASE("a graph draws what plain calls would, on any number of threads") {
  generator plain(6);
  generator recorded(6);
  mixed_draws expected;
  mixed_draws actual;
  const ga::graph step([&] { actual.draw(recorded); });
  for (const int threads : {1, 3}) {
    expected.draw(plain);
    const thread_count_scope scope(threads);
    step.launch();
    CHECK(actual.equals(expected));
  }
  actual.weights.copy_from(std::vector{0.5F, 0.25F});
  step.launch();
  CHECK(throws<ga::value_error>([] { ga::synchronize(); }, {"choice", "add up to 1", "graph"}));
}

TEST_CASE("bad parameters and probabilities throw, and leave the generator as it was") {
  generator rng(7);
  CHECK(throws<ga::value_error>([&] { return rng.exponential<float>(3, -1); },
                                {"exponential", "scale -1"}));
  CHECK(throws<ga::value_error>([&] { return rng.gamma<float>(3, not_a_number); },
                                {"gamma", "k nan"}));
  CHECK(
      throws<ga::value_error>([&] { return rng.gamma<float>(3, 1, 1e39); }, {"scale", "float32"}));
  for (const double rate : {-1.0, 1e19, double{not_a_number}}) {
    CHECK(throws<ga::value_error>([&] { return rng.poisson<int64_t>(3, rate); },
                                  {"poisson", "rate"}));
  }
  using list = std::vector<float>;
  for (const list& p : {list{0.5, 0.49F}, list{1.5, -0.5}, list{1, not_a_number}, list(5, 1)}) {
    CHECK(throws<ga::value_error>([&] { return rng.choice(3, ga::to_device(p)); },
                                  {"choice", "add up"}));
  }
  CHECK(throws<ga::shape_error>([&] { return rng.choice(3, constant({1, 1}, 1)); },
                                {"choice", "(1, 1)"}));
  CHECK(throws<ga::shape_error>([&] { return rng.choice(3, constant(0, 1)); }, {"choice", "(0,)"}));
  CHECK(throws<ga::shape_error>([&] { return rng.categorical(constant({2, 0}, 1)); },
                                {"categorical", "(2, 0)"}));
  CHECK(rng.exponential<float>(9).to_host() == generator(7).exponential<float>(9).to_host());
}

TEST_CASE("a failed allocation changes nothing in a further draw") {
  const auto shares = constant(4, 0.25);
  CHECK(fails_cleanly([](operands& o) { o.x = o.rng.exponential<float>(9); }));
  CHECK(fails_cleanly([](operands& o) { o.x = o.rng.gamma<float>(9, 0.5); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(o.rng.poisson<int64_t>(9, 30)); }));
  CHECK(fails_cleanly([&](operands& o) { o.keep(o.rng.choice(9, shares)); }));
  CHECK(fails_cleanly([](operands& o) { o.keep(o.rng.categorical(o.x)); }));
}
