// einsum and tensordot. Listed values are NumPy's, and drawn cases meet a naive sum.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <gpuarray/complex.hpp>
#include <gpuarray/ops/products/einsum.hpp>

#include "support/allocation_failure.hpp"
#include "support/arena.hpp"
#include "support/checks.hpp"
#include "support/layouts.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

// Letters count from 'a', and `extents` has a length for each.
struct drawn_sum {
  integers extents;
  std::vector<std::string> terms;
  std::string output;

  [[nodiscard]] static integers at(const std::string& term, const integers& of_letters) {
    integers picked;
    for (const char letter : term)
      picked.push_back(of_letters[static_cast<std::size_t>(letter - 'a')]);
    return picked;
  }

  [[nodiscard]] std::string subscripts() const {
    std::string all;
    for (const std::string& term : terms) all += (all.empty() ? " " : ",") + term;
    return all + "->" + output;
  }

  // A letter of no term must have length 1.
  [[nodiscard]] naive_array of(const std::vector<naive_array>& operands) const {
    naive_array sums = naive_tabulate(at(output, extents), [](const integers&) { return 0.; });
    for_each_index(extents, [&](const integers& index) {
      double term = 1;
      for (std::size_t k = 0; k < terms.size(); ++k) term *= operands[k][at(terms[k], index)];
      sums.values[position_in(sums.shape, at(output, index))] += term;
    });
    return sums;
  }
};

drawn_sum draw_sum(trial& t, std::size_t operands) {
  drawn_sum sum{integers(static_cast<std::size_t>(t.between(1, 7)), 1),
                std::vector<std::string>(operands), ""};
  int64_t room = t.one_in(10) ? 40000 : 2000;
  for (const int64_t letter : t.permutation(sum.extents.size())) {
    const auto name = static_cast<char>('a' + letter);
    const int64_t extent = std::min(room, t.pick({1, 2, 2, 3, 3, 5, 6, 17}));
    room /= extent;
    sum.extents[static_cast<std::size_t>(letter)] = t.one_in(100) ? 0 : extent;
    const std::size_t owner = t.below(operands);
    for (std::size_t k = 0; k < operands; ++k) {
      std::string& term = sum.terms[k];
      if (k == owner || t.one_in(3)) term.insert(t.below(term.size() + 1), 1, name);
    }
    if (!t.one_in(3)) sum.output.insert(t.below(sum.output.size() + 1), 1, name);
  }
  std::string& term = sum.terms[t.below(operands)];
  if (!term.empty() && t.one_in(5)) term += term[t.below(term.size())];
  return sum;
}

// The shapes of the operands, in which a letter that an earlier one has may have length 1.
std::vector<integers> draw_shapes(trial& t, const drawn_sum& sum) {
  std::vector<integers> shapes;
  std::string earlier;
  for (const std::string& term : sum.terms) {
    integers extents = sum.extents;
    for (const char letter : earlier) {
      if (t.one_in(20)) extents[static_cast<std::size_t>(letter - 'a')] = 1;
    }
    shapes.push_back(drawn_sum::at(term, extents));
    earlier += term;
  }
  return shapes;
}

template <class T>
verdict einsum_is_naive_sum(trial& t) {
  const drawn_sum sum = draw_sum(t, static_cast<std::size_t>(t.pick({1, 2, 2, 2, 3, 4})));
  const std::string subscripts = sum.subscripts();
  t.note(subscripts);
  arena<T> memory(t);
  std::vector<placement> places;
  for (const integers& shape : draw_shapes(t, sum)) places.push_back(memory.place(shape));
  memory.fill(-3, 3);
  std::vector<ga::device_view<T>> x;
  std::vector<naive_array> known;
  for (const placement& place : places) {
    x.push_back(memory.view(place));
    known.push_back(memory.read(place));
  }
  ga::device_array<T> result;
  if (x.size() == 1) result = ga::einsum(subscripts, x[0]);
  if (x.size() == 2) result = ga::einsum(subscripts, x[0], x[1]);
  if (x.size() == 3) result = ga::einsum(subscripts, x[0], x[1], x[2]);
  if (x.size() == 4) result = ga::einsum(subscripts, x[0], x[1], x[2], x[3]);
  const naive_array sums = sum.of(known);
  const verdict outcome = follows(result, to_dims(sums.shape), [&](int64_t i) {
    return static_cast<int64_t>(sums.values[static_cast<std::size_t>(i)]);
  });
  return outcome ? memory.is_as_expected() : outcome;
}

// The bytes of temporaries that a call takes, beyond its result.
template <class Call>
int64_t bytes_beyond_result(const Call& call) {
  ga::device_array<float> result;
  return ga::profile([&] { result = call(); }).temporary_bytes();
}

}  // namespace

TEST_CASE("einsum of drawn subscripts and views is the naive sum") {
  for_all({15, 0}, einsum_is_naive_sum<float>);
  for_all({10, 0}, einsum_is_naive_sum<std::int8_t>);
}

TEST_CASE("einsum takes diagonals, and broadcasts a length of 1") {
  CHECK(holds(ga::einsum("iij->i", counting<float>({2, 2, 3})), 2, {3, 30}));
  CHECK(holds(ga::einsum("i,i", ga::device_array<float>{1, 2, 3}, ga::device_array<float>{10}), {},
              {60}));
  const auto square = counting<float>({3, 3});
  CHECK(holds(ga::einsum("ii", square), {}, {12}));
  CHECK(holds(ga::einsum("ii->i", square), 3, {0, 4, 8}));
  CHECK(holds(ga::einsum(",i", constant({}, 2), square(1)), 3, {6, 8, 10}));
}

TEST_CASE("an implicit output has the ellipsis, then the single letters in ASCII order") {
  const auto a = counting<float>({2, 3});
  const auto b = counting<float>({3, 2});
  CHECK(holds(ga::einsum("ij,jk", a, b), {2, 2}, {10, 13, 28, 40}));
  CHECK(holds(ga::einsum(" k j , j i ", a, b), {2, 2}, {10, 28, 13, 40}));
  CHECK(holds(ga::einsum("aZ", a), {3, 2}, {0, 3, 1, 4, 2, 5}));
  CHECK(holds(ga::einsum("i...", a), {3, 2}, {0, 3, 1, 4, 2, 5}));
  CHECK(holds(ga::einsum("ij...->...", a), {}, {15}));
}

TEST_CASE("the axes of ellipses broadcast from the right") {
  const auto a = counting<float>({2, 1, 3});
  const auto b = counting<float>({3, 2});
  CHECK(holds(ga::einsum("...i,i...->...", a, b), {2, 2}, {10, 13, 28, 40}));
  CHECK(holds(ga::einsum("i...i->...i", counting<float>({2, 3, 2})), {3, 2}, {0, 7, 2, 9, 4, 11}));
}

TEST_CASE("einsum gives a new array of the promoted type, and takes expressions") {
  auto a = counting<float>(3);
  const auto same = ga::einsum("i", a);
  CHECK(same.data() != a.data());
  CHECK(holds(ga::einsum("i,i", a + 1, counting<std::int8_t>(3)), {}, {8}));
  static_assert(has_elements<decltype(ga::einsum("i,i", a, counting<std::int8_t>(3))), float>);
  CHECK(holds(ga::einsum("i,j->j", constant(0, 1), constant(2, infinity)), 2, {0, 0}));
}

TEST_CASE("einsum of complex numbers conjugates nothing") {
  using z = ga::complex128;
  const ga::device_array<z> a{{z(1), z(0, 2)}, {z(0, 3), z(4)}};
  CHECK(holds(ga::einsum("ij,kj", a, a), {2, 2}, {-3, z(0, 11), z(0, 11), 7}));
  CHECK(holds(ga::einsum("ij,ij->i", a, a), 2, {-3, 7}));
  CHECK(holds(ga::einsum("ij,k->k", a, a(0)), 2, {z(5, 5), z(-10, 10)}));
}

TEST_CASE("einsum copies no operand whose strides make matrices") {
  const auto q = small_integers({2, 40, 3, 24});
  CHECK(bytes_beyond_result([&] { return ga::einsum("bqhd,bkhd->bhqk", q, q); }) == 0);
  CHECK(bytes_beyond_result([&] { return ga::einsum("bqhd,bqhe->ed", q, q); }) == 0);
  const auto basis = small_integers({40, 8});
  CHECK(bytes_beyond_result([&] { return ga::einsum("bqhd,qr->brhd", q, basis); }) == 0);
  // The two summed axes lie apart in `q` alone.
  const auto weights = small_integers({40, 24, 8});
  CHECK(bytes_beyond_result([&] { return ga::einsum("bqhd,qdr->bhr", q, weights); }) == q.nbytes());
}

TEST_CASE("a contraction that memory bounds is one kernel, whatever the strides") {
  const auto a = small_integers({6, 5, 7});
  const auto b = small_integers({7, 6});
  const auto tiny = small_integers({3, 3, 50});
  ga::device_array<float> result;
  CHECK(is_one_kernel([&] { result = ga::einsum("ijk,ki->j", a, b); }));
  CHECK(is_one_kernel([&] { result = ga::einsum("ijk,ki->ij", a, b); }));
  CHECK(is_one_kernel([&] { result = ga::einsum("ikb,kjb->ijb", tiny, tiny); }));
}

TEST_CASE("einsum contracts the cheapest pair first") {
  const auto tall = small_integers({100, 2});
  const auto square = small_integers({100, 100});
  CHECK(bytes_beyond_result([&] { return ga::einsum("ij,kj,kl->il", tall, tall, tall); }) == 16);
  CHECK(bytes_beyond_result([&] { return ga::einsum("ia,jb,ij->ab", tall, tall, square); }) ==
        tall.nbytes());
}

TEST_CASE("of equal pairs, einsum first sums along contiguous rows") {
  // A sum down the columns would lose the 1.
  const ga::device_array<float> m{{1e10F, -1e10F}, {1, 0}};
  const auto ones = constant(2, 1);
  CHECK(ga::einsum("i,ij,j", ones, m, ones).item() == 1);
}

TEST_CASE("einsum says what is wrong with its subscripts and shapes") {
  const auto a = counting<float>({2, 3});
  const auto of_one = [&](const char* subscripts) {
    return [&a, subscripts] { return ga::einsum(subscripts, a); };
  };
  CHECK(throws<ga::value_error>(of_one("ij,jk"), {"einsum", "for 2 operands, not 1"}));
  CHECK(throws<ga::value_error>(of_one("i1"), {"\"1\"", "only letters"}));
  CHECK(throws<ga::value_error>(of_one("i..j"), {"\".\""}));
  CHECK(throws<ga::value_error>(of_one("...i..."), {"one \"...\""}));
  CHECK(throws<ga::value_error>(of_one("ij->i->j"), {"\"-\""}));
  CHECK(throws<ga::value_error>(of_one("ij->k"), {"\"k\"", "in no operand"}));
  CHECK(throws<ga::value_error>(of_one("ij->ii"), {"\"i\"", "twice"}));
  CHECK(throws<ga::value_error>(of_one("i...->i"), {"\"...\" in the output"}));
  CHECK(throws<ga::shape_error>(of_one("i"), {"\"i\"", "operand 0", "(2, 3)"}));
  CHECK(throws<ga::shape_error>(of_one("ijk..."), {"(2, 3)"}));
  CHECK(throws<ga::shape_error>([&] { return ga::einsum("ii", a(slice(1))); },
                                {"length 3", "but 1"}));
  CHECK(throws<ga::shape_error>([&] { return ga::einsum("ij,jk", a, a); },
                                {"\"j\" has length 2 in operand 1", "but 3"}));
  CHECK(throws<ga::shape_error>([&] { return ga::einsum("...,...", a, a.T()); }, {"\"...\""}));
  const auto wide = counting<float>({2, 2, 2, 2, 2, 2});
  CHECK(throws<ga::shape_error>([&] { return ga::einsum("abcdef,ghijkl", wide, wide); },
                                {"12 axes"}));
  // Each two of five operands share two letters, so any pair leaves twelve.
  const auto x = counting<float>({2, 2, 2, 2, 2, 2, 2, 2});
  CHECK(throws<ga::shape_error>(
      [&] { return ga::einsum("abcdefgh,abijklmn,cdijopqr,efklopst,ghmnqrst", x, x, x, x, x); },
      {"einsum", "any two", "8 axes"}));
}

TEST_CASE("tensordot sums over a count of axes, or over two lists") {
  const auto a = counting<float>({2, 3, 2});
  const auto b = counting<float>({3, 2, 2});
  CHECK(holds(ga::tensordot(a, b), {2, 2}, {110, 125, 290, 341}));
  CHECK(holds(ga::tensordot(a, b, {1, 0}, {0, -1}), {2, 2}, {176, 236, 203, 275}));
  CHECK(holds(ga::tensordot(a(0), b(0), 1), {3, 2}, {2, 3, 6, 11, 10, 19}));
  CHECK(holds(ga::tensordot(a(0), b(0), 1, 1), {3, 2}, {1, 3, 3, 13, 5, 23}));
  CHECK(holds(ga::tensordot(a(0, 1), b(1, 0), 0), {2, 2}, {8, 10, 12, 15}));
  CHECK(holds(ga::tensordot(a(0, 1), b(1, 0), {}, {}), {2, 2}, {8, 10, 12, 15}));
  CHECK(holds_only(ga::tensordot(constant({2, 0}, 1), constant({0, 3}, 1), 1), {2, 3}, 0));
}

TEST_CASE("tensordot broadcasts nothing, and checks its axes") {
  const auto a = counting<float>({2, 3});
  const auto wide = counting<float>({1, 1, 1, 1, 1});
  CHECK(throws<ga::shape_error>([&] { return ga::tensordot(a, a(slice(1)), 1); },
                                {"tensordot", "3 != 1"}));
  CHECK(throws<ga::value_error>([&] { return ga::tensordot(a, a, 3); }, {"3 axes", "(2, 3)"}));
  CHECK(throws<ga::value_error>([&] { return ga::tensordot(a, a, -1); }, {"-1 axes"}));
  CHECK(throws<ga::value_error>([&] { return ga::tensordot(a, a, {0, 1}, 0); }, {"pair up"}));
  CHECK(throws<ga::index_error>([&] { return ga::tensordot(a, a, 2, 0); }, {"axis 2"}));
  CHECK(throws<ga::index_error>([&] { return ga::tensordot(a, a, {0, 0}, {0, 1}); }, {"repeated"}));
  CHECK(throws<ga::shape_error>([&] { return ga::tensordot(wide, wide, 0); }, {"8 axes"}));
}

TEST_CASE("a graph works out its contractions afresh") {
  auto a = constant({3, 3}, 1);
  auto cube = ga::empty<float>({3, 3});
  const ga::graph step([&] { cube = ga::einsum("ij,jk,kl", a, a, ga::tensordot(a, a, 1)); });
  a.copy_from(std::vector<float>(9, 2));
  step.launch();
  CHECK(holds_only(cube, {3, 3}, 432));
}

TEST_CASE("a failed allocation changes nothing in a contraction") {
  // Too small for BLAS, and large enough.
  for (const ga::dims& shape : {ga::dims{4, 4}, ga::dims{110, 110}}) {
    CAPTURE(shape);
    CHECK(
        fails_cleanly([](operands& o) { o.x = ga::einsum("ij,kj,kl->il", o.x, o.y, o.x); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x = ga::tensordot(o.x, o.y, 0, 1); }, shape));
  }
  // A letter that is reduced first, and axes that do not merge.
  CHECK(fails_cleanly([](operands& o) { o.x = ga::einsum("ij,kl->ik", o.x, o.y); }));
  CHECK(
      fails_cleanly([](operands& o) { o.x = ga::einsum("bqd,rdq->rb", o.x, o.y); }, {12, 12, 12}));
}
