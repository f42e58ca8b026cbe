#include "core/html/text_table.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::inline core {
namespace {

std::string escape_csv_cell(std::string_view text) {
  const std::string line = escape_control_characters(text);
  const std::string_view start = trim(line).substr(0, 1);
  const bool is_number =
      line.size() > 1 && line.find_first_not_of("0123456789.e-", 1) == std::string::npos && start == "-";
  const std::string safe =
      !start.empty() && std::string_view("=+-@").contains(start) && !is_number ? "'" + line : line;
  return safe.find_first_of("\",;") == std::string::npos ? safe : '"' + replace_all(safe, "\"", "\"\"") + '"';
}

std::string format_table_row(const std::vector<std::string>& cells, std::string (*escape)(std::string_view),
                             std::string_view separator) {
  std::vector<std::string> escaped;
  escaped.reserve(cells.size());
  for (const auto& cell : cells) escaped.push_back(escape(cell));
  return join(escaped, separator);
}

}  // namespace

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : escape_control_characters(text)) {
    if (std::string_view("\\`*_[]<>|&~#$!:@").contains({&c, 1})) escaped += '\\';
    escaped += c;
    // GitHub detects mentions, references and links after unescaping, so a word joiner is inserted to break
    // them.
    if (c == '@' || c == '#' || (c == '.' && escaped.ends_with("www.")) ||
        (c == '/' && escaped.ends_with(":/")))
      escaped += "&#8288;";
  }
  return escaped;
}

std::string TextTable::to_markdown() const {
  std::string text = "| " + format_table_row(header, escape_markdown, " | ") + " |\n|";
  for (std::size_t i = 0; i < header.size(); ++i) text += "---|";
  for (const auto& row : rows) text += "\n| " + format_table_row(row, escape_markdown, " | ") + " |";
  return text + '\n';
}

std::string TextTable::to_csv() const {
  std::string text = format_table_row(header, escape_csv_cell, ",") + '\n';
  for (const auto& row : rows) text += format_table_row(row, escape_csv_cell, ",") + '\n';
  return text;
}

}  // namespace referee::inline core
