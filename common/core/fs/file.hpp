// Descriptors, and whole-file reads and writes.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/environment.hpp"
#include "core/base/names.hpp"

namespace referee::inline core {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd() { close(); }

  void close();
  // Returns the descriptor, which the caller must now close.
  [[nodiscard]] int release() { return std::exchange(number_, -1); }
  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Takes ownership of `number`, the result of a system call. If it is negative, throws
// make_os_error(operation, subject).
Fd wrap_descriptor(int number, std::string_view operation, std::string_view subject);

// In these functions, `name` identifies `file` in error messages.
void read_chunks(const Fd& file, std::string_view name, const std::function<void(std::string_view)>& consume);
// Like read_chunks, but reads the next chunk on another thread while `consume` runs.
void read_chunks_ahead(const Fd& file, std::string_view name,
                       const std::function<void(std::string_view)>& consume);
std::string read_all(const Fd& file, std::string_view name, std::uint64_t limit);
void write_all(int file, std::string_view bytes, std::string_view name);

// Reads at most `limit` bytes, or throws. It follows symbolic links, so `path` should come from the user.
std::string read_file(const Path& path, std::uint64_t limit);

// The name prefix of temporary files and directories, which readers ignore.
constexpr std::string_view kTemporaryPrefix = ".scratch-";

enum class Durability : std::uint8_t { process_crash, power_loss };

// Creates `path`, which must not exist. The write is not atomic, so use it only in a temporary directory.
void write_new_file(const Path& path, std::string_view bytes, Durability durability);
// Replaces `path` atomically, by writing a temporary file in the same directory and renaming it.
void publish_file(const Path& path, std::string_view bytes,
                  Durability durability = Durability::process_crash);

}  // namespace referee::inline core
