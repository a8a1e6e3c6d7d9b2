// Products of drawn views, written to drawn views that may overlap them, against a naive indexer.
// The values are integers small enough for every sum to be exact in any order.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <gpuarray/core.hpp>

#include "support/arena.hpp"
#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

struct product_shapes {
  integers a;
  integers b;
  integers c;
};

// Mostly tiny. The rest are large enough for BLAS, or for the tiles of our own kernels.
product_shapes draw_matrices(trial& t) {
  const bool is_large = t.one_in(40);
  const auto side = [&] {
    if (is_large) return t.pick({1, 128, 256, t.between(130, 270), t.between(130, 270)});
    return t.one_in(50) ? 0 : t.pick({1, 2, 3, 8, t.between(4, 20), t.between(4, 40)});
  };
  const int64_t rows = side();
  const int64_t cols = side();
  const int64_t depth = is_large ? t.between(60, 130) : side();
  return {{rows, depth}, {depth, cols}, {rows, cols}};
}

product_shapes draw_matmul(trial& t) {
  product_shapes s = draw_matrices(t);
  const bool a_is_vector = t.one_in(6);
  const bool b_is_vector = t.one_in(6);
  if (b_is_vector) {
    s.b.pop_back();
    s.c.pop_back();
  }
  if (a_is_vector) {
    s.a.erase(s.a.begin());
    s.c.erase(s.c.begin());
  }
  bool a_grows = !a_is_vector;
  bool b_grows = !b_is_vector;
  for (int64_t axes = t.pick({0, 0, 1, 1, 2, 3}); axes > 0 && product(s.c) < 40000; --axes) {
    a_grows = a_grows && !t.one_in(4);
    b_grows = b_grows && !t.one_in(4);
    if (!a_grows && !b_grows) break;
    const int64_t extent = t.between(1, 3);
    const int64_t of_a = a_grows && !t.one_in(4) ? extent : 1;
    const int64_t of_b = b_grows && !t.one_in(4) ? extent : 1;
    if (a_grows) s.a.insert(s.a.begin(), of_a);
    if (b_grows) s.b.insert(s.b.begin(), of_b);
    s.c.insert(s.c.begin(), std::max(of_a, of_b));
  }
  return s;
}

// The element at `index` of a @ b.
double naive_matmul(const naive_array& a, const naive_array& b, integers index) {
  if (b.shape.size() == 1) index.push_back(0);
  if (a.shape.size() == 1) index.insert(index.end() - 1, 0);
  const int64_t col = index.back();
  const int64_t cols = b.shape.size() == 1 ? 1 : b.shape.back();
  const int64_t depth = a.shape.back();
  index.back() = 0;
  const std::size_t row_start = position_in(a.shape, index);
  index.end()[-2] = 0;
  const std::size_t col_start = position_in(b.shape, index) + col;
  double sum = 0;
  for (int64_t k = 0; k < depth; ++k)
    sum += a.values[row_start + k] * b.values[col_start + k * cols];
  return sum;
}

template <class T>
verdict matmul_property(trial& t) {
  const product_shapes s = draw_matmul(t);
  arena<T> memory(t);
  const placement a = memory.place(s.a);
  const placement b = memory.place_near(a, s.b);
  const placement c = t.one_in(4) ? memory.place_near(b, s.c) : memory.place(s.c);
  const bool is_row = !s.c.empty() && t.one_in(3);
  const placement bias = memory.place_near(c, is_row ? integers{s.c.back()} : t.operand_shape(s.c));
  memory.fill(-3, 3);
  const naive_array left = memory.read(a);
  const naive_array right = memory.read(b);
  const naive_array added = memory.read(bias);

  const auto multiplied = ga::matmul(memory.view(a), memory.view(b));
  if (t.one_in(2)) {
    t.note("bias and relu");
    memory.view(c) = ga::relu(multiplied + memory.view(bias));
    memory.expect(c, [&](const integers& i) {
      return std::max(naive_matmul(left, right, i) + added[i], 0.0);
    });
  } else {
    memory.view(c) = multiplied;
    memory.expect(c, [&](const integers& i) { return naive_matmul(left, right, i); });
  }
  return memory.is_as_expected();
}

template <class T>
verdict blas_property(trial& t) {
  product_shapes s = draw_matrices(t);
  const bool is_gemv = t.one_in(2);
  if (is_gemv) {
    s.b.pop_back();
    s.c.pop_back();
  }
  arena<T> memory(t);
  const placement a = memory.place(s.a);
  const placement b = memory.place_near(a, s.b);
  const placement c = t.one_in(4) ? memory.place_near(a, s.c) : memory.place(s.c);
  memory.fill(-2, 2);
  const naive_array left = memory.read(a);
  const naive_array right = memory.read(b);
  const naive_array old = memory.read(c);

  const auto alpha = static_cast<double>(t.pick({1, 1, -2, 0}));
  const auto beta = static_cast<double>(t.pick({0, 0, 1, 3}));
  t.note("alpha ", alpha, ", beta ", beta);
  if (is_gemv) {
    ga::gemv(alpha, memory.view(a), memory.view(b), beta, memory.view(c));
  } else {
    ga::gemm(alpha, memory.view(a), memory.view(b), beta, memory.view(c));
  }
  memory.expect(
      c, [&](const integers& i) { return alpha * naive_matmul(left, right, i) + beta * old[i]; });
  return memory.is_as_expected();
}

}  // namespace

TEST_CASE("property: matmul of float views") { for_all({20, 0}, matmul_property<float>); }
TEST_CASE("property: matmul of integer views") { for_all({10, 0}, matmul_property<int>); }
TEST_CASE("property: gemv and gemm of float views") { for_all({10, 0}, blas_property<float>); }
TEST_CASE("property: gemv and gemm of half views") { for_all({5, 0}, blas_property<ga::half>); }
