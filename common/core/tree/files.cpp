#include "core/tree/files.hpp"

#include <algorithm>

#include "core/hash/sha256.hpp"

namespace referee::inline core {

FileMap read_files(const Directory& directory, const TreeLimits& limits) {
  const Inventory listed = list_files(directory, limits);
  if (!listed.skipped.empty()) {
    throw make_setup_error("input.not_a_file",
                           fmt::format("{} is not a regular file",
                                       (directory.get_path() / listed.skipped.front().path).native()),
                           "remove it");
  }
  FileMap files;
  for (const auto& file : listed.files)
    files[file.path.str()] = read_all(directory.open_file(file.path), file.path.str(), limits.max_bytes);
  return files;
}

void write_files(const Directory& directory, const FileMap& files) {
  for (const auto& [name, bytes] : files)
    write_all(directory.create_file(RelativePath(name), false).get(), bytes, name);
}

FileMap select_files_under(const FileMap& files, std::string_view directory) {
  FileMap selected;
  for (auto entry = files.lower_bound(directory); entry != files.end() && entry->first.starts_with(directory);
       ++entry)
    selected[entry->first.substr(directory.size())] = entry->second;
  return selected;
}

TreeManifest::TreeManifest(const FileMap& files, std::string_view kind)
    : name(fmt::format("{}-manifest.json", kind)) {
  std::vector<FileRecord> records;
  for (const auto& [path, bytes] : files) {
    if (path != name)
      records.push_back({.path = RelativePath(path), .bytes = bytes.size(), .sha256 = compute_sha256(bytes)});
  }
  std::ranges::sort(records, is_path_less,
                    [](const FileRecord& file) -> const std::string& { return file.path.str(); });
  tree_sha256 = compute_tree_hash(records);
  document = Json::make_object({{"schema_version", 1},
                                {fmt::format("{}_tree_sha256", kind), tree_sha256},
                                {"files", make_tree_rows(records)}});
}

}  // namespace referee::inline core
