// The state for `fails_cleanly` of a call that writes a file.
#pragma once

#include <iterator>

#include "support/allocation_failure.hpp"
#include "support/files.hpp"

namespace support {

struct with_file : operands {
  scratch_file file{"old"};

  using operands::operands;

  [[nodiscard]] description describe() const {
    description parts = operands::describe();
    parts["the file"] = content_of(file.path);
    parts["the folder"] = text(std::distance(fs::directory_iterator(file.folder), {}));
    return parts;
  }
};

}  // namespace support
