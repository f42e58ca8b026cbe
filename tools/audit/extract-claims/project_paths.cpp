#include "project_paths.hpp"

#include <utf8proc.h>
#include <cstdlib>
#include <map>
#include <memory>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

std::string normalize_to_nfc(const RelativePath& path) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> composed(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(path.str().c_str())), std::free);
  if (!composed) throw std::bad_alloc();
  return reinterpret_cast<const char*>(composed.get());
}

}  // namespace

void prefix_project_paths(const std::string& project_directory, ClaimsFile& file) {
  const auto add_prefix = [&](const RelativePath& path) {
    return RelativePath(project_directory + "/" + path.str());
  };
  if (file.paper) file.paper = add_prefix(*file.paper);
  if (auto& run = file.claims.run)
    run->cwd = run->cwd ? add_prefix(*run->cwd) : RelativePath(project_directory);
  for (auto& claim : file.claims.claims) claim.model.data = add_prefix(claim.model.data);
}

void resolve_unicode_forms(const Inventory& source, ClaimsFile& file) {
  std::multimap<std::string, const RelativePath*> paths_by_nfc;
  const auto resolve_path = [&](RelativePath& path) {
    if (source.find(path.str()) != nullptr) return;
    if (paths_by_nfc.empty()) {
      for (const auto& record : source.files)
        paths_by_nfc.emplace(normalize_to_nfc(record.path), &record.path);
    }
    const auto [first, last] = paths_by_nfc.equal_range(normalize_to_nfc(path));
    if (std::distance(first, last) == 1) path = *first->second;
  };
  if (file.paper) resolve_path(*file.paper);
  for (auto& claim : file.claims.claims) resolve_path(claim.model.data);
}

const FileRecord* find_project_file(const Inventory& source, const AuditRequest& request,
                                    const std::vector<std::string_view>& names) {
  for (const auto relative_name : names) {
    const std::string name =
        (request.project_path ? request.project_path->str() + "/" : "").append(relative_name);
    if (const FileRecord* exact = source.find(name)) return exact;
    for (const auto& file : source.files) {
      if (file.path.str().size() == name.size() && to_lower(file.path.str()) == to_lower(name)) return &file;
    }
  }
  return nullptr;
}

}  // namespace referee::audit
