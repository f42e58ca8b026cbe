#include "paper/formats/latex_macro.hpp"

#include <algorithm>
#include <vector>

#include "core/base/text.hpp"

namespace referee::paper {

std::string LatexMacro::expand_call(LatexSource& call, std::size_t max_bytes) const {
  std::vector<std::string_view> arguments;
  if (default_argument)
    arguments.push_back(call.consume_optional_argument().value_or(LatexSource{*default_argument}).remaining);
  while (arguments.size() < parameter_count) arguments.push_back(call.consume_argument().remaining);
  std::string text;
  for (std::size_t offset = 0; offset < body.size() && text.size() <= max_bytes; ++offset) {
    const auto index = static_cast<std::size_t>(body[offset + 1] - '1');
    if (body[offset] != '#' || index >= arguments.size()) {
      text += body[offset];
      continue;
    }
    text += arguments[index];
    ++offset;
  }
  return text;
}

LatexMacro LatexMacro::parse_definition(LatexSource& source, std::string_view defining_command) {
  LatexMacro macro;
  source.skip_space();
  if (defining_command == "let") {
    source.consume_character('=');
  } else if (defining_command.ends_with("def")) {
    macro.parameter_count =
        std::ranges::count(source.consume_bytes(source.remaining.find_first_of("{\n")).remaining, '#');
  } else if (defining_command.ends_with("DocumentCommand")) {
    LatexSource argument_types = source.consume_argument();
    for (argument_types.skip_space(); !argument_types.remaining.empty(); argument_types.skip_space()) {
      const std::string_view argument_type = argument_types.consume_argument().remaining;
      if (argument_type == "O" || argument_type == "o")
        macro.default_argument = argument_type == "O" ? argument_types.consume_argument().remaining : "";
      macro.parameter_count += argument_type == "+" ? 0 : 1;
    }
  } else if (const auto count = source.consume_optional_argument()) {
    macro.parameter_count = std::strtoul(std::string(count->remaining).c_str(), nullptr, 10);
    source.skip_space();
    if (const auto default_argument = source.consume_optional_argument())
      macro.default_argument = default_argument->remaining;
  }
  macro.parameter_count = std::min<std::size_t>(macro.parameter_count, 9);
  macro.body = source.consume_argument().remaining;
  macro.is_alias = defining_command == "let" && macro.body.starts_with('\\');
  return macro;
}

}  // namespace referee::paper
