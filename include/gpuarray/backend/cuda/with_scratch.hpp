#pragma once

#include <cstddef>
#include <cstdint>

#include <gpuarray/backend/workspace.hpp>

// The steps of an algorithm. In a dry run they only take their scratch memory.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// `call(scratch, bytes, stream)` is one of CUB's, which takes null to ask for the size.
template <class Call>
void call_cub(workspace space, const char* attempt, const Call& call) {
  // CUB would report as its own an error that the user has left uncleared.
  cudaGetLastError();
  std::size_t bytes = 0;
  check(call(nullptr, bytes, space.on().stream), attempt);
  void* const scratch = space.take<std::byte>(static_cast<std::int64_t>(bytes));
  if (!space.is_dry_run()) check(call(scratch, bytes, space.on().stream), attempt);
}

template <class Kernel, class... Arguments>
void launch_in(const workspace& space, Kernel kernel, dim3 blocks, int threads,
               const Arguments&... arguments) {
  if (!space.is_dry_run()) launch(space.on(), kernel, blocks, threads, arguments...);
}

template <class Task>
void each_index_in(const workspace& space, std::int64_t count, const Task& task) {
  if (!space.is_dry_run()) run_each_index(space.on(), count, task);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
