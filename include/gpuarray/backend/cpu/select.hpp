#pragma once

#include <cstdint>

#include <gpuarray/backend/workspace.hpp>

// `mask` has `count` elements, of which `kept` are true.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T, class Source>
void select_from(const workspace& space, const bool* mask, T* to, std::int64_t kept,
                 Source source) {
  if (space.is_dry_run()) return;
  submit(space.on(), [=] {
    // Writing every element, to be overwritten unless it is kept, spares a branch.
    for (std::int64_t i = 0, filled = 0; filled < kept; ++i) {
      to[filled] = source(i);
      filled += std::int64_t{mask[i]};
    }
  });
}

template <class Bits>
void run_select(workspace space, const bool* mask, std::int64_t /*count*/, const Bits* from,
                Bits* to, std::int64_t kept) {
  select_from(space, mask, to, kept, [=](std::int64_t i) { return from[i]; });
}

/// Selects from `first`, `first + 1` and so on.
template <class Index>
void run_select_positions(workspace space, const bool* mask, std::int64_t /*count*/, Index first,
                          Index* to, std::int64_t kept) {
  select_from(space, mask, to, kept, [=](std::int64_t i) { return first + i; });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
