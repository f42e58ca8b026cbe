#include "audit/planning/placeholders.hpp"

#include <algorithm>

#include "audit/planning/paths.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

bool is_placeholder_path(std::string_view value) {
  static const auto placeholder = Regex::compile_jit(
      R"((?i)^(?:\W*|.*/)(?:path[/_ -]to[/_ -]|(?:your|insert|enter|change|replace|put|set)[/_ -](?:\w+[/_ -]){0,4}(?:path|dir|directory|folder)(?![a-z])))");
  static const auto file_or_sentence = Regex::compile_jit(R"(\w\.\w{1,7}$|[.:!?]\s*$|\\n)");
  return placeholder.match(value) && !file_or_sentence.match(value);
}

// Returns true if `value` is a relative path whose last component names no directory of the package or the
// script.
bool is_unknown_directory(const languages::Script& script, const Inventory& source,
                          const std::string& value) {
  const std::string normalized = languages::resolve_package_path("", to_forward_slashes(value)).value_or("");
  if (value.starts_with("...")) return true;
  if (is_absolute_path(value) || value.starts_with('~') || normalized.empty()) return false;
  const std::string component = to_lower(fmt::format("/{}/", get_base_name(normalized)));
  const bool may_be_created = script.skeleton.contains("dir.create(") || script.skeleton.contains("mkdir(") ||
                              script.skeleton.contains("makedirs(");
  if (may_be_created && std::ranges::count(script.strings, value, &languages::StringLiteral::value) > 1)
    return false;
  return std::ranges::none_of(
             source.files,
             [&](const FileRecord& file) { return to_lower("/" + file.path.str()).contains(component); }) &&
         std::ranges::none_of(source.empty_directories, [&](const RelativePath& path) {
           return to_lower("/" + path.str() + "/").contains(component);
         });
}

}  // namespace

std::string DirectoryPlaceholder::format_replacement(std::string_view directory) const {
  return prefix +
         write_json(fmt::format("/work{}{}{}", directory.empty() ? "" : "/", directory,
                                has_trailing_slash ? "/" : ""),
                    JsonLayout::line) +
         suffix;
}

std::vector<DirectoryPlaceholder> find_directory_placeholders(const languages::Script& script,
                                                              const Inventory& source) {
  static const auto change = Regex::compile_jit(
      R"re((\b(?:setwd|chdir)\(\s*(?:(?:dir|path)\s*=\s*)?)(?:r?(["'])([^"'\n]*)\2|([\w.]+))?(\s*\)))re");
  static const auto assignment = Regex::compile_jit(
      R"re((?<![\w.$])(([\w.]+)\s*(?:<-|=)\s*)r?(["'])([^"'\n]*)\3(?=[ \t\r]*(?:[\n;]|$)))re");
  static const auto directory_variable = Regex::compile_jit(R"((?i)dir|path|folder|root|home|base|wd|proj)");
  std::vector<DirectoryPlaceholder> placeholders;
  const auto needs_repair = [&](std::string_view value) {
    return trim(value).empty() || is_placeholder_path(value) ||
           is_unknown_directory(script, source, std::string(value));
  };
  std::set<std::string_view> changed_to;
  for (const RegexMatch& call : change.find_all(script.code)) {
    if (call.has_group(4)) {
      changed_to.insert(call[4]);
    } else if (needs_repair(call[3])) {
      placeholders.push_back({std::string(call[0]), std::string(call[1]), std::string(call[5])});
    }
  }
  for (const RegexMatch& match : assignment.find_all(script.code)) {
    const auto value = match[4];
    if (changed_to.contains(match[2]) ? needs_repair(value)
                                      : directory_variable.match(match[2]) && is_placeholder_path(value))
      placeholders.push_back({std::string(match[0]), std::string(match[1]), "",
                              value.empty() || value.ends_with('/') || value.ends_with('\\')});
  }
  return placeholders;
}

std::string encode_for_file(const languages::Script& script, const std::string& code) {
  if (get_lowercase_extension(script.path) != ".ipynb") return code;
  const std::string quoted = write_json(code, JsonLayout::line);
  return quoted.substr(1, quoted.rfind('"') - 1);
}

}  // namespace referee::audit
