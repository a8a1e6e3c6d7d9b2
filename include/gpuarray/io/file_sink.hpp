#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <system_error>

#include <gpuarray/io/byte_sink.hpp>
#include <gpuarray/io/descriptor.hpp>

namespace GPUARRAY_NAMESPACE::detail {

/// Writes a draft beside a file, which takes the file's place only once it is safely on the disk.
/// A pipe or a device has nothing to lose, and is written directly.
class file_sink final : public byte_sink {
 public:
  explicit file_sink(const std::filesystem::path& path) {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (!exists && (errno != ENOENT || path.empty())) throw_system_error();
    if (exists && !S_ISREG(old.st_mode)) {
      file_ = std::make_shared<descriptor>(path, O_WRONLY);
      return;
    }
    // Renaming asks only for the folder's permission.
    if (exists) system_call([&] { return ::access(path.c_str(), W_OK); });
    target_ = behind_links(path);
    // For a deleted file, the link in /dev/fd gives a name that no file has.
    if (exists && ::access(target_.c_str(), F_OK) != 0) {
      throw io_error("the file has been deleted or replaced, so a new one cannot take its name");
    }
    draft_ = target_.parent_path() / unique_name();
    const mode_t mode = exists ? old.st_mode & 0777 : 0666;
    file_ = std::make_shared<descriptor>(draft_, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (exists) ::fchmod(file_->number(), mode);  // Undoes the umask, where modes exist.
  }

  ~file_sink() override {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  void write(std::span<const std::byte> bytes) override {
    size_ += std::ssize(bytes);
    while (!bytes.empty()) {
      bytes = bytes.subspan(
          system_call([&] { return ::write(file_->number(), bytes.data(), bytes.size()); }));
    }
  }

  void overwrite(std::int64_t offset, std::span<const std::byte> bytes) {
    const std::int64_t end = size_;
    seek(offset);
    write(bytes);
    seek(end);
  }

  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Where the bytes are until `finish`. It is empty for a pipe or a device.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  void finish() override {
    if (draft_.empty()) return;
    // Some file systems find out only now that the disk is full.
    system_call([&] { return ::fsync(file_->number()); });
    system_call([&] { return std::rename(draft_.c_str(), target_.c_str()); });
    draft_.clear();
  }

 private:
  /// Absolute, since the working directory may change before `finish`.
  static std::filesystem::path behind_links(const std::filesystem::path& path) {
    std::error_code failure;
    auto target = std::filesystem::absolute(path, failure);
    if (failure) throw io_error(failure.message());
    while (true) {
      const auto next = std::filesystem::read_symlink(target, failure);
      if (failure) return target;
      target = target.parent_path() / next;
    }
  }

  static std::string unique_name() {
    static std::atomic<unsigned> count{0};
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    return message(".gpuarray-", ::getpid(), "-", now.tv_nsec, "-", ++count, ".tmp");
  }

  void seek(std::int64_t offset) {
    size_ = system_call([&] { return ::lseek(file_->number(), offset, SEEK_SET); });
  }

  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::shared_ptr<const descriptor> file_;
  std::int64_t size_ = 0;
};

}  // namespace GPUARRAY_NAMESPACE::detail
