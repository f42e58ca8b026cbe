// The byte offsets of the values in a Stata file, which ReadStat does not expose. Rows have a fixed width.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace referee::audit {

struct StataLayout {
  struct Variable {
    std::size_t offset = 0;  // within a row
    char type = 's';         // byte, int, long, float, double or string
    std::size_t bytes = 0;
  };

  // Accepts little-endian formats 114 to 118. Throws an input error for any other file.
  explicit StataLayout(std::string_view file);

  // Returns nullopt for a string or a missing value.
  [[nodiscard]] static std::optional<double> parse_value(const Variable& variable, std::string_view raw);

  std::vector<std::string> names;
  std::vector<Variable> variables;
  std::size_t row_count = 0;
  std::size_t row_bytes = 0;
  std::size_t data_offset = 0;
};

}  // namespace referee::audit
