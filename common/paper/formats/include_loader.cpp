#include "paper/formats/include_loader.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/fs/file.hpp"

namespace referee::paper {

IncludeLoader make_disk_include_loader(const Path& paper_path, const std::vector<Path>& root_directories) {
  return [paper_directory = absolute(paper_path).parent_path(),
          root_directories](const std::string& name) -> std::optional<std::string> {
    std::error_code error;
    const Path path = canonical(paper_directory / name, error);
    const auto contains_path = [&](const Path& root) {
      return path.native().starts_with((weakly_canonical(root) / "").native());
    };
    if (error || !is_regular_file(path) ||
        !std::ranges::contains(std::array{".tex", ".ltx", ".tab", ".txt"},
                               get_lowercase_extension(path.native())) ||
        std::ranges::none_of(root_directories, contains_path))
      return std::nullopt;
    return read_file(path, kMaxPaperBytes);
  };
}

}  // namespace referee::paper
