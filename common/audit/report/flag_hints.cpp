#include "audit/report/flag_hints.hpp"

#include <array>
#include <utility>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {

std::string remove_flag_hints(std::string text) {
  // Other text that contains a flag may quote the author's code, so only these exact phrases are replaced.
  static constexpr auto kReplacements = std::to_array<std::pair<std::string_view, std::string_view>>({
      {" Use `referee audit --install-dependencies`.", ""},
      {" with --install-dependencies, or:", " on the server:"},
      {" On the command line, `--run` names a command, and `referee verify` runs no code.", ""},
      {"name that with --paper", "upload that as the paper"},
      {"Name one with --paper", "Upload one as the paper"},
      {"give a readable one with --paper", "upload a readable one"},
      {", or raise --max-files", ""},
      {", or raise --max-bytes", ""},
  });
  static const Regex parenthesis_pattern(
      R"( \((?:--(?:timeout|max-[a-z]+)|[^()]*`--[a-z-]+` on the command line)\))");
  if (!text.contains("--")) return text;
  for (const auto& [hint, replacement] : kReplacements) text = replace_all(text, hint, replacement);
  while (const auto hint = parenthesis_pattern.search(text)) text = replace_all(text, *hint, "");
  return text;
}

void remove_nested_flag_hints(Json& document) {
  if (auto* text = document.get_if<std::string>()) {
    *text = remove_flag_hints(std::move(*text));
  } else if (auto* items = document.get_if<Json::Array>()) {
    for (Json& item : *items) remove_nested_flag_hints(item);
  } else if (auto* members = document.get_if<Json::Object>()) {
    for (auto& member : *members) remove_nested_flag_hints(member.second);
  }
}

}  // namespace referee::audit
