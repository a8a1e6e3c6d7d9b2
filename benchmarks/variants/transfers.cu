#include <memory>
#include <span>

#include "variants.hpp"

namespace bench {
namespace {

/// Pageable memory, as late as the array on the device.
struct host_array {
  host_array(index size, const workshop& make)
      : memory(std::make_shared<float[]>(size + 1)),
        values(memory.get() + (make.unaligned ? 1 : 0), size) {}

  std::shared_ptr<float[]> memory;
  std::span<float> values;
};

workload upload(workshop make) {
  const auto a = make.filled<float>(make.outer(large));
  const host_array host(a.view.size(), make);
  a.view.copy_to(host.values);
  a.view.assign(0);
  return checked(a.view.nbytes(), [=] { a.view.copy_from(host.values); }, a.view, a.at);
}

workload download(workshop make) {
  const auto a = make.filled<float>(make.outer(large));
  const host_array host(a.view.size(), make);
  const auto run = [=] { a.view.copy_to(host.values); };
  run();
  expect_samples(a.view, [&](index i) { return host.values[i]; });
  return {a.view.nbytes(), run};
}

const bool transfers_registered = register_variants({{"upload", upload}, {"download", download}});

}  // namespace
}  // namespace bench
