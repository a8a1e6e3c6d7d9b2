#pragma once

#include <algorithm>
#include <cstdint>

#include <gpuarray/backend/workspace.hpp>
#include <gpuarray/shape/lines.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// Writes the running totals of each line.
template <class From, class To, class Combine>
void run_scan(workspace space, const From* from, To* to, lines shape, Combine combine) {
  if (space.is_dry_run()) return;
  using total = typename Combine::value_type;
  constexpr int band = tuning::cpu_tile_elements;
  const std::int64_t bands = ceil_div(shape.inner, band);
  // Neighbouring lines advance together, so that memory is read in order.
  const auto scan_band = [=](std::int64_t at, std::int64_t width) {
    total totals[band];
    std::fill_n(totals, width, combine.identity());
    for (std::int64_t step = 0; step < shape.length; ++step, at += shape.inner) {
      for (std::int64_t i = 0; i < width; ++i) {
        totals[i] = combine(totals[i], from[at + i]);
        to[at + i] = convert<To>(totals[i]);
      }
    }
  };
  const auto scan_line = [=](std::int64_t at) {
    total so_far = combine.identity();
    for (std::int64_t i = at; i < at + shape.length; ++i) {
      so_far = combine(so_far, from[i]);
      to[i] = convert<To>(so_far);
    }
  };
  submit(space.on(), [=] {
    parallel_for(shape.outer * bands, shape.size(), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t task = begin; task < end; ++task) {
        const std::int64_t column = task % bands * band;
        const std::int64_t at = task / bands * shape.length * shape.inner + column;
        if (shape.inner == 1) {
          scan_line(at);
        } else {
          scan_band(at, at_most(shape.inner - column, band));
        }
      }
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
