#include "reported.hpp"

#include <algorithm>

#include "audit/schema/claims.hpp"
#include "core/regex/regex.hpp"
#include "section.hpp"

namespace referee::audit {
namespace {

using ReportedFields = std::map<std::string, std::string>;

std::vector<std::string> split_number_pair(const YamlSection& section, const YamlNode& member) {
  std::vector<std::string> parts;
  if (member.kind == YamlNode::Kind::list) parts = section.get_list(member);
  const std::string text = parts.empty() ? section.get_text(member) : "";
  const std::string_view unbracketed = Regex(R"(^[\[(]?\K[^\[\]()]*)").search(text).value_or("");
  for (const auto* separator_pattern : {";", R"(\sto\s)", R"(,\s)", R"((?<=\d)\s*[–—]\s*|(?<=\d)-)", ","}) {
    const auto separator = parts.empty() ? Regex(separator_pattern).search(unbracketed) : std::nullopt;
    if (separator)
      parts = {std::string(trim({unbracketed.begin(), separator->begin()})),
               std::string(trim({separator->end(), unbracketed.end()}))};
  }
  if (parts.size() == 2) return parts;
  throw section.make_error(
      member, fmt::format("`{}` must be two numbers, got {}", member.key, describe_yaml_value(member)),
      "write it like \"[1.2, 3.4]\"");
}

ReportedFields parse_fields(const YamlSection& section, const YamlNode& member, bool has_two_df) {
  const std::string key = to_lower(member.key);
  if (key == "ci" ||
      (key == "df" && (member.kind == YamlNode::Kind::list || (has_two_df && member.text.contains(","))))) {
    const auto parts = split_number_pair(section, member);
    return key == "ci" ? ReportedFields{{"ci_low", parts[0]}, {"ci_high", parts[1]}}
                       : ReportedFields{{"df", join(parts, ", ")}};
  }
  const std::string text = replace_all(section.get_text(member), "∗", "*");
  if (key == "p" && std::ranges::contains(std::array{"ns", "n.s."}, to_lower(text))) return {{key, "> .05"}};
  if (key == "stars")
    return {{key, std::ranges::contains(std::array{"none", "ns", "n.s.", "0"}, to_lower(text)) ? "" : text}};
  const std::size_t stars_offset = text.find_last_not_of('*') + 1;
  if (stars_offset == text.size()) return {{key, text}};
  return {{key, std::string(trim(text.substr(0, stars_offset)))}, {"stars", text.substr(stars_offset)}};
}

}  // namespace

ReportedFields read_reported(const YamlNode& node, std::string_view file_name, bool has_two_df) {
  auto keys = list_enum_names<paper::Field>();
  keys.emplace_back("ci");
  const YamlSection section(node, file_name, "`reported`", keys);
  ReportedFields reported;
  for (const auto& member : node.children) {
    if (member.kind == YamlNode::Kind::null)
      throw section.make_error(member, fmt::format("`{}` has no value", member.key),
                               "give the printed number, or remove the key");
    for (const auto& field : parse_fields(section, member, has_two_df)) {
      if (const std::string& stored = reported.insert(field).first->second; stored != field.second)
        throw section.make_error(
            member,
            fmt::format("`{}` is given twice, as `{}` and as `{}`", field.first, stored, field.second),
            "keep one");
      try {
        paper::parse_reported_values({field});
      } catch (const Error& error) {
        throw section.make_error(member, error.summary, error.next_action, error.code);
      }
    }
  }
  if (reported.empty())
    throw section.make_error(node, "`reported` is empty", "give at least one printed number");
  return reported;
}

}  // namespace referee::audit
