// The full list of a tree's files, with their digests.
#pragma once

#include "core/fs/directory.hpp"
#include "core/json/record.hpp"

namespace referee::inline core {

struct FileRecord {
  RelativePath path;
  std::uint64_t bytes = 0;
  Digest sha256;
  bool executable = false;
  REFEREE_RECORD(JsonField("path", path), JsonField("bytes", bytes), JsonField("sha256", sha256),
                 JsonField("executable", executable))
};

// An entry that was excluded from an inventory. It is never followed, read or copied.
struct SkippedEntry {
  std::string path;
  std::string reason;
  REFEREE_RECORD(JsonField("path", path), JsonField("reason", reason))
};

struct Inventory {
  std::vector<FileRecord> files;  // sorted by is_path_less
  std::vector<RelativePath> empty_directories;
  std::vector<SkippedEntry> skipped;
  Digest tree_sha256;
  // The tree's original path, if its files were not copied into the packet.
  std::optional<std::string> location;
  REFEREE_RECORD(JsonField("files", files), JsonField("empty_folders", empty_directories),
                 JsonField("skipped", skipped), JsonField("tree_sha256", tree_sha256),
                 JsonField("location", location))

  [[nodiscard]] const FileRecord* find(std::string_view path) const;
  [[nodiscard]] bool has_directory(std::string_view path) const;
  [[nodiscard]] std::uint64_t get_total_bytes() const;
  // Returns the skipped entry that is `path` or one of its ancestors, or null.
  [[nodiscard]] const SkippedEntry* find_skipped_ancestor(std::string_view path) const;
};

// Compares paths segment by segment, so `a/z` precedes `a.txt`.
bool is_path_less(std::string_view a, std::string_view b);
// The tree hash is the SHA-256 of these rows, one {bytes, path, sha256} for each file.
Json make_tree_rows(std::span<const FileRecord> files);
Digest compute_tree_hash(std::span<const FileRecord> files);

struct TreeLimits {
  std::uint64_t max_bytes = std::uint64_t{50} << 30;
  std::uint64_t max_files = 500'000;
  REFEREE_RECORD(JsonField("bytes", max_bytes), JsonField("files", max_files))

  void check_totals(std::uint64_t file_count, std::uint64_t byte_count) const;
};

// Returns nullopt to include an entry, a reason to record it as skipped, or "" to omit it without a record.
using ExclusionFilter = std::function<std::optional<std::string>(const DirectoryEntry&)>;

// Lists `directory` without reading any file, so that exceeding `limits` fails early. Digests are left unset.
Inventory list_files(const Directory& directory, const TreeLimits& limits,
                     const ExclusionFilter& exclude = {});
// Sets the digests in `inventory`. If `copy` is not null, writes the hashed bytes there in the same pass.
void hash_files(const Directory& directory, Inventory& inventory, const Directory* copy = nullptr);
// Calls list_files without limits and then hash_files, for a tree that referee created.
Inventory make_inventory(const Directory& directory);

}  // namespace referee::inline core
