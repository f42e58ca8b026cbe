#include "stats/design/frame_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace referee::stats {

ModelFrameBuilder::ModelFrameBuilder(const data::Table& table) : table_(table) {
  if (table.row_count >= Groups::kNone)
    throw make_input_error("data.too_long", table.name + " has more than the limit of 4,294,967,294 rows",
                           "use fewer");
  statuses_.resize(table.row_count, RowStatus::used);
}

Error ModelFrameBuilder::make_row_error(std::string code, std::string_view problem, std::size_t row) const {
  return make_input_error(std::move(code), fmt::format("{} on {}", problem, table_.describe_row(row)),
                          "leave such rows out with `subset`, if the analysis did");
}

void ModelFrameBuilder::restrict_rows(const data::Column& condition) {
  for (std::size_t row = 0; row < statuses_.size(); ++row) {
    if (condition.at(row) != 1) statuses_[row] = RowStatus::outside_subset;
  }
}

data::Column ModelFrameBuilder::add_column(data::Column column, std::string_view name) {
  if (column.values->size() != table_.row_count)
    column.values = std::make_shared<const data::Numbers>(table_.row_count, column.at(0));
  if (column.is_all_finite) return column;
  std::vector<std::size_t> infinite_rows;
  for (std::size_t row = 0; row < statuses_.size(); ++row) {
    const double value = (*column.values)[row];
    if (std::isfinite(value) || statuses_[row] != RowStatus::used) continue;
    if (std::isnan(value))
      statuses_[row] = RowStatus::incomplete;
    else
      infinite_rows.push_back(row);
  }
  if (!infinite_rows.empty()) infinite_values_.push_back({std::string(name), std::move(infinite_rows)});
  return column;
}

data::SharedNumbers ModelFrameBuilder::add_weights(data::Column column, std::string_view name) {
  const data::Column weights = add_column(std::move(column), name);
  if (weights.kind == data::Column::Kind::factor)
    throw make_input_error("model.bad_weights", fmt::format("the weights `{}` are text", name),
                           "name a column of numbers");
  for (std::size_t row = 0; row < statuses_.size(); ++row) {
    if (statuses_[row] != RowStatus::used || weights.at(row) > 0) continue;
    if (weights.at(row) < 0) throw make_row_error("model.bad_weights", "the weight is negative", row);
    statuses_[row] = RowStatus::zero_weight;
  }
  return weights.values;
}

void ModelFrameBuilder::require_finite_values() const {
  for (const auto& [name, rows] : infinite_values_) {
    for (const std::size_t row : rows) {
      if (statuses_[row] == RowStatus::used)
        throw make_row_error("model.infinite", fmt::format("`{}` is infinite", name), row);
    }
  }
}

void ModelFrameBuilder::require_complete_rows() const {
  const auto incomplete = std::ranges::find(statuses_, RowStatus::incomplete);
  if (incomplete == statuses_.end()) return;
  throw make_input_error(
      "data.incomplete",
      fmt::format("a value is missing on {}, and the evidence manifest rejects missing data",
                  table_.describe_row(static_cast<std::size_t>(incomplete - statuses_.begin()))),
      "fill it in, or declare the model explicitly");
}

void ModelFrameBuilder::assign_row(std::uint32_t row, ModelFrame& frame) const {
  const auto is_group_missing = [row](const SharedGroups& groups) {
    return groups->codes[row] == Groups::kNone;
  };
  switch (statuses_[row]) {
    case RowStatus::used: frame.rows.push_back(row); break;
    case RowStatus::incomplete: frame.omitted_rows.push_back(row); break;
    case RowStatus::zero_weight:
      if (std::ranges::none_of(frame.data->absorbed_effects, is_group_missing) &&
          std::ranges::none_of(frame.data->clusters, is_group_missing))
        frame.zero_weight_rows.push_back(row);
      break;
    case RowStatus::outside_subset: break;
  }
}

std::vector<ModelFrame> ModelFrameBuilder::build_frames(ModelData data,
                                                        const std::optional<data::Column>& by) const {
  data.table = &table_;
  const bool uses_all_rows =
      !by && std::cmp_equal(std::ranges::count(statuses_, RowStatus::used), table_.row_count);
  std::vector<ModelFrame> frames(
      by ? by->levels.size() : 1,
      {.data = std::make_shared<const ModelData>(std::move(data)), .uses_all_rows = uses_all_rows});
  if (!by && !uses_all_rows) frames[0].rows.reserve(table_.row_count);
  for (std::uint32_t row = 0; row < table_.row_count && !uses_all_rows; ++row) {
    const double level = by ? by->at(row) : 0;
    if (!std::isnan(level)) assign_row(row, frames[static_cast<std::size_t>(level)]);
  }
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (by) frames[i].group = by->levels[i];
    frames[i].update_levels();
  }
  std::erase_if(frames, [](const ModelFrame& frame) { return frame.size() == 0; });
  if (frames.empty())
    throw make_input_error("model.no_rows",
                           fmt::format("no complete row of {} is left for the model", table_.name),
                           "check the `subset` and the missing values");
  return frames;
}

}  // namespace referee::stats
