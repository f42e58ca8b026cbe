#include "core/fs/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <future>

#include "core/base/text.hpp"

namespace referee::inline core {

void Fd::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

Fd wrap_descriptor(int number, std::string_view operation, std::string_view subject) {
  if (number < 0) throw make_os_error(operation, subject);
  return Fd(number);
}

void read_chunks(const Fd& file, std::string_view name,
                 const std::function<void(std::string_view)>& consume) {
  std::array<char, std::size_t{128} << 10> buffer;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw make_os_error("read", name);
    consume({buffer.data(), static_cast<std::size_t>(count)});
  }
}

void read_chunks_ahead(const Fd& file, std::string_view name,
                       const std::function<void(std::string_view)>& consume) {
  constexpr std::size_t kChunkBytes = std::size_t{4} << 20;
  std::array<std::string, 2> buffers{std::string(kChunkBytes, '\0'), std::string(kChunkBytes, '\0')};
  const auto fill = [&](std::size_t chunk_index) {
    std::string& buffer = buffers.at(chunk_index % 2);
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), buffer.data(), buffer.size()));
    if (count < 0) throw make_os_error("read", name);
    return std::string_view(buffer.data(), static_cast<std::size_t>(count));
  };
  std::string_view chunk = fill(0);
  for (std::size_t chunk_index = 1; !chunk.empty(); ++chunk_index) {
    auto next = std::async(std::launch::async, fill, chunk_index);
    consume(chunk);
    chunk = next.get();
  }
}

std::string read_all(const Fd& file, std::string_view name, std::uint64_t limit) {
  const auto check_size = [&](std::uint64_t size) {
    if (size <= limit) return;
    throw make_input_error("input.too_large",
                           fmt::format("{} is larger than its limit of {}", name, format_bytes(limit)),
                           "make it smaller");
  };
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw make_os_error("examine", name);
  check_size(static_cast<std::uint64_t>(status.st_size));
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  const ssize_t count = bytes.empty() ? 0 : TEMP_FAILURE_RETRY(read(file.get(), bytes.data(), bytes.size()));
  if (count < 0) throw make_os_error("read", name);
  bytes.resize(static_cast<std::size_t>(count));
  // A pipe has no size, and a file may have grown.
  read_chunks(file, name, [&](std::string_view chunk) {
    check_size(bytes.size() + chunk.size());
    bytes += chunk;
  });
  return bytes;
}

void write_all(int file, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file, bytes.data(), bytes.size()));
    if (count < 0) throw make_os_error("write", name);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::string read_file(const Path& path, std::uint64_t limit) {
  return read_all(wrap_descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open", path.native()),
                  path.native(), limit);
}

namespace {

void write_exclusive_file(const Path& path, const Path& label, std::string_view bytes,
                          Durability durability) {
  const Fd file = wrap_descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), "write",
                                  label.native());
  write_all(file.get(), bytes, label.native());
  if (durability == Durability::power_loss && fdatasync(file.get()) != 0)
    throw make_os_error("sync", label.native());
}

}  // namespace

void write_new_file(const Path& path, std::string_view bytes, Durability durability) {
  write_exclusive_file(path, path, bytes, durability);
}

void publish_file(const Path& path, std::string_view bytes, Durability durability) {
  const Path temporary_path = path.parent_path() / (std::string(kTemporaryPrefix) + make_random_name(10));
  try {
    write_exclusive_file(temporary_path, path, bytes, durability);
    if (rename(temporary_path.c_str(), path.c_str()) != 0) throw make_os_error("replace", path.native());
  } catch (...) {
    unlink(temporary_path.c_str());
    throw;
  }
}

}  // namespace referee::inline core
