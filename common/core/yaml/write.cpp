#include "core/yaml/write.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::inline core {
namespace {

bool needs_escapes(std::string_view text) {
  static const Regex special(R"([\p{C}\p{Zl}\p{Zp}])");
  return special.search(text).has_value();
}

bool is_plain(std::string_view text) {
  static const Regex safe(R"(^\p{L}(?:[^:#,?\[\]{}]*[^:#,?\[\]{} ])?$)");
  static const Regex other_type("^(?i:y|n|yes|no|on|off|true|false|null)$");
  return safe.search(text) && !other_type.search(text) && !needs_escapes(text);
}

std::string format_double_quoted(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::string_view remainder = text;
    const std::int32_t point = take_code_point(text);
    const std::string_view character = remainder.substr(0, remainder.size() - text.size());
    if (point == '"' || point == '\\') quoted += '\\';
    if (point == '\n') {
      quoted += "\\n";
    } else {
      quoted += needs_escapes(character) ? fmt::format("\\U{:08x}", point) : std::string(character);
    }
  }
  return quoted + '"';
}

bool is_collection(const Json& value) { return !value.get_items().empty() || !value.get_members().empty(); }

}  // namespace

std::string format_yaml_scalar(const Json& value, char quote) {
  const auto* text = value.get_if<std::string>();
  if (text == nullptr) return write_json(value, JsonLayout::line);
  if (quote == '\'' && !needs_escapes(*text)) return "'" + replace_all(*text, "'", "''") + "'";
  return quote != '"' && is_plain(*text) ? *text : format_double_quoted(*text);
}

std::string format_yaml_flow(const Json& value, char quote) {
  if (!is_collection(value)) return format_yaml_scalar(value, quote);
  std::vector<std::string> parts;
  for (const auto& item : value.get_items()) parts.push_back(format_yaml_flow(item, quote));
  for (const auto& [key, item] : value.get_members())
    parts.push_back(format_yaml_scalar(key) + ": " + format_yaml_flow(item, quote));
  return fmt::format(fmt::runtime(value.get_items().empty() ? "{{{}}}" : "[{}]"), join(parts, ", "));
}

std::string format_yaml_member_value(const Json& value, std::size_t indent) {
  const std::string margin(indent + 2, ' ');
  std::string text;
  for (const auto& item : value.get_items()) text += '\n' + format_yaml_item(item, indent + 2);
  for (const auto& [key, item] : value.get_members())
    text +=
        fmt::format("\n{}{}:{}", margin, format_yaml_scalar(key), format_yaml_member_value(item, indent + 2));
  if (!text.empty()) return text;

  const std::string& string_value = value.get_string();
  if (!string_value.contains("\n") || trim(string_value) != string_value ||
      needs_escapes(replace_all(string_value, "\n", "")))
    return " " + format_yaml_scalar(value);
  for (const auto line : split(string_value, '\n'))
    text += fmt::format("\n{}{}", line.empty() ? "" : margin, line);
  return " |-" + text;
}

std::string format_yaml_item(const Json& value, std::size_t indent) {
  const std::string remainder = format_yaml_member_value(value, indent);
  return std::string(indent, ' ') + "- " + remainder.substr(remainder.find_first_not_of("\n "));
}

}  // namespace referee::inline core
