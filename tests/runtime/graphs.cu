#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/on_stream.hpp"

using namespace support;

namespace {

// Recording `work` throws, nothing that was recorded before it runs, and the next graph works.
template <class Error = ga::value_error, class Work>
verdict is_refused(Work work, std::initializer_list<const char*> phrases) {
  auto x = ga::zeros<float>(4);
  const int64_t in_use = ga::memory_stats().in_use;
  const auto record = [&] {
    return ga::graph([&] {
      x = (x + 1).eval() + 1;
      static_cast<void>(work());
    });
  };
  if (verdict threw = throws<Error>(record, phrases); !threw) return threw;
  if (ga::memory_stats().in_use != in_use) return {"the abandoned graph kept memory"};
  ga::graph([&] { x += 1; }).launch();
  return holds_only(x, 4, 1);
}

}  // namespace

TEST_CASE("recording runs nothing, and each launch runs everything") {
  auto x = counting<float>(1000);
  float step = 2;
  const ga::graph twice([&] {
    x += step;
    x += step;
  });
  step = 100;
  CHECK(follows(x, 1000, [](int64_t i) { return i; }));
  for (int launch = 0; launch < 3; ++launch) twice.launch();
  CHECK(follows(x, 1000, [](int64_t i) { return i + 12; }));
  CHECK(is_one_kernel([&] { twice.launch(); }));
}

TEST_CASE("temporaries, reductions and products are worked out afresh") {
  constexpr int64_t n = 256;
  auto a = ga::empty<float>({n, n});
  auto total = ga::empty<float>({});
  const auto b = constant({n, n}, 0.5);
  const ga::graph step([&] {
    ga::device_array<float> scratch(a.shape());
    scratch.assign(a + 1);
    a = ga::matmul(scratch, b);
    auto sums = ga::zeros<float>(ga::dims{});
    sums += ga::sum(a);
    total = sums;
  });
  const int64_t allocations = ga::memory_stats().allocations;
  for (const float value : {1.F, 3.F}) {
    a = value;
    step.launch();
    CHECK(holds_only(a, {n, n}, (value + 1) * n / 2));
    CHECK(total.item() == (value + 1) * n / 2 * n * n);
  }
  CHECK(ga::memory_stats().allocations == allocations);
}

TEST_CASE("a graph copies between kinds of memory") {
  ga::pinned_array<float> in(100);
  ga::managed_array<float> out(100);
  const ga::graph step([&] {
    const ga::device_array<float> staged = in;
    out = staged + 1;
  });
  for (const float value : {1.F, 2.F}) {
    in.host().back() = value;
    step.launch();
    CHECK(out.host().back() == value + 1);
  }
}

TEST_CASE("a graph keeps its arrays alive, also through a trim") {
  const int64_t in_use = ga::memory_stats().in_use;
  {
    auto y = ga::zeros<float>(1000);
    std::optional x = constant(1000, 4);
    const ga::graph step([&] { y = *x + 1; });
    x.reset();
    ga::trim_memory();
    const auto reusing = constant(1000, 99);
    on(ga::stream(), [&] { step.launch(); });
    CHECK(holds_only(y, 1000, 5));
  }
  CHECK(ga::memory_stats().in_use == in_use);
}

TEST_CASE("scopes inside a recording change nothing") {
  auto x = ga::zeros<float>(4);
  const ga::stream other;
  const ga::graph step([&] {
    on(other, [&] { x += 1; });
    on(ga::current_stream(), [&] { x = (x + 1).eval() + 1; });
  });
  CHECK(holds_only(x, 4, 0));
  step.launch();
  step.launch();
  CHECK(holds_only(x, 4, 6));
}

TEST_CASE("graphs may be empty, copied and moved") {
  CHECK_NOTHROW(ga::graph([] {}).launch());
  auto x = ga::zeros<float>(4);
  ga::graph first([&] { x += 1; });
  const ga::graph copy = first;
  const ga::graph moved = std::move(first);
  copy.launch();
  moved.launch();
  CHECK(holds_only(x, 4, 2));
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK(throws<ga::value_error>([&] { first.launch(); }, {"moved from"}));
}

TEST_CASE("a graph refuses calls that wait") {
  auto a = constant(4, 1);
  ga::managed_array<float> m(4);
  const std::vector<float> values(4);
  const ga::stream s;
  CHECK(is_refused([&] { return a(0).item(); }, {"item", "waits"}));
  CHECK(is_refused([&] { return a.to_host(); }, {"to_host", "waits"}));
  CHECK(is_refused([&] { a.copy_from(values); }, {"copy_from", "waits"}));
  CHECK(is_refused([&] { return text(a); }, {"waits"}));
  CHECK(is_refused([&] { return m.host(); }, {"host", "waits"}));
  CHECK(is_refused([&] { s.synchronize(); }, {"synchronize", "waits"}));
  CHECK(is_refused(ga::synchronize, {"synchronize", "waits"}));
  CHECK(is_refused(ga::trim_memory, {"trim_memory", "waits"}));
  CHECK(is_refused([] { return ga::time([] {}); }, {"time", "waits"}));
  CHECK(is_refused([] { return ga::profile([] {}); }, {"profile", "waits"}));
}

TEST_CASE("a graph refuses new memory for an older array") {
  auto a = constant(4, 1);
  const auto longer = constant(8, 2);
  CHECK(is_refused([&] { a = longer + 1; }, {"new memory"}));
  CHECK(is_refused([&] { a = (longer + 1).eval(); }, {"new memory"}));
  CHECK(holds_only(a, 4, 1));
}

TEST_CASE("a graph refuses other graphs") {
  const ga::graph inner([] {});
  CHECK(is_refused([] { return ga::graph([] {}); }, {"another graph"}));
  CHECK(is_refused([&] { inner.launch(); }, {"another graph"}));
}

TEST_CASE("any exception abandons a recording") {
  CHECK(is_refused<std::logic_error>([] { throw std::logic_error("the user's"); }, {"the user's"}));
  CHECK(is_refused<ga::out_of_memory>([] { return ga::empty<float>(1LL << 50); }, {"asked for"}));
}

TEST_CASE("a bad index in a graph is thrown once, by the next call that waits") {
  const auto table = counting<float>(3);
  ga::device_array<int> indices{0, 7};
  auto picked = ga::zeros<float>(2);
  ga::pinned_array<float> pinned(2);
  const ga::graph step([&] {
    picked.assign(ga::take(table, indices));
    pinned = picked;
  });
  const auto reports = [&](auto wait) {
    step.launch();
    verdict threw = throws<ga::index_error>(wait, {"take", "7", "3", "graph"});
    ga::synchronize();
    return threw;
  };
  CHECK(reports(ga::synchronize));
  CHECK(reports(ga::trim_memory));
  CHECK(reports([] { ga::current_stream().synchronize(); }));
  CHECK(reports([&] { return picked.to_host(); }));
  CHECK(reports([&] { return (picked(0) + 1).item(); }));
  CHECK(reports([&] { return text(picked); }));
  CHECK(reports([&] { return pinned.host(); }));

  indices = 2;
  step.launch();
  CHECK(holds_only(picked, 2, 2));
}
