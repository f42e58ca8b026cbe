#include "data/table.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::data {
namespace {

// Case-folds `name`, and replaces ASCII punctuation and spaces with dots, like R's make.names().
std::string make_lookup_key(std::string_view name) {
  std::string key = fold_case(collapse_whitespace(name));
  for (char& c : key) {
    if (!is_letter(c) && !is_digit(c) && static_cast<unsigned char>(c) < 0x80) c = '.';
  }
  return key;
}

}  // namespace

Column make_column(Column::Kind kind, Numbers values, std::vector<std::string> levels) {
  return {.kind = kind,
          .values = std::make_shared<const Numbers>(std::move(values)),
          .levels = std::move(levels)};
}

Header::Header(std::vector<std::string> names) : names_(std::move(names)) {
  constexpr std::size_t kMaxNameBytes = 1000;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (names_[i].size() <= kMaxNameBytes)
      indexes_by_key_.emplace(make_lookup_key(names_[i] = to_utf8(names_[i])), i);
  }
}

std::vector<std::size_t> Header::find_indexes(const std::string& name) const {
  std::vector<std::size_t> exact_matches;
  std::vector<std::size_t> inexact_matches;
  for (auto [entry, end] = indexes_by_key_.equal_range(make_lookup_key(name)); entry != end; ++entry)
    (names_[entry->second] == name ? exact_matches : inexact_matches).push_back(entry->second);
  return exact_matches.empty() ? inexact_matches : exact_matches;
}

std::vector<std::size_t> ColumnSelection::find_indexes(const Header& header) const {
  std::set<std::size_t> indexes;
  for (const auto& name : column_names) {
    for (std::size_t index = 0; name == kAllColumns && index < header.get_names().size(); ++index) {
      if (!header.get_names()[index].empty()) indexes.insert(index);
    }
    for (const std::size_t index : header.find_indexes(name)) indexes.insert(index);
  }
  return {indexes.begin(), indexes.end()};
}

std::size_t ColumnSelection::count_matches(const Header& header) const {
  return static_cast<std::size_t>(std::ranges::count_if(column_names, [&](const auto& name) {
    return name == kAllColumns || !header.find_indexes(name).empty();
  }));
}

std::size_t ColumnSelection::select_table(std::string_view file_name,
                                          std::span<const std::string> table_names,
                                          const std::function<Header(std::size_t)>& read_header) const {
  if (table_names.empty())
    throw make_input_error("data.malformed", fmt::format("{} contains no table", file_name),
                           "name another file");
  if (table_name) {
    const auto indexes = Header({table_names.begin(), table_names.end()}).find_indexes(*table_name);
    if (indexes.size() == 1) return indexes.front();
    throw make_input_error("data.missing", fmt::format("{} has no table `{}`", file_name, *table_name),
                           format_suggestion(*table_name, table_names));
  }
  std::vector<std::size_t> match_counts(table_names.size());
  for (std::size_t i = 0; i < table_names.size() && table_names.size() > 1; ++i)
    match_counts[i] = count_matches(read_header(i));
  const auto best = std::ranges::max_element(match_counts);
  if (*best > 0 && std::ranges::count(match_counts, *best) > 1)
    throw make_input_error("data.ambiguous_table",
                           fmt::format("more than one table of {} has the claim's columns", file_name),
                           "say which with `table`; its tables are " + format_truncated_list(table_names));
  return static_cast<std::size_t>(best - match_counts.begin());
}

std::string Table::describe_row(std::size_t row) const {
  const std::uint64_t line = locate_row(row).line;
  return line > 0 ? fmt::format("line {} of {}", line, name) : fmt::format("row {} of {}", row + 1, name);
}

}  // namespace referee::data
