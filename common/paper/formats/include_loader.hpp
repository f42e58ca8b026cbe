// Access to the files that a LaTeX paper includes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/environment.hpp"

namespace referee::paper {

// The size limit of a paper, and of each file that it includes.
inline constexpr std::uint64_t kMaxPaperBytes = std::uint64_t{100} << 20;

// Returns the contents of an included file, by its `path` relative to the paper's directory, or `nullopt` if
// it is unavailable.
using IncludeLoader = std::function<std::optional<std::string>(const std::string& path)>;
// Returns a loader that reads only .tex, .ltx, .tab and .txt files that, after resolving symbolic links, are
// inside one of `root_directories`.
IncludeLoader make_disk_include_loader(const Path& paper_path, const std::vector<Path>& root_directories);

}  // namespace referee::paper
