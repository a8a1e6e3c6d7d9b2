// trace, vdot, vecdot, cross and kron. Listed values are NumPy's, and drawn cases meet naive loops.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <gpuarray/ops/products/kron.hpp>
#include <gpuarray/ops/products/vector_products.hpp>

#include "support/allocation_failure.hpp"
#include "support/arena.hpp"
#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

using view = ga::device_view<float>;

// Two views of drawn layouts, and their values.
struct drawn_pair {
  drawn_pair(trial& t, const integers& first, const integers& second) : memory(t) {
    const placement of_a = memory.place(first);
    const placement of_b = memory.place(second);
    memory.fill(-4, 4);
    a.rebind(memory.view(of_a));
    b.rebind(memory.view(of_b));
    x = memory.read(of_a);
    y = memory.read(of_b);
  }

  arena<float> memory;
  view a;
  view b;
  naive_array x;
  naive_array y;
};

verdict matches(const ga::device_array<float>& result, const naive_array& expected) {
  return follows(result, to_dims(expected.shape),
                 [&](int64_t i) { return expected.values[static_cast<std::size_t>(i)]; });
}

// With `value` as the entry `back` places from the end.
integers with_entry(integers list, int64_t back, int64_t value) {
  list.insert(list.end() - back, value);
  return list;
}

// Stacks of vectors that broadcast, along an axis that counts from the end.
verdict vector_products_are_naive(trial& t) {
  integers stack = t.shape();
  stack.resize(std::min<std::size_t>(stack.size(), 7));
  const integers other = t.operand_shape(stack);
  const int64_t back = t.between(0, std::ssize(other));
  const int64_t length = t.pick({3, 3, 3, 0, 1, 20});
  const drawn_pair p(t, with_entry(stack, back, length), with_entry(other, back, length));
  const naive_array dots = naive_tabulate(stack, [&](const integers& i) {
    double sum = 0;
    for (int64_t k = 0; k < length; ++k)
      sum += p.x[with_entry(i, back, k)] * p.y[with_entry(i, back, k)];
    return sum;
  });
  if (verdict v = matches(ga::vecdot(p.b, p.a, -1 - back), dots); !v || length != 3) return v;
  return matches(ga::cross(p.b, p.a, -1 - back), naive_tabulate(p.x.shape, [&](const integers& i) {
                   const auto ahead = [&](int64_t steps) {
                     integers at = i;
                     at.rbegin()[back] = (i.rbegin()[back] + steps) % 3;
                     return at;
                   };
                   return (p.y[ahead(1)] * p.x[ahead(2)]) - (p.y[ahead(2)] * p.x[ahead(1)]);
                 }));
}

verdict vdot_is_naive(trial& t) {
  integers other = t.shape();
  if (t.one_in(2)) std::ranges::reverse(other);
  const drawn_pair p(t, t.shape(), other);
  double sum = 0;
  for (std::size_t k = 0; k < p.x.values.size(); ++k) sum += p.x.values[k] * p.y.values[k];
  return matches(ga::vdot(p.a, p.b), {{}, {sum}});
}

verdict kron_is_naive(trial& t) {
  const auto draw = [&] {
    integers shape(t.below(7));
    for (int64_t& extent : shape)
      extent = t.one_in(50) ? 0 : t.between(1, shape.size() > 3 ? 2 : 4);
    return shape;
  };
  const integers first = draw();
  const drawn_pair p(t, first, draw());
  integers shape = p.x.shape.size() > p.y.shape.size() ? p.x.shape : p.y.shape;
  const auto extent = [&](const naive_array& of, std::size_t axis) {
    const std::size_t lacked = shape.size() - of.shape.size();
    return axis < lacked ? 1 : of.shape[axis - lacked];
  };
  for (std::size_t k = 0; k < shape.size(); ++k) shape[k] = extent(p.x, k) * extent(p.y, k);
  return matches(ga::kron(p.a, p.b), naive_tabulate(shape, [&](integers inner) {
                   integers outer = inner;
                   for (std::size_t k = 0; k < shape.size(); ++k) {
                     outer[k] /= extent(p.y, k);
                     inner[k] %= extent(p.y, k);
                   }
                   return p.x[outer] * p.y[inner];
                 }));
}

}  // namespace

TEST_CASE("vecdot, cross, vdot and kron of drawn views match naive loops") {
  for_all({5, 0}, vector_products_are_naive);
  for_all({3, 0}, vdot_is_naive);
  for_all({5, 0}, kron_is_naive);
}

TEST_CASE("trace sums any diagonal, in the type of sum") {
  auto a = counting<float>({2, 3, 4});
  CHECK(holds(ga::trace(a(0)), {}, {15}));
  CHECK(holds(ga::trace(a(0), 2), {}, {9}));
  CHECK(holds(ga::trace(a(0), -1), {}, {13}));
  CHECK(holds(ga::trace(a(0), 4), {}, {0}));
  CHECK(holds(ga::trace(view(a)), 4, {16, 18, 20, 22}));
  CHECK(holds(ga::trace(view(a), 1, -1, -2), 2, {13, 37}));
  static_assert(has_elements<decltype(ga::trace(counting<std::int8_t>({2, 2}))), int64_t>);
  CHECK(throws<ga::shape_error>([&] { return ga::trace(a(0, 0)); }, {"trace", "(4,)"}));
  CHECK(throws<ga::index_error>([&] { return ga::trace(a(0), 0, 1, -1); }, {"trace", "repeated"}));
}

TEST_CASE("a positive axis counts in each operand") {
  auto a = counting<float>({3, 2});
  ga::device_array<float> v{1, 10, 100};
  CHECK(holds(ga::vecdot(view(a), view(v), 0), 2, {420, 531}));
  CHECK(holds(ga::cross(view(a), view(v), 0), {3, 2}, {160, 250, 4, -95, -2, 7}));
}

TEST_CASE("vectors must match in length, and their stacks broadcast") {
  auto memory = counting<float>({2, 3});
  const view a(memory);
  CHECK(
      throws<ga::shape_error>([&] { return ga::vecdot(a, a(_, slice(1))); }, {"vecdot", "3 != 1"}));
  CHECK(throws<ga::shape_error>([&] { return ga::vecdot(a, a(_, slice(2)), 0); },
                                {"vecdot", "broadcast"}));
  CHECK(throws<ga::index_error>([&] { return ga::vecdot(a, a(0), 1); }, {"vecdot", "axis 1"}));
  CHECK(throws<ga::index_error>([&] { return ga::vecdot(a, a(0, 0)); }, {"vecdot", "rank 0"}));
  CHECK(throws<ga::shape_error>([&] { return ga::cross(a, a, 0); }, {"cross", "2 components"}));
  CHECK(throws<ga::shape_error>([&] { return ga::vdot(a, a(0)); }, {"vdot", "6 != 3"}));
}

TEST_CASE("products of vectors are lazy, and fuse with their operands") {
  auto a = counting<float>({3, 3});
  auto row = ga::empty<float>(3);
  auto total = ga::empty<float>({});
  auto turned = ga::empty<float>({3, 3});
  const auto dots = ga::vecdot(a + 1, a);
  const auto normals = ga::cross(a + 1, a(0));
  static_assert(!decltype(dots)::is_marked && !decltype(normals)::is_marked);
  static_assert(decltype(ga::trace(ga::lazy(a)))::is_marked);
  CHECK(is_one_kernel([&] { row = dots; }));
  CHECK(holds(row, 3, {8, 62, 170}));
  CHECK(is_one_kernel([&] { turned = normals * 2; }));
  CHECK(holds(turned, {3, 3}, {2, -4, 2, 8, -16, 8, 14, -28, 14}));
  CHECK(is_one_kernel([&] { total = ga::trace(a + 1); }));
  CHECK(holds(total, {}, {15}));
  CHECK(is_one_kernel([&] { total = ga::vdot(a.reshape(9), a + 1); }));
  CHECK(holds(total, {}, {240}));
}

TEST_CASE("cross may overwrite an operand, and gives parallel vectors exactly zero") {
  auto memory = tabulate<float>({50, 3}, noise);
  const view a(memory);
  a.assign(ga::cross(a, a));
  CHECK(holds_only(memory, {50, 3}, 0));
}

TEST_CASE("vdot and vecdot keep the type of the products, and conjugate the first operand") {
  const ga::device_array<std::int8_t> small{100, 100};
  CHECK(holds(ga::vdot(small, small), {}, {32}));
  const ga::device_array<bool> flags{{true, true}, {false, false}};
  CHECK(holds(ga::vecdot(flags, flags), 2, {true, false}));

  using z = ga::complex128;
  const ga::device_array<z> a{z(1, 2), z(3, 4), z(0, 1)};
  const ga::device_array<z> b{z(5, 6), z(7, 8), z(2)};
  CHECK(holds(ga::vdot(a, b), {}, {z(70, -10)}));
  CHECK(holds(ga::vecdot(b, a), {}, {z(70, 10)}));
  CHECK(holds(ga::cross(a, b), 3, {z(14, 1), z(-8, 1), z(0, -16)}));
  CHECK(holds(ga::kron(a(slice(1)), b), 3, {z(-7, 16), z(-9, 22), z(2, 4)}));
}

TEST_CASE("kron takes any ranks and types") {
  const ga::device_array<float> a{{1, 2}, {3, 4}};
  CHECK(holds(ga::kron(a, ga::device_array<std::int8_t>{1, 10}), {2, 4},
              {1, 10, 2, 20, 3, 30, 4, 40}));
  // Its ten loops are more than a kernel takes.
  const auto x = counting<float>({2, 2, 2, 2, 2});
  CHECK(follows(ga::kron(x, x), {4, 4, 4, 4, 4}, [](int64_t i) {
    int64_t outer = 0;
    int64_t inner = 0;
    for (int64_t weight = 1; i > 0; i /= 4, weight *= 2) {
      outer += i % 4 / 2 * weight;
      inner += i % 2 * weight;
    }
    return outer * inner;
  }));
  const auto huge = ga::broadcast_to(a(0, 0), int64_t{1} << 40);
  CHECK(throws<ga::shape_error>([&] { return ga::kron(huge, huge); }, {"kron", "overflows"}));
}

TEST_CASE("a failed allocation changes nothing in a product of vectors") {
  CHECK(fails_cleanly([](operands& o) { o.x = ga::kron(view(o.x), o.y.T()); }, {3, 4}));
  CHECK(fails_cleanly([](operands& o) { o.x.assign(ga::cross(o.x, o.x)); }, {5, 3}));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::vecdot(view(o.x), view(o.y)).eval()); },
                      {2, 150000}));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::vdot(view(o.x), o.y.T()).eval()); }, {3, 4}));
  CHECK(fails_cleanly([](operands& o) { o.keep(ga::trace(view(o.x)).eval()); }));
}
