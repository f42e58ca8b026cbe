#include "audit/documentation/package_files.hpp"

#include <algorithm>

#include "core/fs/file.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {

std::string PackageFiles::read_text(const FileRecord& file) const {
  return file.bytes > kMaxDocumentBytes ? "" : read_file(file);
}

std::vector<const FileRecord*> PackageFiles::list_authored_files() const {
  static const auto generated = Regex::compile_jit(
      R"((?:^|/)(?:\.|~\$|(?:node_modules|packrat|renv|site-packages|venv|__MACOSX|__pycache__|_extensions|_freeze|_site|)"
      R"(_book|site_libs|[^/]*_cache)/|(?:libs|deps|[^/]*_files)/.*\.js$)|\.min\.js$)");
  std::vector<const FileRecord*> files;
  for (const FileRecord& file : inventory.files) {
    if ((file.path.str().starts_with(project) || is_top_level(file)) && !generated.match(file.path.str()))
      files.push_back(&file);
  }
  return files;
}

bool PackageFiles::is_top_level(const FileRecord& file) const {
  const std::string& path = file.path.str();
  return path.find('/', path.starts_with(project) ? project.size() : 0) == std::string::npos;
}

bool is_code_file(std::string_view path) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".r", ".rmd", ".qmd", ".rnw", ".py", ".js", ".mjs", ".cjs", ".sh",
                                       ".do", ".m", ".jl", ".ipynb", ".sas", ".sps"});
  return std::ranges::contains(kExtensions, get_lowercase_extension(path));
}

}  // namespace referee::audit
