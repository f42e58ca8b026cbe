#include "stats/design/model_frame.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::stats {

Error make_no_response_error() {
  return make_input_error("model.no_response", "the formula has nothing before `~`", "write it like y ~ x");
}

data::SharedNumbers ModelFrame::select_rows(const data::SharedNumbers& by_table_row) const {
  if (uses_all_rows || !by_table_row) return by_table_row;
  data::Numbers values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = (*by_table_row)[rows[i]];
  return std::make_shared<const data::Numbers>(std::move(values));
}

SharedGroups ModelFrame::select_rows(const SharedGroups& by_table_row) const {
  return uses_all_rows ? by_table_row
                       : std::make_shared<const Groups>(select_group_rows(*by_table_row, rows));
}

data::SharedNumbers ModelFrame::select_numeric_response() const {
  if (data->responses.empty()) throw make_no_response_error();
  const data::Column& response = data->responses.front();
  if (response.kind != data::Column::Kind::factor) return select_rows(response.values);
  throw make_input_error(
      "model.text_response",
      fmt::format("the outcome holds text ({}), not numbers", format_truncated_list(response.levels, 3)),
      "recode it, for example as I(outcome == \"yes\")");
}

ModelFrame ModelFrame::make_refit_frame(std::span<const std::uint32_t> indexes) const {
  if (indexes.size() >= size())
    throw make_input_error("model.no_rows",
                           fmt::format("no row is left after removing {} of the model's {}", indexes.size(),
                                       format_count(size(), "row")),
                           "check the `subset`");
  data::Indexes removed(indexes.begin(), indexes.end());
  std::ranges::sort(removed);
  ModelFrame remainder{.data = data,
                       .group = group,
                       .is_refit = true,
                       .rows = data::Indexes(size() - removed.size()),
                       .omitted_rows = omitted_rows,
                       .levels = levels};
  for (std::size_t index = 0, removed_count = 0; index < size(); ++index) {
    const auto table_row = static_cast<std::uint32_t>(get_table_row(index));
    if (removed_count < removed.size() && removed[removed_count] == index) {
      remainder.omitted_rows.push_back(table_row);
      ++removed_count;
    } else {
      remainder.rows[index - removed_count] = table_row;
    }
  }
  return remainder;
}

ModelFrame ModelFrame::exclude_rows(std::span<const std::uint32_t> indexes) const {
  ModelFrame remainder = make_refit_frame(indexes);
  remainder.is_refit = false;
  remainder.update_levels();
  return remainder;
}

void ModelFrame::update_levels() {
  std::vector<std::vector<std::size_t>> codes_by_variable;
  for (const data::Column& variable : data->variables) {
    auto& codes = codes_by_variable.emplace_back();
    if (variable.kind == data::Column::Kind::number) continue;
    std::vector<std::uint8_t> is_present(std::max<std::size_t>(variable.levels.size(), 2));
    for (std::size_t i = 0; i < size(); ++i)
      is_present[static_cast<std::size_t>(variable.at(get_table_row(i)))] = 1;
    for (std::size_t code = 0; code < is_present.size(); ++code) {
      if (is_present[code] != 0) codes.push_back(code);
    }
  }
  levels = std::make_shared<const std::vector<std::vector<std::size_t>>>(std::move(codes_by_variable));
}

}  // namespace referee::stats
