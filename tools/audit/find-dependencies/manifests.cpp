#include "manifests.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "audit/dependencies/control_file.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "core/yaml/yaml.hpp"
#include "languages/scripts/script.hpp"

namespace referee::audit {
namespace {

// Returns the constraint without spaces, if it is one that both conda and pip can read.
std::optional<std::string> parse_constraint(std::string_view text) {
  static const Regex constraint(R"(^(?:(?:[<>]=?|[=!~]=)\d[\w.+!*-]{0,40}(?:,|$)){1,6}(?<!,)$)");
  std::string compact(text);
  std::erase_if(compact,
                [](char character) { return is_space(character) || character == '(' || character == ')'; });
  return constraint.search(compact) ? std::optional(compact) : std::nullopt;
}

void add_declaration(const std::string& language, std::string_view name, std::string_view constraint,
                     bool is_required, std::vector<Declaration>& declarations) {
  if (const auto library = Library::from_distribution(language, name))
    declarations.push_back(
        {.library = *library, .version = parse_constraint(constraint), .is_required = is_required});
}

// PEP 508. One that names a URL or a path may be another project than the index has under that name, and is
// left out.
void add_requirement(std::string_view line, bool is_required, std::vector<Declaration>& declarations) {
  static const Regex requirement(
      R"(^\s*([A-Za-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*([<>=!~(][^;#\\]*?)?\s*(?:;([^#]*))?(?:\s--hash.*|\\|#.*)?\s*$)");
  static const Regex other_platform(R"(==\s*["'](?:win32|darwin|Windows|Darwin|nt)["'])");
  static const Regex archive(R"(\.(?:whl|zip|gz)$)");
  if (const RegexMatch match = requirement.match(line);
      match && !other_platform.search(match[3]) && !archive.search(match[1]))
    add_declaration("python", match[1], match[2], is_required, declarations);
}

// A long list is probably the output of `pip freeze`, which includes libraries that the scripts do not need.
void demote_if_frozen(std::vector<Declaration>& declarations) {
  constexpr std::size_t kMaxHandWrittenCount = 40;
  for (auto& declaration : declarations)
    declaration.is_required = declaration.is_required && declarations.size() <= kMaxHandWrittenCount;
}

void read_requirements(const Tree& source, const std::string& path, int depth, bool is_required,
                       std::vector<Declaration>& declarations) {
  static const Regex include(R"(^\s*(-r|-c|--requirement|--constraint)[\s=]*(\S+))");
  const std::string text = source.read_document(path);
  if (text.contains('\0'))
    throw make_input_error("dependencies.bad_manifest", path + " is not UTF-8 text; it may be UTF-16",
                           "save it as UTF-8");
  const std::string unmarked = replace_all(text, "\xEF\xBB\xBF", "");
  for (const auto line : split(unmarked, '\n')) {
    const RegexMatch match = include.match(line);
    const auto included =
        match && depth < 3 && declarations.size() < 10'000
            ? languages::resolve_package_path(languages::get_parent_directory(path), match[2])
            : std::nullopt;
    if (included && source.get_inventory().find(*included) != nullptr)
      read_requirements(source, *included, depth + 1, is_required && match[1].contains("-r"), declarations);
    add_requirement(line, is_required, declarations);
  }
}

void read_renv_lock(const Json& lock, std::vector<Declaration>& declarations) {
  add_declaration("r", "R", "==" + lock["R"]["Version"].get_string(), false, declarations);
  for (const auto& [name, package] : lock["Packages"].get_members())
    add_declaration("r", name, "==" + package["Version"].get_string(), false, declarations);
}

void read_conda_environment(const YamlNode& document, std::vector<Declaration>& declarations) {
  static const Regex spec(R"(^(?:[^\s:]+::)?(r-(?=.))?([\w.-]+)\s*(=(?!=))?)");
  static const Regex build_suffix(R"((?<=[\w*])=[\w*]+$)");
  const YamlNode* dependencies = document.find("dependencies");
  if (dependencies == nullptr) return;
  for (const YamlNode& entry : dependencies->children) {
    if (const YamlNode* pip = entry.kind == YamlNode::Kind::map ? entry.find("pip") : nullptr) {
      for (const YamlNode& line : pip->children) add_requirement(line.text, true, declarations);
    }
    const RegexMatch match = spec.match(entry.text);
    if (!match) continue;
    // conda's `=1.2` means any 1.2.x, and a further `=` starts the name of a build.
    const std::string_view remainder = trim(std::string_view(entry.text).substr(match.get_end(2)));
    const std::string_view version =
        remainder.substr(0, remainder.size() - build_suffix.search(remainder).value_or("").size());
    const bool is_prefix = !version.empty() && (match.has_group(3) || is_digit(version[0]));
    std::string constraint(version);
    if (is_prefix)
      constraint = fmt::format("=={}{}", trim(version.substr(match.has_group(3) ? 1 : 0)),
                               version.ends_with('*') ? "" : ".*");
    const bool is_r = match.has_group(1) || match[2] == "r";
    const std::size_t count = declarations.size();
    add_declaration(is_r ? "r" : "python", is_r && (match[2] == "base" || match[2] == "r") ? "R" : match[2],
                    constraint, true, declarations);
    if (declarations.size() > count) declarations.back().is_conda_only = true;
  }
}

void add_requirements(const toml::node_view<const toml::node>& list, bool is_required,
                      std::vector<Declaration>& declarations) {
  if (const toml::array* array = list.as_array()) {
    for (const toml::node& item : *array)
      add_requirement(item.value_or(std::string_view()), is_required, declarations);
  }
}

// Poetry's `^1.2` and `~1.2` allow that version and some later ones.
std::string convert_poetry_constraint(std::string_view text) {
  static const Regex caret(R"(^\^((0\.\d+|\d+)[\w.]*)$|^~((\d+(?:\.\d+)?)[\w.]*)$)");
  if (const RegexMatch match = caret.match(text))
    return fmt::format(">={}{},=={}{}.*", match[1], match[3], match[2], match[4]);
  return fmt::format("{}{}", !text.empty() && is_digit(text[0]) ? "==" : "", text);
}

void read_pyproject(const toml::table& document, ManifestContents& contents) {
  const auto project = document["project"];
  const auto poetry = document["tool"]["poetry"];
  contents.project = Library::from_distribution(
      "python", project["name"].value_or(poetry["name"].value_or(std::string_view())));
  add_declaration("python", "python", project["requires-python"].value_or(std::string_view()), false,
                  contents.declarations);
  add_requirements(project["dependencies"], true, contents.declarations);
  add_requirements(document["build-system"]["requires"], true, contents.build_requirements);
  if (const toml::table* dependencies = poetry["dependencies"].as_table()) {
    for (const auto& [name, value] : *dependencies) {
      const auto version = value.is_table() ? value.at_path("version").value<std::string_view>()
                                            : value.value<std::string_view>();
      if (version)
        add_declaration("python", name.str(), convert_poetry_constraint(*version), true,
                        contents.declarations);
    }
  }
}

// uv.lock and poetry.lock.
void read_toml_lock(const toml::table& document, std::vector<Declaration>& declarations) {
  if (const toml::array* packages = document["package"].as_array()) {
    for (const toml::node& package : *packages)
      add_declaration("python", package.at_path("name").value_or(std::string_view()),
                      "==" + package.at_path("version").value_or(std::string()), false, declarations);
  }
}

toml::table parse_toml(std::string_view text, const std::string& path) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw make_input_error(
        "dependencies.bad_manifest",
        fmt::format("{}, line {}: {}", path, error.source().begin.line, error.description()), "correct it");
  }
}

}  // namespace

bool is_manifest(std::string_view path) {
  static const Regex name(
      R"((?i)^(?:renv\.lock|(?-i:DESCRIPTION)|requirements\.txt|pyproject\.toml|setup\.py|environment\.ya?ml|uv\.lock|poetry\.lock)$)");
  return name.search(get_base_name(path)).has_value();
}

ManifestContents read_manifest(const Tree& source, const std::string& path) {
  const std::string name = to_lower(get_base_name(path));
  const std::string text = source.read_document(path);
  ManifestContents contents;
  auto& declarations = contents.declarations;
  if (name == "renv.lock") {
    read_renv_lock(parse_json(text, path), declarations);
  } else if (name == "description") {
    const ControlRecord record = parse_control_file(text).front();
    declarations = list_r_requirements(record);
    contents.project = Library::from_distribution("r", get_field(record, "Package"));
  } else if (name == "requirements.txt") {
    read_requirements(source, path, 0, true, declarations);
    demote_if_frozen(declarations);
  } else if (name == "pyproject.toml") {
    read_pyproject(parse_toml(text, path), contents);
  } else if (name == "setup.py") {
    contents.project = Library::from_distribution(
        "python", Regex(R"(\bname\s*=\s*["']\K[^"']+)").search(text).value_or("project"));
  } else if (name.ends_with(".lock")) {
    read_toml_lock(parse_toml(text, path), declarations);
  } else {
    read_conda_environment(parse_yaml(text, path, AliasPolicy::expand), declarations);
    demote_if_frozen(declarations);
  }
  for (auto& declaration : declarations) declaration.file = path;
  return contents;
}

}  // namespace referee::audit
