// Typed access to one mapping of claims.yaml, with errors that give the file name and line.
#pragma once

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/json/record.hpp"
#include "core/yaml/yaml.hpp"

namespace referee::audit {

// Returns a scalar's text in backticks, or the kind of any other `node`, for an error message.
inline std::string describe_yaml_value(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::scalar) return fmt::format("`{}`", truncate_utf8(node.text, 100));
  if (node.kind == YamlNode::Kind::null) return "no value";
  return fmt::format("a {} of size {}", node.kind == YamlNode::Kind::list ? "list" : "mapping",
                     node.children.size());
}

class YamlSection {
 public:
  // Throws claims.invalid unless `node` is a mapping or null whose keys, ignoring case, are distinct and in
  // `allowed_keys`. `title` names it in errors. `node`, `file_name` and `title` must outlive this object.
  YamlSection(const YamlNode& node, std::string_view file_name, std::string_view title,
              const std::vector<std::string>& allowed_keys)
      : node_(node), file_name_(file_name), title_(title) {
    if (node.kind != YamlNode::Kind::map && node.kind != YamlNode::Kind::null) {
      throw make_error(
          node,
          fmt::format("{} is not a set of `key: value` lines, got {}", title, describe_yaml_value(node)),
          "its keys are " + join(allowed_keys, ", "));
    }
    for (const auto& member : node.children) {
      const std::string key = to_lower(member.key);
      if (!std::ranges::contains(allowed_keys, key))
        throw make_error(member, fmt::format("{} has the unknown key `{}`", title, member.key),
                         format_suggestion(key, allowed_keys));
      if (!members_.emplace(key, &member).second)
        throw make_error(member, fmt::format("the key `{}` appears twice", key), "keep one");
    }
  }

  [[nodiscard]] Error make_error(const YamlNode& node, std::string_view problem, std::string next_action,
                                 std::string code = "claims.invalid") const {
    return make_input_error(std::move(code), fmt::format("{} line {}: {}", file_name_, node.line, problem),
                            std::move(next_action));
  }

  // Returns null if `key` is absent or has no value.
  [[nodiscard]] const YamlNode* find_member(const std::string& key) const {
    const auto found = members_.find(key);
    return found == members_.end() || found->second->kind == YamlNode::Kind::null ? nullptr : found->second;
  }
  [[nodiscard]] const YamlNode& require_member(const std::string& key) const {
    const YamlNode* member = find_member(key);
    if (member == nullptr) throw make_error(node_, fmt::format("{} has no `{}`", title_, key), "add it");
    return *member;
  }

  // Returns the trimmed text of `member`, which must be a scalar.
  [[nodiscard]] std::string get_text(const YamlNode& member) const {
    if (member.kind != YamlNode::Kind::scalar)
      throw make_error(
          member, fmt::format("`{}` must be a single value, got {}", member.key, describe_yaml_value(member)),
          "write one, in quotes if it has brackets");
    // Text pasted from a paper often contains no-break spaces.
    return std::string(trim(replace_all(member.text, "\u00a0", " ")));
  }
  [[nodiscard]] std::optional<std::string> find_text(const std::string& key) const {
    const YamlNode* member = find_member(key);
    return member != nullptr ? std::optional(get_text(*member)) : std::nullopt;
  }

  // Throws claims.path_escapes unless `member` is a relative path inside the package.
  [[nodiscard]] RelativePath get_path(const YamlNode& member) const {
    if (auto relative_path = normalize_relative_path(get_text(member))) return *relative_path;
    throw make_error(member, fmt::format("`{}` is not a path inside the package", member.text),
                     "give it relative to the package's directory", "claims.path_escapes");
  }

  // Returns the items of a list, or the comma-separated parts of a scalar.
  [[nodiscard]] std::vector<std::string> get_list(const YamlNode& member) const {
    std::vector<std::string> items;
    items.reserve(member.children.size());
    for (const auto& item : member.children) items.push_back(get_text(item));
    if (member.kind == YamlNode::Kind::list) return items;
    const std::string text = get_text(member);
    for (const auto part : split(text, ',')) items.emplace_back(trim(part));
    return items;
  }

  // Returns the enumerator that `key` names, ignoring case, or `fallback` if `key` is absent.
  template <class Enum>
  [[nodiscard]] Enum get_enum(const std::string& key, Enum fallback) const {
    const YamlNode* member = find_member(key);
    if (member == nullptr) return fallback;
    const auto names = list_enum_names<Enum>();
    const auto found = std::ranges::find(names, to_lower(get_text(*member)), to_lower);
    if (found == names.end())
      throw make_error(*member, fmt::format("`{}` cannot be `{}`", key, member->text),
                       "the choices are " + join(names, ", "));
    return static_cast<Enum>(found - names.begin());
  }

 private:
  const YamlNode& node_;
  std::string_view file_name_;
  std::string_view title_;
  std::map<std::string, const YamlNode*> members_;
};

}  // namespace referee::audit
