// Graphs as time loops use them: fed, swapped, launched many times, and drawing random numbers.
#include <doctest/doctest.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <gpuarray/core.hpp>
#include <gpuarray/ops/random/random.hpp>

#include "support/checks.hpp"
#include "support/setting_scope.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

floats layers(floats h, int count) {
  for (int layer = 0; layer < count; ++layer) {
    const floats wide = ga::broadcast_to(h, {4, h.size()}) + 1;
    const floats wider = wide * 2;
    h = ga::sum(wider - wide, 0).eval();
    h /= 4;
  }
  return h;
}

}  // namespace

TEST_CASE("launch replays as often as it is told") {
  auto x = ga::zeros<float>(4);
  const ga::graph step([&] { x += 1; });
  step.launch(10);
  step.launch(0);
  CHECK(throws<ga::value_error>([&] { step.launch(-1); }, {"-1", "negative"}));
  CHECK(holds_only(x, 4, 10));
}

TEST_CASE("a swap in a recording is refused and undone") {
  auto u = constant(4, 1);
  auto next = constant(4, 2);
  const auto step = [&] {
    next = u + 1;
    std::swap(u, next);
  };
  const auto is_refused = [&](auto work, const char* phrase) {
    if (verdict threw = throws<ga::value_error>([&] { return ga::graph(work); }, {phrase});
        !threw) {
      return threw;
    }
    if (verdict kept = holds_only(u, 4, 1); !kept) return kept;
    return holds_only(next, 4, 2);
  };
  CHECK(is_refused(step, "record two steps"));
  CHECK(is_refused([&] { u = std::move(next); }, "record two steps"));
  CHECK(is_refused(
      [&] {
        floats fresh = u + 1;
        std::swap(u, fresh);
      },
      "new memory"));
  CHECK(is_refused(
      [&] {
        step();
        throw ga::value_error("the user's");
      },
      "the user's"));

  const ga::graph twice([&] {
    step();
    step();
  });
  twice.launch(5);
  CHECK(holds_only(u, 4, 11));
}

TEST_CASE("an older array may be moved away and die in a recording") {
  const stale_check_scope unchecked(false);
  auto y = ga::zeros<float>(4);
  std::optional x = constant(4, 3);
  const ga::graph step([&] {
    const floats moved = std::move(*x);
    x.reset();
    y += moved;
  });
  step.launch(2);
  CHECK(holds_only(y, 4, 6));
}

TEST_CASE("the check refuses a recording that replaces a container of arrays") {
  const stale_check_scope checked(true);
  std::vector<floats> state(2, constant(4, 1));
  const auto next = [&] { return std::vector<floats>{state[0] + 1, state[0] + state[1]}; };
  std::vector<floats> made;
  const ga::graph step([&] {
    made = next();
    state = made;
  });
  step.launch(3);
  CHECK(holds_only(state[1], 4, 7));
  CHECK(holds_only(made[0], 4, 4));

  state = std::vector<floats>(2, constant(4, 1));
  const auto replace = [&] { state = next(); };
  CHECK(throws<ga::value_error>([&] { return ga::graph(replace); }, {"container"}));
}

TEST_CASE("a new array of the same shape feeds a graph") {
  auto x = constant(4, 1);
  auto y = ga::zeros<float>(4);
  const ga::graph step([&] { y = (2 * x).eval(); });
  const ga::graph other([&] { x += 1; });
  for (const float value : {5.F, 7.F}) {
    x = constant(4, value);
    other.launch();
    step.launch();
    CHECK(holds_only(y, 4, 2 * (value + 1)));
  }
}

TEST_CASE("in a recording too, views and expressions keep the memory that an array leaves") {
  floats x{1, 2, 3};
  auto y = ga::zeros_like(x);
  const ga::graph step([&] {
    const auto twice = x * 2;
    x = (x + 10).eval();
    y = twice;
    floats next = x + 1;
    const auto first = next(slice(1));
    x = std::move(next);
    first += 100;
  });
  step.launch();
  CHECK(holds(x, 3, {112, 13, 14}));
  CHECK(holds(y, 3, {2, 4, 6}));
  step.launch();
  CHECK(holds(x, 3, {223, 24, 25}));
  CHECK(holds(y, 3, {224, 26, 28}));
}

TEST_CASE("two steps may swap arrays that take new memory") {
  auto u = constant(4, 1);
  auto next = constant(4, 0);
  const auto step = [&] {
    const auto change = next / 2;
    next = (u + change + 1).eval();
    std::swap(u, next);
  };
  CHECK(throws<ga::value_error>([&] { return ga::graph(step); }, {"record two steps"}));
  const ga::graph twice([&] {
    step();
    step();
  });
  twice.launch(2);
  CHECK(holds_only(u, 4, 8.25));
  CHECK(holds_only(next, 4, 5.5));
}

TEST_CASE("a graph refuses to launch once an array has left it") {
  auto x = constant(4, 1);
  auto y = ga::zeros<float>(4);
  const ga::graph step([&] { y = 2 * x; });
  SUBCASE("for another shape") { x = constant(5, 3); }
  SUBCASE("because a view keeps the old values") {
    const auto old = x(slice(_));
    x = constant(4, 3);
    ga::graph([&] { y = old; }).launch();
    CHECK(holds_only(y, 4, 1));
  }
  CHECK(throws<ga::value_error>([&] { step.launch(); }, {"new memory", "assign()"}));
  CHECK(holds_only(x, x.shape(), 3));
}

TEST_CASE("a swap between launches does not affect a graph, and the check reports it") {
  auto u = constant(4, 1);
  auto next = ga::zeros<float>(4);
  const ga::graph step([&] { next = u + 1; });
  const stale_check_scope unchecked(false);
  std::swap(u, next);
  step.launch();
  CHECK(holds_only(u, 4, 2));

  const stale_check_scope checked(true);
  std::swap(u, next);
  CHECK(throws<ga::value_error>([&] { step.launch(); }, {"swapped", "two steps"}));
  std::swap(u, next);
  CHECK_NOTHROW(step.launch());
  u = [](floats old) { return floats(old + 2); }(std::move(u));
  CHECK(throws<ga::value_error>([&] { step.launch(); }, {"swapped"}));
}

TEST_CASE("the temporaries of a graph share memory") {
  const auto x = counting<float>(10000);
  auto y = ga::empty_like(x);
  const auto work = [&] { y.assign(layers(x, 12)); };
  const int64_t plain_peak = ga::profile(work).peak_temporary_bytes();
  y = 0;

  const int64_t before = ga::memory_stats().in_use;
  const ga::graph step(work);
  CHECK(ga::memory_stats().in_use - before <= 2 * plain_peak);
  step.launch(2);
  CHECK(follows(y, x.shape(), [](int64_t i) { return i + 12; }));
}

TEST_CASE("an empty array made in a recording keeps its values between launches") {
  auto y = ga::zeros<float>(100);
  floats* input = nullptr;
  std::optional<floats> kept;
  const ga::graph step([&] {
    y = (y + 1).eval() + 1;
    input = &kept.emplace(ga::empty<float>(100));
    y += *input;
  });
  *input = 10;
  step.launch(2);
  CHECK(holds_only(y, 100, 24));
}

TEST_CASE("a long recording holds no more than a short one" * doctest::test_suite("repetitive")) {
  auto a = constant(8, 1);
  const int64_t before = ga::memory_stats().allocations;
  const ga::graph steps([&] {
    for (int k = 0; k < 10001; ++k) a -= ga::sum(a) / 4;
  });
  CHECK(ga::memory_stats().allocations - before == 1);
  steps.launch();
  CHECK(holds_only(a, 8, -1));
}

TEST_CASE("launches and plain draws advance a generator in the program's order") {
  ga::random::generator rng(7);
  ga::random::generator plain = rng;
  auto total = ga::zeros<int64_t>(37);
  auto expected = ga::zeros_like(total);
  const auto draw = [](ga::random::generator& from, auto& sums) {
    sums += from.integers<int64_t>(37, 0, 1000000);
    sums += from.permutation(37);
  };
  const auto draw_plainly = [&](int times) {
    for (int k = 0; k < times; ++k) draw(plain, expected);
    return holds(total, {37}, expected.to_host());
  };

  const ga::graph step([&] { draw(rng, total); });
  const ga::graph other([&] { draw(rng, total); });
  step.launch(3);
  step.launch();
  CHECK(draw_plainly(4));
  draw(rng, total);
  other.launch();
  step.launch();
  CHECK(draw_plainly(3));

  ga::random::generator copy = rng;
  static_cast<void>(copy.permutation(5));
  {
    ga::random::generator moved = std::move(rng);
    step.launch();
    draw(moved, total);
    CHECK(draw_plainly(2));
    moved = plain = ga::random::generator(8);
  }
  step.launch(2);
  CHECK(draw_plainly(2));
}

TEST_CASE("a graph refuses to draw from a position that the recording has set") {
  using ga::random::generator;
  generator rng(7);
  generator saved = rng;
  auto x = ga::zeros<float>(3);
  const auto is_refused = [](auto work) {
    return throws<ga::value_error>([&] { return ga::graph(work); }, {"generator", "before"});
  };
  CHECK(is_refused([&] { x = generator(rng).uniform<float>(3); }));
  CHECK(is_refused([&] { x = generator(7).uniform<float>(3); }));
  CHECK(is_refused([&] {
    saved = generator(7);
    x = saved.uniform<float>(3);
  }));
  CHECK(is_refused([&] {
    x = rng.uniform<float>(3);
    rng = generator(8);
  }));
  CHECK(is_refused([&] {
    x = rng.uniform<float>(3);
    std::swap(rng, saved);
  }));
  CHECK(is_refused([&] {
    saved = rng;
    x = rng.uniform<float>(3);
  }));
  CHECK(rng.uniform<float>(3).to_host() == generator(7).uniform<float>(3).to_host());
}

TEST_CASE("a graph follows its generator through a swap") {
  ga::random::generator first(1);
  ga::random::generator second(2);
  ga::random::generator plain = first;
  auto x = ga::zeros<float>(3);
  const ga::graph step([&] { x = first.uniform<float>(3); });
  std::swap(first, second);
  step.launch();
  CHECK(holds(x, 3, plain.uniform<float>(3).to_host()));
  CHECK(holds(second.uniform<float>(3), 3, plain.uniform<float>(3).to_host()));
}
