// Drawn views and assignments, against a naive indexer. The values are small integers, so every
// result is exact in every type.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/arena.hpp"
#include "support/checks.hpp"
#include "support/naive_array.hpp"
#include "support/property.hpp"

using namespace support;

namespace {

// A view and its model, which each step rearranges alike. A step that does not apply does nothing.
struct twins {
  ga::device_view<const int> view;
  naive_array model;

  [[nodiscard]] std::size_t rank() const { return model.shape.size(); }

  // The new model has at each index the old element at to_old(index).
  template <class Mapping>
  void remodel(const integers& shape, Mapping to_old) {
    model = naive_tabulate(shape, [&](const integers& index) { return model[to_old(index)]; });
  }
};

void slice_last_axis(trial& t, twins& x) {
  if (x.rank() == 0 || x.model.shape.back() == 0) {
    return;
  }
  integers shape = x.model.shape;
  const int64_t length = shape.back();
  const int64_t step = t.pick({1, 2, 3, -1, -2});
  const int64_t start = t.between(0, length - 1);
  const int64_t count = t.between(1, 1 + (step > 0 ? (length - 1 - start) / step : start / -step));
  const int64_t stop = start + (count * step);
  // Counted from the end, -1 can be told from "before the first element".
  const int64_t written_stop = stop < 0 ? stop - length : stop;
  t.note("(ellipsis, slice(", start - length, ", ", written_stop, ", ", step, "))");
  x.view = x.view(ellipsis, slice(start - length, written_stop, step));
  shape.back() = count;
  x.remodel(shape, [&](integers index) {
    index.back() = start + (index.back() * step);
    return index;
  });
}

void index_first_axis(trial& t, twins& x) {
  if (x.rank() == 0 || x.model.shape[0] == 0) {
    return;
  }
  const int64_t length = x.model.shape[0];
  const int64_t chosen = t.between(-length, length - 1);
  t.note("[", chosen, "]");
  x.view = x.view[chosen];
  x.remodel({x.model.shape.begin() + 1, x.model.shape.end()}, [&](integers index) {
    index.insert(index.begin(), (chosen + length) % length);
    return index;
  });
}

void transpose(trial& t, twins& x) {
  const integers order = t.permutation(x.rank());
  t.note("transpose ", to_dims(order));
  x.view = ga::transpose(x.view, to_dims(order));
  integers shape;
  for (const int64_t axis : order) {
    shape.push_back(x.model.shape[static_cast<std::size_t>(axis)]);
  }
  x.remodel(shape, [&](const integers& index) {
    integers old(index.size());
    for (std::size_t k = 0; k < index.size(); ++k) {
      old[static_cast<std::size_t>(order[k])] = index[k];
    }
    return old;
  });
}

void flip(trial& t, twins& x) {
  if (x.rank() == 0) {
    return;
  }
  const std::size_t axis = t.below(x.rank());
  t.note("flip ", axis);
  x.view = ga::flip(x.view, static_cast<int>(axis));
  x.remodel(x.model.shape, [&](integers index) {
    index[axis] = x.model.shape[axis] - 1 - index[axis];
    return index;
  });
}

// Merges two neighbouring axes or splits one, as a view often can, or does both.
void reshape(trial& t, twins& x) {
  integers& shape = x.model.shape;
  if (shape.size() > 1 && !t.one_in(3)) {
    const auto second = shape.begin() + t.between(1, std::ssize(shape) - 1);
    second[-1] *= *second;
    shape.erase(second);
  }
  if (!shape.empty() && shape.size() < 8 && !t.one_in(3)) {
    const auto split = shape.begin() + t.between(0, std::ssize(shape) - 1);
    const int64_t factor = std::gcd(*split, t.pick({2, 3, 4, 5}));
    *split /= factor;
    shape.insert(split, factor);
  }
  t.note("reshape ", to_dims(shape));
  x.view = x.view.reshape(to_dims(shape));
}

void repeat_along_new_axis(trial& t, twins& x) {
  if (x.rank() == 8) {
    return;
  }
  integers shape = x.model.shape;
  const int64_t axis = t.between(0, std::ssize(shape));
  shape.insert(shape.begin() + axis, t.between(1, 3));
  t.note("expand_dims ", axis, ", broadcast_to ", to_dims(shape));
  x.view = ga::broadcast_to(ga::expand_dims(x.view, axis), to_dims(shape));
  x.remodel(shape, [&](integers index) {
    index.erase(index.begin() + axis);
    return index;
  });
}

void squeeze(trial& t, twins& x) {
  t.note("squeeze");
  x.view = ga::squeeze(x.view);
  std::erase(x.model.shape, 1);
}

void diagonal(trial& t, twins& x) {
  if (x.rank() < 2) {
    return;
  }
  t.note("diagonal");
  x.view = ga::diagonal(x.view);
  integers shape(x.model.shape.begin() + 2, x.model.shape.end());
  shape.push_back(std::min(x.model.shape[0], x.model.shape[1]));
  x.remodel(shape, [](integers index) {
    const int64_t along = index.back();
    index.pop_back();
    index.insert(index.begin(), 2, along);
    return index;
  });
}

}  // namespace

TEST_CASE("any chain of views selects the right elements") {
  for_all(effort{10, 0}, [](trial& t) {
    constexpr std::array steps{slice_last_axis, index_first_axis,      transpose, flip,
                               reshape,         repeat_along_new_axis, squeeze,   diagonal};
    double next = 0;
    twins x{counting(to_dims(t.shape())),
            naive_tabulate(t.shape(), [&](const integers&) { return next++; })};
    for (int64_t left = t.between(1, 5); left > 0; --left) {
      steps[t.below(steps.size())](t, x);
    }
    return follows(x.view, to_dims(x.model.shape),
                   [&](int64_t i) { return x.model.values[static_cast<std::size_t>(i)]; });
  });
}

TEST_CASE_TEMPLATE("an assignment between any views acts as if its right side came first", T,
                   std::uint8_t, ga::half, float, double) {
  for_all(effort{7, 1}, [](trial& t) {
    arena<T> memory(t);
    const placement to = memory.place(t.shape());
    const placement left = memory.place_near(to, t.operand_shape(t.shape()));
    const placement right = memory.place_near(to, t.operand_shape(t.shape()));
    memory.fill(0, 255);

    memory.view(to) = memory.view(left) - memory.view(right);

    const naive_array a = memory.read(left);
    const naive_array b = memory.read(right);
    memory.expect(to, [&](const integers& i) { return a[i] - b[i]; });
    return memory.is_as_expected();
  });
}

TEST_CASE("a copy between any views acts as if its source were read first") {
  for_all(effort{6, 1}, [](trial& t) {
    arena<int> memory(t);
    const placement to = memory.place(t.shape());
    const placement from = memory.place_near(to, t.operand_shape(t.shape()));
    memory.fill(-1000000, 1000000);

    memory.view(to) = memory.view(from);

    const naive_array source = memory.read(from);
    memory.expect(to, [&](const integers& i) { return source[i]; });
    return memory.is_as_expected();
  });
}

TEST_CASE("views of different element widths combine") {
  for_all(effort{5, 1}, [](trial& t) {
    arena<bool> bools(t);
    arena<std::int16_t> shorts(t);
    arena<double> doubles(t);
    arena<float> floats(t);
    const placement condition = bools.place(t.operand_shape(t.shape()));
    const placement when_true = shorts.place(t.operand_shape(t.shape()));
    const placement when_false = doubles.place(t.operand_shape(t.shape()));
    const placement to = floats.place(t.shape());
    bools.fill(0, 1);
    shorts.fill(-30000, 30000);
    doubles.fill(-30000, 30000);
    floats.fill(-30000, 30000);

    floats.view(to) =
        ga::where(bools.view(condition), shorts.view(when_true), doubles.view(when_false));

    const naive_array c = bools.read(condition);
    const naive_array a = shorts.read(when_true);
    const naive_array b = doubles.read(when_false);
    floats.expect(to, [&](const integers& i) { return c[i] != 0 ? a[i] : b[i]; });
    return floats.is_as_expected();
  });
}

TEST_CASE("a tie of any views gives every right side the old values") {
  for_all(effort{6, 1}, [](trial& t) {
    arena<int> memory(t);
    const placement first = memory.place(t.shape());
    const placement second = memory.place(t.shape());
    const placement left = memory.place_near(first, t.operand_shape(t.shape()));
    const placement right = memory.place_near(second, t.operand_shape(t.shape()));
    memory.fill(-1000000, 1000000);

    ga::tie(memory.view(first), memory.view(second))
        .assign(memory.view(right), memory.view(left) - memory.view(first));

    const naive_array a = memory.read(left);
    const naive_array b = memory.read(right);
    const naive_array old_first = memory.read(first);
    memory.expect(first, [&](const integers& i) { return b[i]; });
    memory.expect(second, [&](const integers& i) { return a[i] - old_first[i]; });
    return memory.is_as_expected();
  });
}
