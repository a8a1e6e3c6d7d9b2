// What a plain .cpp file may do in a CUDA build, where it cannot hold a kernel.
#include <doctest/doctest.h>

#include <utility>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/checks.hpp"

using namespace support;

TEST_CASE("a .cpp file declares and zero-fills arrays") {
  CHECK(holds(ga::device_array<float>(), {0}, {}));
  CHECK(holds_only(ga::device_array<float>(1000), {1000}, 0));
  CHECK(holds_only(ga::zeros<int>({2, 3}), {2, 3}, 0));
  CHECK(ga::empty<double>({4, 5}).nbytes() == 160);
}

TEST_CASE("a .cpp file copies and moves arrays") {
  ga::device_array<float> a{{1, 2}, {3, 4}};
  const ga::device_array<float> constructed = a;
  ga::device_array<float> same_shape(a.shape());
  ga::device_array<float> other_shape(7);
  same_shape = a;
  other_shape = a;
  a.copy_from(std::vector<float>{5, 6, 7, 8});
  const ga::device_array<float> moved = std::move(a);
  CHECK(holds(constructed, {2, 2}, {1, 2, 3, 4}));
  CHECK(holds(same_shape, {2, 2}, {1, 2, 3, 4}));
  CHECK(holds(other_shape, {2, 2}, {1, 2, 3, 4}));
  CHECK(holds(moved, {2, 2}, {5, 6, 7, 8}));
}

TEST_CASE("a .cpp file sends arrays to and from the host") {
  const std::vector<int> sent{1, 2, 3, 4};
  std::vector<int> received(4);
  ga::to_device(sent, {2, 2}).copy_to(received);
  CHECK(received == sent);
  CHECK(ga::device_array<int>(sent).to_host() == sent);
}

TEST_CASE("a .cpp file slices, prints and reads single elements") {
  auto a = counting({2, 3});
  const ga::device_view<const int> reversed = a(_, slice(_, _, -2));
  CHECK(reversed.strides() == ga::dims{3, -2});
  CHECK(reversed(1, 0).item() == 5);
  CHECK(constant({}, 2.5).item() == 2.5F);
  CHECK(text(a) == "[[0 1 2]\n [3 4 5]]");
  CHECK(text(reversed.T()) == "[[2 5]\n [0 3]]");
}

TEST_CASE("a .cpp file sends views to and from the host") {
  auto a = counting({3, 4});
  CHECK(a(1).to_host() == std::vector{4, 5, 6, 7});
  CHECK(ga::to_host(a(_, -1)) == std::vector{3, 7, 11});
  CHECK(a(slice(1, _), slice(1, 3)).T().to_host() == std::vector{5, 9, 6, 10});
  CHECK(ga::broadcast_to(a(0, slice(2, _)), {2, 2}).to_host() == std::vector{2, 3, 2, 3});

  a(0).copy_from(std::vector{-1, -2, -3, -4});
  a(slice(_, 0, -1), slice(1, 3)).copy_from(std::vector<short>{20, 21, 22, 23});
  CHECK(holds(a, {3, 4}, {-1, -2, -3, -4, 4, 22, 23, 7, 8, 20, 21, 11}));
  CHECK(throws<ga::value_error>([&] { ga::borrow(a.data(), 2, 0).copy_from(std::vector{1, 2}); }));
}

// The CPU back end always has kernels, so only this takes it the same way.
TEST_CASE("views move without kernels, whatever their strides") {
  auto a = counting({2, 3, 2});
  const auto turned = ga::transpose(a(_, slice(_, 0, -1)), {2, 0, 1});
  std::vector<int> values(8);
  ga::detail::download_strided("test", values.data(), region_of(turned));
  CHECK(values == std::vector{4, 2, 10, 8, 5, 3, 11, 9});

  for (int& value : values) value = -value;
  ga::detail::upload_strided("test", region_of(turned), values.data());
  CHECK(holds(a, {2, 3, 2}, {0, 1, -2, -3, -4, -5, 6, 7, -8, -9, -10, -11}));
}
