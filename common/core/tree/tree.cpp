#include "core/tree/tree.hpp"

#include <limits>

#include <unistd.h>
#include <array>
#include "core/hash/sha256.hpp"

namespace referee::inline core {
namespace {

Directory open_tree_root(const Path& root, const Inventory& inventory) {
  if (!inventory.location || is_directory(root)) return Directory(root);
  throw make_setup_error(
      "packet.file_missing",
      fmt::format("the packet has no copy of its source, and {} does not exist", root.native()),
      "restore the source, and run this stage on the packet in the work directory that it was made in");
}

}  // namespace

Tree::Tree(Path root, std::string label, Inventory inventory, ReadObserver on_read)
    : root_(std::move(root)),
      label_(std::move(label)),
      inventory_(std::move(inventory)),
      on_read_(std::move(on_read)) {}

Error Tree::make_error(std::string code, std::string_view path, std::string_view change) const {
  const std::string prefix = inventory_.location ? *inventory_.location + "/" : label_;
  return make_setup_error(std::move(code), fmt::format("{}{} {} after it was recorded", prefix, path, change),
                          "restore it, or rerun the stage that recorded it and those after it");
}

Error Tree::make_digest_error(const FileRecord& file, const Digest& actual) const {
  return make_error("packet.digest_mismatch", file.path.str(), "changed")
      .with_evidence(fmt::format("recorded: sha256:{}\nfound:    sha256:{}", file.sha256, actual));
}

std::string Tree::read_file(const FileRecord& file) const { return read_prefix(file, file.bytes); }

ByteStream Tree::open_stream(const FileRecord& file) const {
  const auto opened = std::make_shared<Fd>(open_tree_root(root_, inventory_).try_open_file(file.path));
  if (!*opened) throw make_error("packet.file_missing", file.path.str(), "was removed");
  return [this, file, opened, hash = std::make_shared<Sha256>(),
          total = std::uint64_t{0}](std::span<char> buffer) mutable {
    constexpr std::size_t kMaxReadBytes = std::size_t{128} << 10;
    std::size_t filled = 0;
    while (*opened && filled < buffer.size()) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          ::read(opened->get(), &buffer[filled], std::min(buffer.size() - filled, kMaxReadBytes)));
      if (count < 0) throw make_os_error("read", file.path.str());
      hash->update({&buffer[filled], static_cast<std::size_t>(count)});
      filled += static_cast<std::size_t>(count);
      if (count > 0 && total + filled <= file.bytes) continue;
      opened->close();
      if (const Digest actual = hash->finish(); actual != file.sha256) throw make_digest_error(file, actual);
      on_read_(label_ + file.path.str(), file.sha256);
    }
    total += filled;
    return filled;
  };
}

std::string Tree::read_prefix(const FileRecord& file, std::size_t max_bytes) const {
  const ByteStream next = open_stream(file);
  std::string bytes(std::min<std::size_t>(max_bytes, file.bytes), '\0');
  next(bytes);
  std::array<char, std::size_t{64} << 10> discarded;
  while (next(discarded) > 0) {
  }
  return bytes;
}

std::string Tree::read_document(std::string_view path) const {
  const FileRecord* file = inventory_.find(path);
  if (file == nullptr)
    throw make_setup_error("input.missing", fmt::format("there is no {}{}", label_, path), "add it");
  if (file->bytes > kMaxDocumentBytes) {
    throw make_input_error(
        "input.too_large",
        fmt::format("{} is larger than the limit of {}", path, format_bytes(kMaxDocumentBytes)),
        "make it smaller");
  }
  return read_file(*file);
}

FileMap Tree::read_all() const {
  FileMap files;
  for (const auto& file : inventory_.files) files[file.path.str()] = read_file(file);
  return files;
}

void Tree::copy_to(const Directory& target) const {
  Inventory copied = inventory_;
  hash_files(open_tree_root(root_, inventory_), copied, &target);
  for (std::size_t i = 0; i < copied.files.size(); ++i) {
    if (copied.files[i].sha256 != inventory_.files[i].sha256)
      throw make_digest_error(inventory_.files[i], copied.files[i].sha256);
  }
  on_read_(label_, inventory_.tree_sha256);
}

const Path& Tree::get_verified_root() const {
  if (auto errors = find_differences(); !errors.empty()) throw std::move(errors.front());
  on_read_(label_, inventory_.tree_sha256);
  return root_;
}

std::vector<Error> Tree::find_differences() const {
  // An archive or an artifact store may drop an empty directory.
  const Inventory actual = exists(root_) ? make_inventory(Directory(root_)) : Inventory{};
  std::vector<Error> errors;
  for (const auto& file : inventory_.files) {
    const FileRecord* current = actual.find(file.path.str());
    if (current == nullptr) {
      errors.push_back(make_error("packet.file_missing", file.path.str(), "was removed"));
    } else if (current->sha256 != file.sha256) {
      errors.push_back(make_digest_error(file, current->sha256));
    }
  }
  const auto report_added = [&](std::string_view path) {
    errors.push_back(make_setup_error("packet.unrecorded_file",
                                      fmt::format("{}{} is in no inventory", label_, path), "remove it"));
  };
  for (const auto& file : actual.files) {
    if (inventory_.find(file.path.str()) == nullptr) report_added(file.path.str());
  }
  for (const auto& entry : actual.skipped) report_added(entry.path);
  return errors;
}

}  // namespace referee::inline core
