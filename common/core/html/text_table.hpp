// A table of untrusted text, escaped so that Markdown and spreadsheets do not interpret it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace referee::inline core {

struct TextTable {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;

  [[nodiscard]] std::string to_markdown() const;
  // Prefixes an apostrophe to each cell that a spreadsheet would evaluate as a formula.
  [[nodiscard]] std::string to_csv() const;
};

std::string escape_markdown(std::string_view text);

}  // namespace referee::inline core
