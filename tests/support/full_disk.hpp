// Checks that a failed write says why, and loses nothing.
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <iterator>

#include "support/checks.hpp"
#include "support/files.hpp"

namespace support {

// While it lives, writes beyond `bytes` fail, as on a disk that fills up.
class file_size_limit {
 public:
  explicit file_size_limit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  file_size_limit(const file_size_limit&) = delete;
  file_size_limit& operator=(const file_size_limit&) = delete;
  ~file_size_limit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_{};
};

template <class Call>
verdict runs_out_of_room(rlim_t room, Call call, const char* name) {
  const file_size_limit limit(room);
  return throws<ga::io_error>(call, {name, "gpuarray-test-", "File too large"});
}

inline bool is_untouched(const scratch_file& file) {
  return content_of(file.path) == "old" &&
         std::distance(fs::directory_iterator(file.folder), {}) == 1;
}

}  // namespace support
