// Arrays, expressions and the runtime. Other calls are tried in their own files, which compile
// their kernels anyway. All the cases run with --test-case='a failed allocation*'.
#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include <gpuarray/core.hpp>

#include "support/allocation_failure.hpp"
#include "support/on_stream.hpp"

using namespace support;

namespace {

using floats = ga::device_array<float>;

bool is_faulted_for(const verdict& outcome, const char* phrase) {
  return outcome.fault.find(phrase) != std::string::npos;
}

}  // namespace

TEST_CASE("a failed allocation shows an operation that is careless of it") {
  const auto writes_first = [](operands& o) {
    o.y = o.x;
    o.resized = o.x;
  };
  const auto draws_first = [](operands& o) { o.resized = o.rng.uniform<float>(3) + 1; };
  const auto swallows = [](operands& o) {
    static_cast<void>(throws<ga::out_of_memory>([&] { o.resized = o.x; }));
  };
  std::vector<floats> hoard;
  const auto leaks = [&](operands& o) {
    hoard.push_back(o.x);
    o.resized = o.x;
  };
  CHECK(is_faulted_for(fails_cleanly(writes_first), "1 failed, y has changed"));
  CHECK(is_faulted_for(fails_cleanly(draws_first), "2 failed, the generator has changed"));
  CHECK(is_faulted_for(fails_cleanly(swallows), "nothing was thrown"));
  CHECK(is_faulted_for(fails_cleanly(leaks), "9216 more bytes"));
  CHECK(is_faulted_for(fails_cleanly([](operands& o) { o.y = o.x; }), "nothing was allocated"));
}

TEST_CASE("a failed allocation changes nothing in creating and copying") {
  CHECK(fails_cleanly([](operands& o) { o.result = text(ga::empty_like(o.x).shape()); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::zeros<float>(5); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::full_like(o.x, 3); }));
  CHECK(fails_cleanly([](operands& o) { o.whole = ga::arange<int>(9); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::linspace<float>(0, 1, 5); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::eye<float>(3); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = floats{{1, 2}, {3, 4}}; }));
  CHECK(fails_cleanly([](operands& o) { o.y = floats(o.x); }));
  CHECK(fails_cleanly([](operands& o) { o.resized = o.x; }));
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::ravel(o.x.T()); }));
  CHECK(fails_cleanly([](operands& o) { o.y = (o.x + 1).T(); }));
}

TEST_CASE("a failed allocation changes nothing in an assignment") {
  CHECK(fails_cleanly([](operands& o) { o.resized = o.x + 1; }));
  CHECK(fails_cleanly([](operands& o) { o.x = o.x(slice(1, _)); }));
  CHECK(fails_cleanly([](operands& o) { o.x += o.x.T(); }));
  CHECK(fails_cleanly([](operands& o) { o.x(slice(1, _)) = o.x(slice(_, -1)); }));
  CHECK(fails_cleanly([](operands& o) { ga::tie(o.x, o.y).assign(o.y.T(), o.x.T()); }));
}

TEST_CASE("a failed allocation changes nothing in a reduction") {
  // Few results of many terms need scratch.
  for (const ga::dims& shape : {ga::dims{48, 48}, ga::dims{2, 150000}, ga::dims{150000, 2}}) {
    CAPTURE(shape);
    CHECK(fails_cleanly([](operands& o) { o.resized = ga::sum(o.x); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x(0) = ga::sum(o.x, 0); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.x -= ga::sum(o.x, 0); }, shape));
    CHECK(fails_cleanly([](operands& o) { o.result = text(ga::sum(o.x).item()); }, shape));
  }
  CHECK(fails_cleanly([](operands& o) { o.result = text(ga::array_equal(o.x, o.y)); }));
}

TEST_CASE("a failed allocation changes nothing in a softmax, fused or not") {
  CHECK(fails_cleanly([](operands& o) { o.resized = ga::softmax(o.x, -1); }));
  CHECK(fails_cleanly([](operands& o) { o.x = ga::softmax(o.x, -1); }, {2, 150000}));
  // The stand-in is allocated for the fused kernel, which then declines the long rows.
  for (const int64_t width : {48, 150000}) {
    const auto shifted = [](operands& o) {
      o.x(_, slice(1, _)) = ga::softmax(o.x(_, slice(_, -1)), -1);
    };
    CHECK(fails_cleanly(shifted, {2, width}));
  }
}

TEST_CASE("a failed allocation changes nothing in a transfer or in printing") {
  const std::vector<float> ones(48, 1);
  CHECK(fails_cleanly([&](operands& o) { o.resized = ga::to_device(ones); }));
  CHECK(fails_cleanly([&](operands& o) { o.x(_, 3).copy_from(ones); }));
  CHECK(fails_cleanly([](operands& o) { o.result = bytes_in_array(o.x.T()); }));
  CHECK(fails_cleanly([](operands& o) { o.result = text(o.x(1, 2).item()); }));
  CHECK(fails_cleanly([](operands& o) { o.result = text(o.x); }));
  CHECK(fails_cleanly([](operands& o) { o.result = text(o.x + 1); }));
}

TEST_CASE("a failed allocation changes nothing in a transfer through pinned memory (CUDA only)" *
          doctest::skip(!ga::detail::backend::stages_transfers)) {
  constexpr int64_t n = ga::detail::tuning::staging_min_bytes / sizeof(float);
  const std::vector<float> ones(n, 1);
  CHECK(fails_cleanly([&](operands& o) { o.x.copy_from(ones); }, n));
  CHECK(fails_cleanly([](operands& o) { o.keep(o.x); }, n));
}

TEST_CASE("a failed allocation changes nothing in managed or pinned memory") {
  CHECK(fails_cleanly([](operands& o) { o.managed = o.x; }));
  CHECK(fails_cleanly([](operands& o) { o.pinned = o.x + 1; }));
  CHECK(fails_cleanly([](operands& o) { o.resized = o.pinned; }));
  CHECK(fails_cleanly([](operands& o) { o.managed = ga::flip(o.managed); }));
  CHECK(fails_cleanly([](operands& o) {
    const std::vector<float, ga::managed_allocator<float>> managed(5, 2);
    const std::vector<float, ga::pinned_allocator<float>> pinned(5, 3);
    o.result = text(managed[4], pinned[4]);
  }));

  // The managed limit has a count of its own, which must be back at zero too.
  ga::set_managed_limit(400);
  CHECK_NOTHROW(ga::managed_array<float>(100));
  ga::reset_memory_limits();
}

TEST_CASE("a failed allocation changes nothing on a stream, in a graph or under measurement") {
  const auto work = [](operands& o) { o.x += (o.x + 1).T(); };
  CHECK(fails_cleanly([&](operands& o) { on(ga::stream(), [&] { work(o); }); }));
  CHECK(fails_cleanly(
      [&](operands& o) { o.result = text(ga::profile([&] { work(o); }).launches()); }));
  CHECK(fails_cleanly([&](operands& o) {
    const ga::graph step([&] {
      o.y = o.x;
      work(o);
      o.x += o.x.T();
    });
    step.launch();
  }));
}
