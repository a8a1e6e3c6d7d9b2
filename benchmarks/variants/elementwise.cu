#include <cmath>
#include <cstdint>

#include "variants.hpp"

namespace bench {
namespace {

using ga::_, ga::slice;

template <class T>
workload add_of(index n, workshop make) {
  const auto a = make.filled<T>(make.outer(n));
  const auto b = make.filled<T>(make.outer(n));
  const auto out = make.empty<T>(make.outer(n));
  return checked(
      3 * out.nbytes(), [=] { out.assign(a.view + b.view); }, out,
      [&](index i) { return a.at(i) + b.at(i); });
}

template <class T>
workload add(workshop make) {
  return add_of<T>(large, make);
}

workload add_f16(workshop make) { return add_of<ga::half>(2 * large, make); }

workload small_add(workshop make) { return add_of<float>(4096, make); }

template <class T>
workload doublify(workshop make) {
  const auto a = make.filled<T>(make.outer(large));
  return checked(
      2 * a.view.nbytes(), [=] { a.view *= 2; }, a.view, [&](index i) { return 2 * a.at(i); });
}

template <class T>
workload chain(workshop make) {
  const index n = make.outer(large);
  const auto a = make.filled<T>(n);
  const auto b = make.filled<T>(n);
  const auto c = make.filled<T>(n);
  const auto out = make.empty<T>(n);
  return checked(
      4 * out.nbytes(), [=] { out.assign(a.view * b.view + c.view * ga::exp(-a.view * a.view)); },
      out, [&](index i) { return a.at(i) * b.at(i) + c.at(i) * std::exp(-a.at(i) * a.at(i)); });
}

template <class T>
workload normalize_u8(workshop make) {
  const auto pixels = make.filled<std::uint8_t>(make.outer(large));
  const auto out = make.empty<T>(pixels.view.shape());
  return checked(
      pixels.view.nbytes() + out.nbytes(),
      [=] { out.assign((pixels.view / 255.F - 0.1307F) / 0.3081F); }, out,
      [&](index i) { return (pixels.at(i) / 255 - 0.1307F) / 0.3081F; });
}

template <class T>
workload bias_row(workshop make) {
  const index cols = make.inner(side);
  const auto a = make.filled<T>({make.outer(side), cols});
  const auto bias = make.filled<T>(cols);
  const auto out = make.empty<T>(a.view.shape());
  return checked(
      2 * out.nbytes(), [=] { out.assign(a.view + bias.view); }, out,
      [&](index i) { return a.at(i) + bias.at(i % cols); });
}

template <class T>
workload center_xyz(workshop make) {
  const auto points = make.filled<T>({make.outer(large / 4), 3});
  const auto center = make.filled<T>(3);
  const auto out = make.empty<T>(points.view.shape());
  return checked(
      2 * out.nbytes(), [=] { out.assign(points.view - center.view); }, out,
      [&](index i) { return points.at(i) - center.at(i % 3); });
}

template <class T>
workload add_transposed(workshop make) {
  const index rows = make.outer(side);
  const index cols = make.inner(side);
  const auto a = make.filled<T>({rows, cols});
  const auto b = make.filled<T>({cols, rows});
  const auto out = make.empty<T>({rows, cols});
  return checked(
      3 * out.nbytes(), [=] { out.assign(a.view + b.view.T()); }, out,
      [&](index i) { return a.at(i) + b.at(i % cols * rows + i / cols); });
}

template <class T>
workload nhwc_to_nchw(workshop make) {
  const index images = make.outer(large / (index{256} * 256 * 64));
  const index width = make.inner(256);
  const index channels = make.inner(64);
  const auto a = make.filled<T>({images, width, width, channels});
  const auto out = make.empty<T>({images, channels, width, width});
  const index pixels = width * width;
  return checked(
      2 * out.nbytes(), [=] { out.assign(ga::transpose(a.view, {0, 3, 1, 2})); }, out,
      [&](index i) {
        const index plane = i / pixels;
        return a.at((plane / channels * pixels + i % pixels) * channels + plane % channels);
      });
}

template <class T>
workload stencil(workshop make) {
  const index rows = make.outer(side);
  const index cols = make.inner(side);
  const auto grid = make.filled<T>({rows, cols});
  const auto next = make.filled<T>({rows, cols});
  const auto step = [u = grid.view, out = next.view] {
    const slice inner(1, -1);
    const slice before(_, -2);
    const slice after(2, _);
    out(inner, inner) =
        0.25F * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after));
  };
  return checked(2 * next.view.nbytes(), step, next.view, [&](index i) {
    const bool on_edge = i / cols % (rows - 1) == 0 || i % cols % (cols - 1) == 0;
    if (on_edge) return next.at(i);
    return (grid.at(i - cols) + grid.at(i + cols) + grid.at(i - 1) + grid.at(i + 1)) / 4;
  });
}

template <class T>
workload adam(workshop make) {
  const index n = make.outer(large);
  const auto g = make.filled<T>(n);
  const auto m = make.filled<T>(n);
  const auto v = make.filled<T>(n);
  const auto p = make.filled<T>(n);
  const auto step = [=] {
    const auto mean = 0.9 * m.view + 0.1 * g.view;
    const auto square = 0.999 * v.view + 0.001 * g.view * g.view;
    ga::tie(m.view, v.view, p.view)
        .assign(mean, square, p.view - 1e-3 * mean / (ga::sqrt(square) + 1e-8));
  };
  return checked(7 * p.view.nbytes(), step, p.view, [&](index i) {
    const double square = 0.999 * v.at(i) + 0.001 * g.at(i) * g.at(i);
    return p.at(i) - 1e-3 * (0.9 * m.at(i) + 0.1 * g.at(i)) / (std::sqrt(square) + 1e-8);
  });
}

const bool elementwise_registered = register_variants({
    IN_EVERY_TYPE(add),
    IN_EVERY_TYPE(doublify),
    IN_EVERY_TYPE(chain),
    {"add_f16", add_f16},
    IN_EVERY_TYPE(normalize_u8),
    IN_EVERY_TYPE(bias_row),
    IN_EVERY_TYPE(center_xyz),
    IN_EVERY_TYPE(add_transposed),
    IN_EVERY_TYPE(nhwc_to_nchw),
    IN_EVERY_TYPE(stencil),
    IN_EVERY_TYPE(adam),
    {"small_add", small_add},
});

}  // namespace
}  // namespace bench
