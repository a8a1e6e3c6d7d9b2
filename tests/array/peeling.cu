// Stencils of rolls and pads, whose interior runs by plain loads. Each is compared with the same
// calls on a plain array, which store one move at a time.
#include <doctest/doctest.h>

#include <cstdint>
#include <optional>

#include <gpuarray/core.hpp>
#include <gpuarray/ops/rearranging/pad.hpp>
#include <gpuarray/ops/rearranging/shift.hpp>

#include "support/checks.hpp"
#include "support/setting_scope.hpp"

using namespace support;

namespace {

template <class T>
ga::device_array<T> scattered(const ga::dims& shape) {
  return tabulate<T>(shape, [](int64_t i) { return (i * i + 3 * i) % 23; });
}

template <class T, class Stencil>
verdict fuses(const ga::device_array<T>& field, const Stencil& stencil) {
  const ga::device_array<T> stored = stencil(field);
  auto fused = ga::empty_like(stored);
  verdict once = is_one_kernel([&] { fused = stencil(ga::lazy(field)); });
  return once ? holds(fused, stored.shape(), stored.to_host()) : once;
}

// The interior that a roll of a row leaves, as its first place and its length.
std::optional<ga::dims> interior_of_roll(int64_t length, int64_t start) {
  namespace detail = ga::detail;
  const auto follow = [&](detail::interior& box, auto operands) {
    const detail::along_axes<detail::bounds::rotated> route{{{length, 1}}};
    box.follow(route, operands[0], {0, 1, 0}, operands[1]);
    return operands;
  };
  const auto plan = detail::plan_peeled(length, {{0, 1, 0}, {start, 1, 1}}, follow);
  if (!plan) return std::nullopt;
  return ga::dims{plan->first[0], plan->extents[0]};
}

}  // namespace

TEST_CASE("the interior of a roll is all that does not wrap, if that leaves a thin border") {
  CHECK(interior_of_roll(100, 0) == ga::dims{0, 100});
  CHECK(interior_of_roll(100, 3) == ga::dims{0, 97});
  CHECK(interior_of_roll(100, 98) == ga::dims{2, 98});
  CHECK_FALSE(interior_of_roll(100, 20).has_value());
}

TEST_CASE_FIXTURE(any_border, "rolls of rolls meet their border exactly") {
  for (const ga::dims& shape : {ga::dims{70, 600}, ga::dims{300, 3}, ga::dims{1, 7}, ga::dims{2, 2},
                                ga::dims{3, 1, 4, 9, 40}, ga::dims{2, 3, 2, 3, 5}}) {
    for (const int64_t shift : {0, 1, 5}) {
      CAPTURE(shape);
      CAPTURE(shift);
      CHECK(fuses(scattered<std::uint8_t>(shape), [&](const auto& u) {
        const auto column = ga::roll(u, shift, 0) + u + ga::roll(u, -1, -2);
        return ga::roll(column, 2, -1) - column + ga::roll(u, -shift);
      }));
    }
  }
}

TEST_CASE_FIXTURE(any_border, "slices of a pad meet their border exactly, in every mode") {
  for (const ga::dims& shape : {ga::dims{66, 530}, ga::dims{9, 4}, ga::dims{1, 2}}) {
    for (const auto mode :
         {ga::pad_mode::edge, ga::pad_mode::reflect, ga::pad_mode::symmetric, ga::pad_mode::wrap}) {
      for (const int64_t step : {1, -1, 2}) {
        CAPTURE(shape);
        CAPTURE(mode);
        CAPTURE(step);
        CHECK(fuses(scattered<float>(shape), [&](const auto& u) {
          const auto p = ga::pad(u, {{1, 2}, {3, 0}}, mode);
          const auto part = [&](int64_t down, int64_t across) {
            return p(slice(down, down + shape[0]), slice(across, across + shape[1]))(
                _, slice(_, _, step));
          };
          return part(0, 3) - 2 * part(3, 1) + 5 * part(1, 0);
        }));
      }
    }
  }
}

TEST_CASE_FIXTURE(any_border, "a peeled stencil takes pads by a value, positions and broadcasts") {
  for (const ga::dims& shape : {ga::dims{40, 300}, ga::dims{5, 3}}) {
    CAPTURE(shape);
    const auto row = counting<float>(shape[1] + 3);
    const auto places = ga::roll(ga::iota(shape[1] + 3), 2, 0);
    CHECK(fuses(scattered<float>(shape), [&](const auto& u) {
      return ga::pad(u, {1, 2}, 7) * row + ga::pad(u * 2, {3, 0}, -1) + ga::astype<float>(places);
    }));
  }
}

TEST_CASE_FIXTURE(any_border, "a peeled stencil of many points may write over its own inputs") {
  for (const ga::dims& shape : {ga::dims{7, 20, 70}, ga::dims{3, 3, 3}}) {
    CAPTURE(shape);
    const auto around = [](const auto& u) {
      const auto line = ga::roll(u, 1, 0) + 2 * u + ga::roll(u, -1, 0);
      return ga::roll(line, 1, 1) - ga::roll(line, {-1, 1}, {1, 2}) + 3 * ga::roll(line, -1, 2);
    };
    auto a = scattered<int>(shape);
    ga::device_array<int> transposed = counting<int>(shape).T();
    const auto b = transposed.T();
    const ga::device_array<int> next_a = around(a) - b;
    const ga::device_array<int> next_b = around(b);
    ga::tie(a, b).assign(around(ga::lazy(a)) - b, around(ga::lazy(b)));
    CHECK(holds(a, shape, next_a.to_host()));
    CHECK(holds(b, shape, next_b.to_host()));
  }
}
