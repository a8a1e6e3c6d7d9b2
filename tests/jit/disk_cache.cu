// The cache of compiled kernels. It holds any text, so these need neither NVRTC nor a GPU.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include <gpuarray/jit/disk_cache.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/full_disk.hpp"

using namespace support;

namespace {

using ga::detail::jit::disk_cache;

struct scratch_cache {
  scratch_file beside{"a file"};
  fs::path folder = beside.folder / "home" / "kernels";
  disk_cache cache{folder, 10'000};

  [[nodiscard]] fs::path first_entry() const { return fs::directory_iterator(folder)->path(); }
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }
};

// Sets an environment variable while it lives.
class variable {
 public:
  variable(const char* name, const fs::path& value) : name_(name) {
    if (const char* const old = std::getenv(name)) old_ = old;
    ::setenv(name, value.c_str(), 1);
  }
  variable(const variable&) = delete;
  variable& operator=(const variable&) = delete;
  ~variable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace

TEST_CASE("a cached kernel comes back whole, from a folder that only its user can open") {
  const scratch_cache scratch{};
  const std::string code("\177ELF\0\n\r\n", 8);
  CHECK(!scratch.cache.find("sum"));
  scratch.cache.store("sum", code);
  CHECK((disk_cache(scratch.folder, 10'000).find("sum") == code));
  CHECK(!scratch.cache.find("su"));
  CHECK((fs::status(scratch.folder).permissions() == fs::perms::owner_all));

  fs::permissions(scratch.folder, fs::perms::group_write, fs::perm_options::add);
  CHECK(!scratch.cache.find("sum"));
  scratch.cache.store("max", code);
  CHECK(scratch.entries() == 1);
}

TEST_CASE("a damaged kernel is not used, and the next one takes its place") {
  const scratch_cache scratch{};
  scratch.cache.store("sum", "some code");
  const fs::path entry = scratch.first_entry();
  const std::string whole = content_of(entry);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, at), whole + whole[at]}) {
      std::ofstream(entry) << damaged;
      CHECK(!scratch.cache.find("sum"));
    }
  }
  scratch.cache.store("sum", "some code");
  CHECK((scratch.cache.find("sum") == "some code"));
}

TEST_CASE("the kernel cache drops what was used longest ago") {
  const scratch_cache scratch{};
  const std::string code(4000, 'x');
  for (const char* const key : {"first", "second"}) {
    scratch.cache.store(key, code);
    for (const auto& each : fs::directory_iterator(scratch.folder)) {
      fs::last_write_time(each, each.last_write_time() - std::chrono::hours(1));
    }
  }
  CHECK(scratch.cache.find("first"));
  scratch.cache.store("third", code);
  CHECK(scratch.cache.find("first"));
  CHECK(!scratch.cache.find("second"));
  CHECK(scratch.cache.find("third"));
}

TEST_CASE("a full disk and a home that cannot be written cost only the kernel cache") {
  const scratch_cache scratch{};
  scratch.cache.store("old", "some code");
  {
    const file_size_limit limit(1000);
    scratch.cache.store("new", std::string(2000, 'x'));
  }
  CHECK(!scratch.cache.find("new"));
  CHECK((scratch.cache.find("old") == "some code"));
  CHECK(scratch.entries() == 1);

  // Permissions would not stop root, but nobody can make a folder inside a file.
  const disk_cache homeless(scratch.beside.path / "kernels", 10'000);
  homeless.store("new", "some code");
  CHECK(!homeless.find("new"));
}

TEST_CASE("64 processes share a kernel cache that is too small for them") {
  const scratch_cache scratch{};
  constexpr int processes = 64;
  const auto code_of = [](int key) { return std::string(3000, static_cast<char>('a' + key)); };
  for (int process = 0; process < processes; ++process) {
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child > 0) continue;
    bool is_right = true;
    for (int key = 0; key < 5; ++key) {
      const auto found = scratch.cache.find(text(key));
      if (!found) scratch.cache.store(text(key), code_of(key));
      is_right = is_right && (!found || found == code_of(key));
    }
    ::_exit(is_right ? 0 : 1);
  }
  for (int process = 0; process < processes; ++process) {
    int status = -1;
    ::wait(&status);
    CHECK(status == 0);
  }
  CHECK(scratch.entries() >= 1);
  CHECK(scratch.entries() <= 3);
}

TEST_CASE("the environment places and bounds the kernel cache") {
  const scratch_file scratch("");
  const auto is_used = [&](const char* home) {
    disk_cache::from_environment().store("sum", "some code");
    return fs::exists(scratch.folder / home / "gpuarray-kernels");
  };
  const variable home("HOME", scratch.folder);
  const variable relative("XDG_CACHE_HOME", "relative");
  const variable unchosen("GPUARRAY_CACHE_HOME", "");
  const variable unlimited("GPUARRAY_CACHE_MIB", "");
  CHECK(is_used(".cache"));
  const variable xdg("XDG_CACHE_HOME", scratch.folder / "xdg");
  CHECK(is_used("xdg"));
  const variable chosen("GPUARRAY_CACHE_HOME", scratch.folder / "chosen");
  {
    const variable none("GPUARRAY_CACHE_MIB", "0");
    CHECK(!is_used("chosen"));
  }
  CHECK(is_used("chosen"));
  const variable with_unit("GPUARRAY_CACHE_MIB", "1G");
  CHECK(throws<ga::value_error>(disk_cache::from_environment, {"GPUARRAY_CACHE_MIB", "1G"}));
}
