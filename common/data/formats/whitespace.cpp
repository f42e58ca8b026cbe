#include "data/formats/whitespace.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "data/formats/csv_layout.hpp"
#include "data/parsing/csv_scanner.hpp"

namespace referee::data {
namespace {

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

// Returns the length of the field at the start of `text`. A field that starts with a quote may contain
// spaces.
std::size_t measure_field(std::string_view text) {
  const bool is_quoted = text.starts_with('"');
  bool is_inside_quotes = false;
  std::size_t length = 0;
  for (;
       length < text.size() && !is_line_break(text[length]) && (is_inside_quotes || !is_space(text[length]));
       ++length) {
    if (is_inside_quotes && text.substr(length).starts_with("\\\""))
      ++length;
    else if (is_quoted && text[length] == '"')
      is_inside_quotes = !is_inside_quotes;
  }
  return length;
}

// NumPy writes its header as a comment.
std::vector<std::string> parse_column_names(std::vector<std::string_view> fields) {
  if (!fields.empty() && fields[0].starts_with('#')) {
    fields[0].remove_prefix(1);
    if (fields[0].empty()) fields.erase(fields.begin());
  }
  std::vector<std::string> names;
  names.reserve(fields.size());
  std::string buffer;
  for (const auto field : fields) names.emplace_back(unquote_field(field, buffer));
  return names;
}

// Returns the field counts of the first few rows of `body` that are not blank.
std::vector<std::size_t> sample_field_counts(std::string_view body) {
  constexpr std::size_t kSampleSize = 5;
  std::vector<std::size_t> counts;
  while (!body.empty() && counts.size() < kSampleSize) {
    if (const std::size_t count = consume_whitespace_fields(body).size(); count > 0) counts.push_back(count);
  }
  return counts;
}

}  // namespace

std::vector<std::string_view> consume_whitespace_fields(std::string_view& text) {
  std::vector<std::string_view> fields;
  while (!text.empty() && !is_line_break(text.front())) {
    const std::size_t length = measure_field(text);
    if (length > 0) fields.push_back(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return fields;
}

std::optional<WhitespaceLayout> find_whitespace_layout(std::string_view prefix,
                                                       const ColumnSelection& selection) {
  constexpr std::size_t kMaxHeaderLine = 50;
  std::size_t best_match_count = selection.count_matches(detect_csv_layout(prefix, selection).header);
  std::optional<WhitespaceLayout> best;
  std::optional<WhitespaceLayout> ragged;
  std::string_view remainder = prefix.substr(prefix.starts_with("\ufeff") ? 3 : 0);
  for (std::size_t line = 0; line <= kMaxHeaderLine && best_match_count < selection.column_names.size();
       ++line) {
    auto names = parse_column_names(consume_whitespace_fields(remainder));
    const std::size_t match_count = selection.count_matches(Header(names));
    if (match_count <= best_match_count) continue;
    const auto field_counts = sample_field_counts(remainder);
    // As in R's read.table, one extra field in every row is a row name.
    const bool has_row_names = std::ranges::count(field_counts, names.size() + 1) == std::ssize(field_counts);
    if (has_row_names) names.emplace(names.begin());
    const bool rows_match = 2 * std::ranges::count(field_counts, names.size()) > std::ssize(field_counts);
    WhitespaceLayout layout{Header(std::move(names)), line, prefix.size() - remainder.size()};
    if (rows_match) {
      best_match_count = match_count;
      best = std::move(layout);
    } else if (match_count > 1 && best_match_count == 0) {
      ragged = std::move(layout);
    }
  }
  return best ? best : ragged;
}

std::string convert_to_tab_separated(std::string_view text, const WhitespaceLayout& layout) {
  std::string converted(layout.header_line, '\n');
  converted.reserve(text.size());
  for (const auto& name : layout.header.get_names())
    converted += '"' + replace_all(name, "\"", "\"\"") + "\"\t";
  converted.back() = '\n';
  for (text.remove_prefix(layout.body_offset); !text.empty();) {
    const auto fields = consume_whitespace_fields(text);
    for (const auto field : fields) {
      // write.table escapes a quote with a backslash.
      if (field.starts_with('"'))
        converted += replace_all(field, "\\\"", "\"\"");
      else
        converted += field;
      converted += '\t';
    }
    if (!fields.empty()) converted.pop_back();
    converted += '\n';
  }
  return converted;
}

}  // namespace referee::data
