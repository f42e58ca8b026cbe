#include "error_message.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::audit {

std::string format_error_message(std::string_view message) {
  if (message.contains("Missing parentheses in call to"))
    return "it is written for Python 2. Convert it with 2to3.";
  return truncate_utf8(collapse_whitespace(replace_all(to_utf8(message), "/work/", "")), 400);
}

std::string find_error_message(std::string_view errors) {
  // An error's first line, and those that continue it up to a backtrace or the interpreter's closing words.
  static const Regex error(
      R"((?m)^[\w.]*(?:Error|Exception)\b.*(?:\n(?!Backtrace|Calls:|Execution halted|In addition|Quitting from|Traceback|make\b|\s+at |\s*$|[\w.]*Error\b).*){0,8})");
  // Only R's warning names the file.
  static const Regex unopened_file("cannot open (?:compressed )?file .*");
  static const Regex program_line(R"((?m)^(?!make\b|Execution halted)\s*\S.*)");
  const std::string tail = system::get_last_lines(errors, 100);
  if (const auto matches = error.find_all(tail); !matches.empty()) {
    const RegexMatch warning = unopened_file.match(tail, matches.back().get_start());
    return format_error_message(warning ? warning[0] : matches.back()[0]);
  }
  const auto lines = program_line.find_all(tail);
  return format_error_message(lines.empty() ? system::get_last_lines(tail, 1) : lines.back()[0]);
}

}  // namespace referee::audit
