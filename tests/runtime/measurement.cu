// time, profile and devices. No case depends on how fast anything is.
#include <chrono>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>

#include <gpuarray.hpp>

#include "support/checks.hpp"

using namespace support;

TEST_CASE("time repeats the work, side effects included") {
  auto x = ga::zeros<float>(100);
  const ga::timing t = ga::time([&] { x += 1; });
  CHECK(t.calls > 7);
  CHECK(holds_only(x, 100, static_cast<double>(t.calls)));
  CHECK(t.min.count() > 0);
  CHECK(t.min <= t.median);
}

TEST_CASE("time gives a duration that covers the work") {
  constexpr std::chrono::milliseconds nap(3);
  CHECK(ga::time([&] { std::this_thread::sleep_for(nap); }).min >= nap);
}

TEST_CASE("a timing prints its median and its minimum") {
  const ga::timing t{ga::microseconds{4.391}, ga::microseconds{4}, 100};
  CHECK(text(t) == "median 4.39 us, min 4.00 us");
}

TEST_CASE("profile lists each operation once") {
  const auto a = constant({200, 30}, 1);
  auto b = ga::zeros<float>({200, 30});
  ga::device_array<float> kept;
  const ga::profile_report report = ga::profile([&] {
    const ga::device_array<float> temporary = a.eval();
    b += temporary;
    kept = b;
    static_cast<void>(b(0).to_host());
  });
  CHECK(holds_only(b, {200, 30}, 1));
  CHECK(report.launches() == 3);
  CHECK(report.temporary_bytes() == a.nbytes());

  const auto& rows = report.operations();
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].name == "copy");
  CHECK(rows[0].shape == a.shape());
  CHECK(rows[0].bytes == 2 * a.nbytes());
  CHECK(rows[1].bytes == 3 * a.nbytes());
  CHECK(rows[1].time.count() > 0);
  CHECK(rows[3].launches == 0);

  const std::string table = text(report);
  CHECK(table.starts_with("operation "));
  for (const char* phrase : {"shape", "time (us)", "GB/s", "\ncopy ", "(200, 30)", "(30,)",
                             "launches: 3, temporary bytes: 24000\n"}) {
    CHECK_MESSAGE(table.find(phrase) != std::string::npos, table, " lacks ", phrase);
  }
}

TEST_CASE("profiles nest, survive exceptions, and see only their own thread") {
  auto x = ga::zeros<float>(100);
  const auto outer = ga::profile([&] {
    x += 1;
    CHECK(is_one_kernel([&] { x += 1; }));
    CHECK_THROWS(ga::profile([] { throw std::logic_error("the user's"); }));
    std::thread([&] { x += 1; }).join();
    x += 1;
  });
  CHECK(outer.launches() == 3);
  CHECK(holds_only(x, 100, 4));
}

TEST_CASE("devices describe themselves") {
  const auto all = ga::devices();
  REQUIRE(!all.empty());
  const ga::device_info& device = all.front();
  CHECK(!device.name.empty());
  CHECK(device.total_memory == ga::memory_info().total);
  CHECK(device.attribute("MultiProcessorCount") > 0);
  CHECK(throws<ga::value_error>([&] { return device.attribute("Colour"); }, {"\"Colour\""}));

  const std::string printed = text(device);
  CHECK(printed.starts_with("device 0: " + device.name));
  std::set<std::string> names;
  for (const auto& [name, value] : device.attributes) {
    CHECK(names.insert(name).second);
    CHECK(printed.find(text("  ", name, ": ", value, "\n")) != std::string::npos);
  }

  CHECK(text(ga::capability{8, 6}) == "8.6");
  CHECK(ga::capability{8, 6} < ga::capability{9, 0});
  if (std::string(ga::backend_name()) == "cuda") {
    CHECK(names.size() > 100);
    CHECK(device.attribute("WarpSize") == 32);
    CHECK(device.attribute("ClockRate") > 0);
    CHECK(device.attribute("ComputeCapabilityMajor") == device.compute_capability.major);
  }
}

TEST_CASE("device_scope checks its device") {
  const int count = static_cast<int>(ga::devices().size());
  for (const int missing : {-1, count}) {
    CHECK(throws<ga::value_error>([&] { const ga::device_scope on(missing); }, {"no device"}));
  }
  const ga::device_scope on_last(count - 1);
  CHECK(ga::current_stream().device() == count - 1);
}

TEST_CASE("a profile counts each byte once for reading and once for writing") {
  const auto bytes_of = [](auto work) { return ga::profile(work).operations().back().bytes; };
  const auto u = ga::ones<float>({100, 1000});
  auto y = ga::empty<float>({8, 8});
  const auto window = [&](int row, int col) { return u(slice(row, row + 8), slice(col, col + 8)); };
  CHECK(bytes_of([&] { y = window(0, 1) + window(2, 1) + window(1, 0) + window(1, 2); }) ==
        4L * (96 + 64));
  CHECK(bytes_of([&] { y = window(0, 0) + window(0, 0).T() + window(50, 0); }) == 4L * (128 + 64));
  CHECK(bytes_of([&] { y = window(0, 0) + u(0, slice(0, 16, 2)); }) == 4L * (64 + 4 + 64));

  auto product = ga::empty<float>({100, 100});
  CHECK(bytes_of([&] { product = ga::matmul(u, u.T()); }) == u.nbytes() + product.nbytes());
  const ga::device_array<int64_t> two{3, 5};
  CHECK(bytes_of([&] { ga::put(product, two, 0); }) < 1000);
  CHECK(bytes_of([&] { return ga::take(product, two, 0); }) == (4L * 400) + 16);
}

TEST_CASE("a profile gives the peak of temporaries") {
  ga::device_array<float> kept;
  const auto report = ga::profile([&] {
    for (int k = 0; k < 3; ++k) {
      const auto first = ga::zeros<float>(100);
      const auto second = ga::zeros<float>(50);
    }
    kept = ga::zeros<float>(1000);
  });
  CHECK(report.temporary_bytes() == 1800);
  CHECK(report.peak_temporary_bytes() == 600);
}
