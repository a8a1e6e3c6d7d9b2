#pragma once

#include <new>
#include <string>

#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Runs `action`, and puts the call and the file in front of the reason for a failure.
template <class Action>
auto naming_file(const char* name, const std::string& file, Action action) {
  try {
    return action();
  } catch (const io_error& reason) {
    throw io_error(message(name, ": ", file, ": ", reason.what()));
  } catch (const std::bad_alloc&) {
    throw out_of_memory(message(name, ": ", file, ": the host is out of memory"));
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail
