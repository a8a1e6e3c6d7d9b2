#include <stdexcept>
#include <string>

#include "variants.hpp"

namespace bench {
namespace {

constexpr double per_byte_target = 1.15;

void compare_with_usual(benchmark::State& state, set_up usual_job, set_up varied_job,
                        const workshop& manner) {
  const workload usual = usual_job({});
  workload varied;
  try {
    varied = varied_job(manner);
  } catch (const ga::out_of_memory&) {
    return skip(state, "it does not fit this device");
  }
  const index scratch = ga::profile(varied.run).temporary_bytes();
  if (scratch > varied.bytes / 100) {
    throw std::runtime_error("it took " + std::to_string(scratch) + " bytes of scratch memory");
  }
  compare(state, gpu_only_target(per_byte_target), varied.run, usual.run,
          static_cast<double>(varied.bytes) / static_cast<double>(usual.bytes));
}

}  // namespace

bool register_variants(std::initializer_list<family> jobs) noexcept {
  for (const family& job : jobs) {
    const auto add = [&](const char* variant, set_up varied, const workshop& manner) {
      if (varied == nullptr) return;
      const std::string name = std::string(job.name) + "/" + variant;
      configure(benchmark::RegisterBenchmark(name.c_str(), compare_with_usual, job.usual, varied,
                                             manner));
    };
    add("odd", job.usual, {.shortfall = 1});
    add("unaligned", job.usual, {.unaligned = true});
    add("double", job.in_double, {});
    add("half", job.in_half, {});
    add("tenfold", job.usual, {.scale = 10});
  }
  return true;
}

}  // namespace bench
