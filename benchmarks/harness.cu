#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <exception>
#include <stdexcept>
#include <string>
#include <thread>

#include "harness.hpp"

namespace bench {
namespace {

constexpr int batches = 7;

struct to_unit_interval {
  GPUARRAY_FN float operator()(std::uint64_t x) const {
    return static_cast<float>(scramble(x) >> 40) * 0x1p-24F;
  }
};

/// OpenMP's and OpenBLAS's threads spin for a while after their work, on the other side's cores.
void wait_for_idle_threads() {
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (std::clock() - before < CLOCKS_PER_SEC / 1000) return;
  }
}

double microseconds_per_call(const std::function<void()>& work, std::int64_t calls) {
  if (!on_gpu) {
    wait_for_idle_threads();
    work();
  }
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t i = 0; i < calls; ++i) work();
  ga::synchronize();
  return ga::microseconds(std::chrono::steady_clock::now() - start).count() /
         static_cast<double>(calls);
}

/// Enough calls to make the wait at the end of a batch negligible, or on a CPU a lost time slice.
std::int64_t calls_per_batch(const std::function<void()>& work) {
  constexpr double batch_microseconds = on_gpu ? 8000 : 64000;
  microseconds_per_call(work, 1);
  std::int64_t calls = 1;
  while (microseconds_per_call(work, calls) * static_cast<double>(calls) < batch_microseconds) {
    calls *= 2;
  }
  return calls;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// One line for each job, in place of Google Benchmark's columns.
class ratio_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    std::printf("gpuarray on the %s back end; microseconds a call\n", ga::backend_name());
    std::printf("%-40s %10s %10s %7s %7s %9s %12s\n", "job", "gpuarray", "baseline", "ratio",
                "target", "launches", "temporaries");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const auto counter = [&](const char* name) { return run.counters.at(name).value; };
      const std::string& arguments = run.run_name.args;
      const std::string name =
          run.run_name.function_name + (arguments.empty() ? "" : "/") + arguments;
      if (run.counters.empty()) {
        std::printf("%-40s skipped: %s\n", name.c_str(), run.report_label.c_str());
        continue;
      }
      std::printf("%-40s %10.2f %10.2f %7.3f %7.2f %9.0f %12.0f%s\n", name.c_str(),
                  counter("gpuarray_us"), counter("baseline_us"), counter("ratio"),
                  counter("target"), counter("launches"), counter("temporary_bytes"),
                  counter("target") > 0 && counter("ratio") > counter("target") ? "  MISSED" : "");
      std::fflush(stdout);
    }
  }
};

}  // namespace

ga::device_array<float> random(const ga::dims& shape) {
  static std::uint64_t drawn = 0;
  const std::uint64_t first = drawn;
  drawn += shape.product();
  return ga::map(to_unit_interval{}, ga::arange<std::uint64_t>(first, drawn)).reshape(shape);
}

void expect_close(const ga::device_view<const float>& result,
                  const ga::device_view<const float>& expected, double tolerance) {
  const float scale = ga::max(ga::abs(expected)).item();
  const float error = ga::max(ga::abs(result - expected)).item();
  const bool close = scale > 0 && error <= tolerance * scale;  // false for NaN
  if (result.shape() != expected.shape() || !close) {
    throw std::runtime_error("the result is off by " + std::to_string(error) + " in " +
                             std::to_string(scale));
  }
}

void compare(benchmark::State& state, double target, const std::function<void()>& ours,
             const std::function<void()>& baseline, double baseline_scale) {
  const std::int64_t our_calls = calls_per_batch(ours);
  const std::int64_t baseline_calls = calls_per_batch(baseline);
  std::vector<double> our_times;
  std::vector<double> baseline_times;
  while (state.KeepRunning()) {
    our_times.push_back(microseconds_per_call(ours, our_calls));
    baseline_times.push_back(microseconds_per_call(baseline, baseline_calls) * baseline_scale);
    state.SetIterationTime(our_times.back() * 1e-6);
  }
  const ga::profile_report once = ga::profile(ours);
  state.counters["gpuarray_us"] = median(our_times);
  state.counters["baseline_us"] = median(baseline_times);
  state.counters["ratio"] = median(our_times) / median(baseline_times);
  state.counters["target"] = target;
  state.counters["launches"] = static_cast<double>(once.launches());
  state.counters["temporary_bytes"] = static_cast<double>(once.temporary_bytes());
}

void skip(benchmark::State& state, const char* reason) {
  state.SetLabel(reason);
  while (state.KeepRunning()) state.SetIterationTime(0);
}

void configure(benchmark::internal::Benchmark* job) {
  job->Iterations(batches)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("backend", ga::backend_name());
  benchmark::AddCustomContext("machine", ga::devices().front().name);
  bench::ratio_reporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) > 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "the job after the last one listed failed: %s\n", failure.what());
  return 1;
}
