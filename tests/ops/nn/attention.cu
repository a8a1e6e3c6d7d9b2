#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <gpuarray/nn.hpp>

#include "support/allocation_failure.hpp"
#include "support/old_gpu.hpp"
#include "support/property.hpp"

using namespace support;
namespace nn = ga::nn;

namespace {

using floats = ga::device_array<float>;

struct attention_case {
  int64_t batch, key_heads, group, queries, keys, size;
  std::vector<int64_t> lengths;  // one for each batch
  nn::attention_options options;

  // Multiples of 1/64, which every floating type holds.
  static double element(int64_t tensor, int64_t at) {
    return std::round(noise(at * 3 + tensor) * 64) / 64;
  }

  [[nodiscard]] int64_t length(int64_t b) const { return std::clamp<int64_t>(lengths[b], 0, keys); }

  // By the definition, in double.
  [[nodiscard]] std::vector<double> expected() const {
    std::vector<double> result(batch * key_heads * group * queries * size);
    const double scale = options.scale.value_or(1 / std::sqrt(size));
    const auto values_of = [&](int64_t tensor, int64_t count) {
      std::vector<double> values(count);
      for (int64_t at = 0; at < count; ++at) values[at] = element(tensor, at);
      return values;
    };
    const auto q = values_of(0, std::ssize(result));
    const auto k = values_of(1, batch * key_heads * keys * size);
    const auto v = values_of(2, std::ssize(k));
    for (int64_t row = 0; row * size < std::ssize(result); ++row) {
      const int64_t key_head = row / queries / group;
      const int64_t seen =
          length(key_head / key_heads) - (options.causal ? queries - 1 - row % queries : 0);
      double total = 0;
      for (int64_t key = key_head * keys; key < key_head * keys + seen; ++key) {
        double score = 0;
        for (int64_t d = 0; d < size; ++d) score += q[row * size + d] * k[key * size + d];
        const double weight = std::exp(scale * score);
        total += weight;
        for (int64_t d = 0; d < size; ++d) result[row * size + d] += weight * v[key * size + d];
      }
      for (int64_t d = 0; d < size && seen > 0; ++d) result[row * size + d] /= total;
    }
    return result;
  }

  // Tensor 0 is the queries. Keys and values past the length are NaN. The layouts are plain, with
  // the heads of a row side by side, and unaligned.
  template <class T>
  [[nodiscard]] ga::device_view<const T> place(int64_t tensor, int64_t layout) const {
    const int64_t heads = tensor == 0 ? key_heads * group : key_heads;
    const int64_t rows = tensor == 0 ? queries : keys;
    const auto at = [&](int64_t b, int64_t h, int64_t r, int64_t d) {
      if (d < 0 || (tensor > 0 && r >= length(b))) return double{not_a_number};
      return element(tensor, ((b * heads + h) * rows + r) * size + d);
    };
    if (layout == 0) {
      return ga::swapaxes(tabulate<T>({batch, rows, heads, size},
                                      [&](int64_t i) {
                                        return at(i / size / heads / rows, i / size % heads,
                                                  i / size / heads % rows, i % size);
                                      }),
                          1, 2);
    }
    const int64_t extra = layout == 1 ? 1 : 0;
    const int64_t width = size + extra;
    return tabulate<T>({batch, heads, rows, width}, [&](int64_t i) {
      return at(i / width / rows / heads, i / width / rows % heads, i / width % rows,
                i % width - extra);
    })(ellipsis, slice(extra, _));
  }

  template <class T>
  [[nodiscard]] verdict holds_in(int64_t layout) const {
    const auto found = nn::attention(place<T>(0, layout % 3), place<T>(1, layout / 3 % 3),
                                     place<T>(2, layout / 9), ga::to_device(lengths), options);
    const double epsilon = std::numeric_limits<T>::epsilon();
    const auto wanted = expected();
    return follows(found, {batch, key_heads * group, queries, size},
                   [&](int64_t i) { return wanted[i]; }, {0, epsilon * (sizeof(T) == 2 ? 1 : 40)});
  }
};

constexpr std::array attention_checks{
    &attention_case::holds_in<ga::bfloat16>, &attention_case::holds_in<ga::half>,
    &attention_case::holds_in<float>, &attention_case::holds_in<double>};

// Without tensor cores and clusters, a GPU takes the path of a T4.
verdict holds_as(const attention_case& problem, std::size_t type, int64_t layout,
                 bool tensor_cores) {
  return on_old_gpu_if(!tensor_cores, [&] { return (problem.*attention_checks[type])(layout); });
}

}  // namespace

TEST_CASE("attention follows its definition, on drawn shapes, layouts and types") {
  for_all({4, 0}, [](trial& t) {
    attention_case p{t.between(1, 2),
                     t.between(1, 2),
                     t.pick({1, 1, 3}),
                     t.pick({1, 1, 2, 5, 9, 17, 40}),
                     t.pick({0, 1, 7, 33, 64, 70, 131}),
                     t.pick({1, 5, 8, 24, 64, 64, 80, 128, 200, 256}),
                     {},
                     {t.one_in(2), {}}};
    if (t.one_in(3)) p.options.scale = static_cast<double>(t.between(-2, 2)) / 8;
    for (int64_t b = 0; b < p.batch; ++b) {
      p.lengths.push_back(t.one_in(2) ? p.keys : t.between(-2, p.keys + 2));
    }
    const std::size_t type = t.below(4);
    const int64_t layout = t.between(0, 26);
    t.note("sizes ", ga::dims{p.batch, p.key_heads, p.group, p.queries, p.keys, p.size},
           ", length ", p.lengths[0], ", causal ", p.options.causal, ", type ", type, ", layout ",
           layout);
    return holds_as(p, type, layout, !t.one_in(4));
  });
}

TEST_CASE("attention takes many queries, and few over a long cache") {
  const attention_case cases[] = {{1, 1, 2, 290, 300, 16, {297}, {true, {}}},
                                  {1, 1, 1, 260, 100, 72, {100}, {true, {}}},
                                  {2, 1, 1, 1, 9001, 32, {8999, 3}, {}},
                                  {1, 1, 3, 3, 2000, 64, {2000}, {true, {}}}};
  for (const attention_case& each : cases) {
    for (std::size_t type = 0; type < attention_checks.size(); ++type) {
      INFO(each.queries, " queries, type ", type);
      CHECK(holds_as(each, type, 26, true));
    }
  }
}

TEST_CASE("attention broadcasts its keys, and takes any length and extreme scores") {
  const floats q = constant({2, 3, 1, 1, 1}, 1);
  const floats k{{0}, {0}, {1e30F}};
  const floats v{{1}, {3}, {7}};
  CHECK(holds_only(nn::attention(q, k, v), q.shape(), 7));
  CHECK(holds_only(nn::attention(-q, k, v, 99U), q.shape(), 2));
  CHECK(holds_only(nn::attention(q, k, v, 1), q.shape(), 1));
  CHECK(holds_only(nn::attention(q, k, v, -1), q.shape(), 0));
  CHECK(holds(nn::attention(q, k, v, counting(3)), q.shape(), {0, 1, 2, 0, 1, 2}));
  CHECK(holds_only(nn::attention(q, k, v, ga::device_array<std::uint64_t>{UINT64_MAX}), q.shape(),
                   7));
  CHECK(holds(nn::attention(constant({4, 1}, 0), k, v, {.causal = true}), {4, 1},
              {0, 1, 2, 11.0F / 3}, {1e-6}));
  CHECK(holds_only(nn::attention(q * not_a_number, k, v), q.shape(), not_a_number));
  CHECK(holds(nn::attention(floats(ga::dims{0, 1}), k, v), {0, 1}, {}));
}

TEST_CASE("attention does not drift over a long cache") {
  const floats k = constant({1 << 17, 8}, 0);
  const floats mean = nn::attention(constant({1, 8}, 0), k, k + 0.1F);
  CHECK(holds(mean, {1, 8}, std::vector(8, 0.1F), {2e-4}));
}

TEST_CASE("attention names the shapes that it refuses") {
  const auto refuses = [](const ga::dims& q, const ga::dims& k, const ga::dims& v,
                          const char* why) {
    return throws<ga::shape_error>([&] { return nn::attention(floats(q), floats(k), floats(v)); },
                                   {"attention", why});
  };
  CHECK(refuses(4, {2, 4}, {2, 4}, "an axis of rows"));
  CHECK(refuses({1, 4}, {2, 4}, {3, 4}, "one shape"));
  CHECK(refuses({1, 4}, {2, 5}, {2, 5}, "one size"));
  CHECK(refuses({1, 257}, {2, 257}, {2, 257}, "256"));
  CHECK(refuses({3, 1, 4}, {2, 2, 4}, {2, 2, 4}, "multiple"));
  CHECK(refuses({2, 1, 1, 4}, {3, 1, 2, 4}, {3, 1, 2, 4}, "broadcast"));
  const floats x(ga::dims{2, 1, 1, 4});
  CHECK(
      throws<ga::shape_error>([&] { return nn::attention(x, x, x, counting(3)); }, {"attention"}));
}

TEST_CASE("attention is one launch on a cache, whose length a graph reads anew") {
  const auto cache = counting<float>({2, 1, 3, 8});
  const auto q = constant({1, 1, 8}, 0);
  auto length = ga::zeros<int64_t>({});
  floats y;
  const auto attend = [&] { y = nn::attention(q, cache(0), cache(1), length); };
  CHECK(launches_only(1, attend));
  const ga::graph step([&] {
    length += 1;
    attend();
  });
  step.launch(3);
  CHECK(holds(y(0, 0, slice(2)), 2, {32, 33}));
}

TEST_CASE("a failed allocation changes nothing in attention") {
  CHECK(fails_cleanly([](operands& o) { o.keep(nn::attention(o.x, o.y, o.y + 1, o.indices(1))); },
                      {5, 3}));
}
