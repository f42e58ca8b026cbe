#include "audit/documentation/absolute_paths.hpp"

#include <algorithm>

#include "audit/documentation/check_builder.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/documents.hpp"

namespace referee::audit {
namespace {

// Returns the one-based number of the first line of `code` with an absolute path outside a comment.
std::optional<std::size_t> find_absolute_path_line(std::string_view code) {
  // A string such as "/data/x.csv" after `,` or `+` is appended to another path, and a bare "/projects/" is
  // usually part of a URL.
  static const auto absolute_path = Regex::compile_jit(
      R"((?m)(?:(?s:(?<!\S)/\*.*?(?:\*/|\z))|(?:^[ \t]*+[*%]|(?<!\S)(?:#|//)).*+|[,+]\s*+f?["']/(?!Users/|home/))(*SKIP)(*FAIL)|)"
      R"((?<![^"'=(\s])(?:[A-Za-z]:[\\/]{1,2}[A-Za-z]{2}|\\{2}(?:\\{2})?[\w.-]{3,}\\{1,2}\w{2,}\$?\\|~/(?![.\s])|)"
      R"(/(?:Users|home|root|mnt|media|Volumes|scratch|data|srv|content|nfs|opt|var|net|work|projects?)/(?!["'])))");
  const RegexMatch match = absolute_path.match(code);
  if (!match) return std::nullopt;
  return std::ranges::count(code.substr(0, match.get_start()), '\n') + 1;
}

}  // namespace

PackageCheck check_absolute_paths(const PackageFiles& files) {
  constexpr CheckBuilder kCheck{"no-absolute-paths", "Portable paths"};
  std::vector<std::string> locations;
  const auto authored_files = files.list_authored_files();
  for (const FileRecord* file : authored_files) {
    const std::string& path = file->path.str();
    if (!is_code_file(path)) continue;
    const std::string text = to_utf8(files.read_text(*file));
    // The prose of a document and the stored output of a notebook are not code.
    const bool is_notebook = get_lowercase_extension(path) == ".ipynb";
    if (!find_absolute_path_line(languages::extract_code(path, text, is_notebook ? "python" : "r"))) continue;
    const auto line = is_notebook ? std::nullopt : find_absolute_path_line(text);
    locations.push_back(quote_name(path) + (line ? fmt::format(" line {}", *line) : ""));
  }
  if (locations.empty()) return kCheck.make_passed("No script has an absolute path.");
  return kCheck.make_flagged(
      fmt::format("There is an absolute path, which works only on the author's machine, in {}.",
                  format_count(locations.size(), "script")),
      ActionLevel::suggested,
      fmt::format("Make the absolute paths relative to the package: {}.", format_examples(locations)),
      locations);
}

}  // namespace referee::audit
