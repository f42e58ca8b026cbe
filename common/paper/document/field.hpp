// The kinds of number that a printed result consists of.
#pragma once

#include "paper/document/printed.hpp"

namespace referee::paper {

enum class Field : std::uint8_t {
  estimate,
  std_error,
  statistic,
  p,
  n,
  df,
  df2,
  r_squared,
  adj_r_squared,
  within_r_squared,
  pseudo_r_squared,
  ci_low,
  ci_high,
  stars
};
REFEREE_ENUM(Field, "estimate", "std_error", "statistic", "p", "n", "df", "df2", "r_squared", "adj_r_squared",
             "within_r_squared", "pseudo_r_squared", "ci_low", "ci_high", "stars")
inline constexpr auto kFields = [] {
  std::array<Field, enum_names(Field{}).size()> fields{};
  for (std::size_t i = 0; i < fields.size(); ++i) fields.at(i) = static_cast<Field>(i);
  return fields;
}();
// Returns the name of `field` for use in a sentence, such as "standard error".
std::string_view get_field_title(Field field);
constexpr bool is_count(Field field) {
  return field == Field::n || field == Field::df || field == Field::df2 || field == Field::stars;
}

inline constexpr double kSignificanceLevel = 0.05;

struct ReportedValue {
  Field field;
  std::string text;
  PrintedNumber printed;
};
// Parses `reported`, printed numbers by field name, in the order of `kFields`. `df: "2, 54"` yields both df
// and df2, and `stars` yields the number of asterisks.
std::vector<ReportedValue> parse_reported_values(const std::map<std::string, std::string>& reported);

// An input file: part of the package, or supplied on the command line.
struct Document {
  std::string name;
  Digest sha256;
  REFEREE_RECORD(JsonField("name", name), JsonField("sha256", sha256))
};

}  // namespace referee::paper
