#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <gpuarray/support/errors.hpp>

namespace GPUARRAY_NAMESPACE::detail {

[[noreturn]] inline void throw_system_error() {
  throw io_error(std::generic_category().message(errno));
}

/// The result of a system call, which is repeated if a signal interrupts it.
template <class Call>
auto system_call(Call call) {
  while (true) {
    if (const auto result = call(); result >= 0) return result;
    if (errno != EINTR) throw_system_error();
  }
}

/// An open file.
class descriptor {
 public:
  descriptor(const std::filesystem::path& path, int flags, mode_t mode = 0)
      : number_(system_call([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); })) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { ::close(number_); }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
