#include "core/tree/inventory.hpp"

#include <algorithm>
#include <limits>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"

namespace referee::inline core {
namespace {

bool is_inside(std::string_view path, std::string_view directory) {
  return path.size() > directory.size() && path.starts_with(directory) && path[directory.size()] == '/';
}

std::optional<std::string> find_skip_reason(const DirectoryEntry& entry) {
  if (entry.kind == EntryKind::link) return "it is a symbolic link, and links are never followed";
  if (entry.kind == EntryKind::special) return "it is a pipe, socket or device";
  if (!is_utf8(entry.path)) return "its name is not UTF-8";
  return std::nullopt;
}

auto find_lower_bound(const std::vector<FileRecord>& files, std::string_view path) {
  return std::ranges::lower_bound(files, path, is_path_less,
                                  [](const FileRecord& file) { return std::string_view(file.path.str()); });
}

}  // namespace

bool is_path_less(std::string_view a, std::string_view b) {
  const auto rank = [](char c) { return c == '/' ? 0 : static_cast<unsigned char>(c); };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

const FileRecord* Inventory::find(std::string_view path) const {
  const auto found = find_lower_bound(files, path);
  return found != files.end() && found->path.str() == path ? &*found : nullptr;
}

bool Inventory::has_directory(std::string_view path) const {
  const auto found = find_lower_bound(files, path);
  return (found != files.end() && is_inside(found->path.str(), path)) ||
         std::ranges::any_of(empty_directories, [&](const RelativePath& directory) {
           return directory.str() == path || is_inside(directory.str(), path);
         });
}

std::uint64_t Inventory::get_total_bytes() const {
  std::uint64_t total = 0;
  for (const auto& file : files) total += file.bytes;
  return total;
}

const SkippedEntry* Inventory::find_skipped_ancestor(std::string_view path) const {
  const auto found = std::ranges::find_if(
      skipped, [&](const SkippedEntry& entry) { return entry.path == path || is_inside(path, entry.path); });
  return found == skipped.end() ? nullptr : &*found;
}

Json make_tree_rows(std::span<const FileRecord> files) {
  Json rows = Json::make_array();
  for (const auto& file : files) {
    rows.push_back(Json::make_object({{"bytes", file.bytes}, {"path", file.path}, {"sha256", file.sha256}}));
  }
  return rows;
}

Digest compute_tree_hash(std::span<const FileRecord> files) {
  return compute_sha256(write_json(make_tree_rows(files), JsonLayout::tree));
}

void TreeLimits::check_totals(std::uint64_t file_count, std::uint64_t byte_count) const {
  if (file_count > max_files) {
    throw make_input_error("source.too_many_files",
                           fmt::format("the package has more than {} files", max_files),
                           "remove what the results do not need, or raise --max-files");
  }
  if (byte_count > max_bytes) {
    throw make_input_error("source.too_large", "the package is larger than " + format_bytes(max_bytes),
                           "remove what the results do not need, or raise --max-bytes");
  }
}

Inventory list_files(const Directory& directory, const TreeLimits& limits, const ExclusionFilter& exclude) {
  Inventory inventory;
  auto& empty_directories = inventory.empty_directories;
  std::uint64_t bytes = 0;
  directory.walk([&](const DirectoryEntry& entry) {
    auto reason = exclude ? exclude(entry) : std::nullopt;
    if (!reason) reason = find_skip_reason(entry);
    if (reason) {
      if (!reason->empty()) inventory.skipped.push_back({to_utf8(entry.path), *reason});
    } else {
      if (!empty_directories.empty() && is_inside(entry.path, empty_directories.back().str()))
        empty_directories.pop_back();
      if (entry.kind == EntryKind::directory) {
        empty_directories.emplace_back(entry.path);
      } else {
        inventory.files.push_back(
            {.path = RelativePath(entry.path), .bytes = entry.bytes, .executable = entry.executable});
        bytes += entry.bytes;
      }
    }
    limits.check_totals(inventory.files.size() + inventory.skipped.size() + empty_directories.size(), bytes);
    return !reason;
  });
  return inventory;
}

void hash_files(const Directory& directory, Inventory& inventory, const Directory* copy) {
  // SHA-256 is sequential, so for a file with most of the tree's bytes, an idle core reads ahead.
  const std::uint64_t read_ahead_threshold =
      std::max(std::uint64_t{32} << 20, inventory.get_total_bytes() / 3 * 2);
  parallel_for(inventory.files.size(), [&](std::size_t index) {
    FileRecord& file = inventory.files[index];
    const auto read = file.bytes > read_ahead_threshold ? read_chunks_ahead : read_chunks;
    const Fd source = directory.open_file(file.path);
    const Fd target = copy != nullptr ? copy->create_file(file.path, file.executable) : Fd();
    Sha256 hash;
    std::uint64_t bytes = 0;
    read(source, file.path.str(), [&](std::string_view chunk) {
      hash.update(chunk);
      if (target) write_all(target.get(), chunk, file.path.str());
      bytes += chunk.size();
    });
    file.bytes = bytes;
    file.sha256 = hash.finish();
  });
  if (copy != nullptr) {
    for (const auto& name : inventory.empty_directories) copy->create_directories(name.str());
  }
  inventory.tree_sha256 = compute_tree_hash(inventory.files);
}

Inventory make_inventory(const Directory& directory) {
  constexpr auto kUnlimited = std::numeric_limits<std::uint64_t>::max();
  Inventory inventory = list_files(directory, {.max_bytes = kUnlimited, .max_files = kUnlimited});
  hash_files(directory, inventory);
  return inventory;
}

}  // namespace referee::inline core
