#include "file_effects.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

bool is_input_string(const StatementEffects& effects, std::size_t index) {
  static const auto reader = Regex::compile_jit(
      R"((?:^| )(?:f?read[\w.]*|load\w*|import|source|sys\.source|scan|vroom|open|open_dataset|st_read|qread|genfromtxt|file\.exists|exists|list\.files|glob|include_graphics|stop|message|warning)(?: |$))");
  return index < effects.string_calls.size() && reader.search(effects.string_calls[index]);
}

bool writes_data(const StatementEffects& effects) {
  static const auto writer = Regex::compile_jit(
      R"(^(?:write[._](?!text$|lines$|bib$)[\w.]+|save(?:RDS|\.image|Workbook|txt|z|z_compressed|\.dta13)?|fwrite|export|dump|qsave|st_write|to_(?:csv|parquet|pickle|stata|excel|feather|hdf|file)|file\.(?:copy|rename)|copyfile|download\.file|urlretrieve|unzip|untar|extractall)$)");
  return std::ranges::any_of(effects.calls,
                             [](const std::string& name) { return writer.search(name).has_value(); });
}

std::string get_lowercase_name(std::string_view path) {
  return to_lower(path.substr(path.find_last_of("/\\") + 1));
}

struct ComputedName {
  std::string prefix;  // a substring of the path
  std::string suffix;
};

// Returns "t_" and ".csv" for "t_%s.csv" and for paste0("t_", name, ".csv"). Returns nullopt for a literal
// name.
std::optional<ComputedName> find_computed_name(const StatementEffects& effects, std::size_t index) {
  static const Regex placeholders(R"(^([^{%]*).*(?:\}|%[\d.]*[a-z]))");
  static const Regex concatenation(R"((?:^| )(?:paste0?|str_c)$)");
  static const Regex prefix(R"([\w-]+[_-]$)");
  const std::string name = get_lowercase_name(effects.strings[index]);
  if (const RegexMatch match = placeholders.match(name))
    return ComputedName{std::string(match[1]), name.substr(match.get_end())};
  const std::string& calls = effects.string_calls[index];
  if (name.size() != effects.strings[index].size() ||
      (!std::string_view("._-").contains(name[0]) && !concatenation.search(calls)))
    return std::nullopt;
  const bool follows_sibling = index > 0 && effects.string_calls[index - 1] == calls;
  return ComputedName{follows_sibling ? to_lower(prefix.search(effects.strings[index - 1]).value_or("")) : "",
                      name};
}

bool has_file_extension(std::string_view text) {
  static const auto extension = Regex::compile_jit(R"(\.[A-Za-z]\w{0,7}$)");
  return extension.search(text).has_value();
}

}  // namespace

StatementEffects find_lexical_effects(const languages::Script& script) {
  static const auto token = Regex::compile_jit(R"(([\w.]*+)\s*+\(|\)|\x01)");
  static const auto assignment =
      Regex::compile_jit(R"((?m)^[ \t]*([A-Za-z.][\w.]*+)[^\n(=<]*(?:<<?-|%<>%|=(?!=)))");
  StatementEffects effects;
  std::vector<std::string> enclosing_calls;
  for (const RegexMatch& match : token.find_all(script.skeleton)) {
    if (match.has_group(1)) {
      const bool is_method = script.runner->language != "r";
      enclosing_calls.emplace_back(match[1].substr(is_method ? match[1].rfind('.') + 1 : 0));
      // Whether open() reads or writes is in an argument.
      if (enclosing_calls.back() == "open") enclosing_calls.back() = "open_in_any_mode";
      effects.calls.push_back(enclosing_calls.back());
    } else if (match[0] == ")") {
      if (!enclosing_calls.empty()) enclosing_calls.pop_back();
    } else if (effects.strings.size() < script.strings.size()) {
      effects.strings.push_back(script.strings[effects.strings.size()].value);
      effects.string_calls.push_back(
          join(std::span(enclosing_calls).last(std::min<std::size_t>(enclosing_calls.size(), 8)), " "));
    }
  }
  for (const RegexMatch& match : assignment.find_all(script.skeleton))
    effects.writes.emplace_back(
        match[1].substr(0, script.runner->language == "r" ? match[1].size() : match[1].find('.')));
  return effects;
}

FileNameIndex::FileNameIndex(std::vector<std::string> files, std::span<const std::string> data_extensions)
    : data_extensions_(data_extensions) {
  for (auto& path : files) {
    const std::string directory = to_lower(languages::get_parent_directory(path));
    for (const auto part : split(directory, '/')) {
      if (!part.empty()) directory_names_.emplace(part);
    }
    std::string name = get_lowercase_name(path);
    paths_by_name_.emplace(std::move(name), std::move(path));
  }
}

std::vector<std::string> FileNameIndex::find_named_files(const StatementEffects& effects,
                                                         bool is_input) const {
  std::vector<std::string> paths;
  for (std::size_t index = 0; index < effects.strings.size(); ++index) {
    const auto [first, last] = paths_by_name_.equal_range(get_lowercase_name(effects.strings[index]));
    if (first == last || is_input_string(effects, index) != is_input) continue;
    // Of several files with that name, the string's own directory selects some.
    const std::string directory = get_lowercase_name(languages::get_parent_directory(effects.strings[index]));
    const auto is_in_directory = [&](const auto& entry) {
      return get_lowercase_name(languages::get_parent_directory(entry.second)) == directory;
    };
    const bool is_selective =
        directory_names_.contains(directory) && std::any_of(first, last, is_in_directory);
    for (auto entry = first; entry != last; ++entry) {
      if (!is_selective || is_in_directory(*entry)) paths.push_back(entry->second);
    }
  }
  return paths;
}

std::vector<std::string> FileNameIndex::find_possible_outputs(const StatementEffects& effects,
                                                              std::span<const std::string> variables) const {
  StatementEffects named = effects;
  named.string_calls.resize(named.strings.size());
  const bool is_writer = writes_data(effects) || std::ranges::contains(effects.calls, "open_for_writing");
  if (is_writer) named.strings.append_range(variables);
  named.string_calls.resize(named.strings.size());
  std::vector<std::string> paths = find_named_files(named, false);
  if (std::ranges::contains(effects.calls, "setwd") || std::ranges::contains(effects.calls, "chdir")) {
    for (const auto& [name, path] : paths_by_name_) {
      if (paths_by_name_.count(name) > 1) paths.push_back(path);
    }
  }
  if (is_writer) paths.append_range(find_computed_outputs(named));
  return paths;
}

std::vector<std::string> FileNameIndex::find_computed_outputs(const StatementEffects& effects) const {
  std::vector<ComputedName> names;
  std::set<std::string> directories;
  bool has_data_file_name = false;
  for (std::size_t index = 0; index < effects.strings.size(); ++index) {
    if (is_input_string(effects, index)) continue;
    const std::string text = to_lower(replace_all(effects.strings[index], "\\", "/"));
    for (const auto part : split(text, '/')) {
      if (directory_names_.contains(part)) directories.insert(fmt::format("/{}/", part));
    }
    if (!has_file_extension(text)) continue;
    has_data_file_name =
        has_data_file_name || std::ranges::contains(data_extensions_, text.substr(text.rfind('.')));
    if (auto name = find_computed_name(effects, index)) names.push_back(std::move(*name));
  }
  if (!has_data_file_name && writes_data(effects)) {
    for (const auto& extension : data_extensions_) names.push_back({.suffix = extension});
  }

  std::vector<std::string> paths;
  for (const auto& [name, path] : paths_by_name_) {
    const auto is_match = [&](const ComputedName& computed) {
      return name.ends_with(computed.suffix) && to_lower(path).contains(computed.prefix);
    };
    if (std::ranges::none_of(names, is_match)) continue;
    const std::string rooted = "/" + to_lower(path);
    if (directories.empty() ||
        std::ranges::any_of(directories, [&](const std::string& part) { return rooted.contains(part); }))
      paths.push_back(path);
  }
  return paths;
}

}  // namespace referee::audit
