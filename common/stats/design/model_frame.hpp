// The rows that a model uses, and its variables on them. A "table row" counts all the rows of the table, and
// an "index" counts those of one frame.
#pragma once

#include "stats/design/groups.hpp"
#include "stats/numeric/quad.hpp"

namespace referee::stats {

using SharedGroups = std::shared_ptr<const Groups>;

struct ModelFrame;

// The model's variables on all the rows of the table. Frames that differ only in their rows share one.
struct ModelData {
  const data::Table* table = nullptr;
  std::vector<data::Column> responses;
  std::vector<data::Column> variables;
  data::SharedNumbers weights;
  data::SharedNumbers offset;
  std::vector<SharedGroups> absorbed_effects;
  std::vector<SharedGroups> clusters;               // one for each dimension
  std::vector<data::Column> first_cluster_columns;  // their values label the groups of `clusters[0]`

  // Optional. They evaluate a numeric variable, and the first response minus the offset, in higher precision.
  std::function<QuadColumn(const ModelFrame&, std::size_t variable)> evaluate_precise_variable;
  std::function<QuadColumn(const ModelFrame&)> evaluate_precise_response;
};

struct ModelFrame {
  [[nodiscard]] std::size_t size() const { return uses_all_rows ? data->table->row_count : rows.size(); }
  [[nodiscard]] std::size_t get_table_row(std::size_t index) const {
    return uses_all_rows ? index : rows[index];
  }

  // Returns `by_table_row` restricted to this frame's rows, in frame order; null if `by_table_row` is null.
  [[nodiscard]] data::SharedNumbers select_rows(const data::SharedNumbers& by_table_row) const;
  [[nodiscard]] SharedGroups select_rows(const SharedGroups& by_table_row) const;
  // Returns the weights in frame order; null if the model has none.
  [[nodiscard]] data::SharedNumbers select_weights() const { return select_rows(data->weights); }
  // Returns the first response in frame order. Throws if there is none, or if it is text.
  [[nodiscard]] data::SharedNumbers select_numeric_response() const;

  // Returns the frame without the rows at `indexes`. Factors retain all their levels, so every column of the
  // design retains its meaning.
  [[nodiscard]] ModelFrame make_refit_frame(std::span<const std::uint32_t> indexes) const;
  // As if the data did not have the rows at `indexes`: a level that only they have is removed.
  [[nodiscard]] ModelFrame exclude_rows(std::span<const std::uint32_t> indexes) const;
  // Sets `levels` from the frame's rows.
  void update_levels();

  std::shared_ptr<const ModelData> data;
  std::optional<std::string> group;  // its level of the variable by which the rows were split
  bool uses_all_rows = false;        // `rows` is then empty
  bool is_refit = false;             // only one term's test will be read, so a fit may skip other work
  data::Indexes rows;
  data::Indexes omitted_rows;      // in the subset, but incomplete or excluded
  data::Indexes zero_weight_rows;  // in the subset and complete, but not used
  // For each variable, the codes that occur; empty for a numeric one.
  std::shared_ptr<const std::vector<std::vector<std::size_t>>> levels;
};

// Returns an empty span if `numbers` is null.
inline std::span<const double> to_span(const data::SharedNumbers& numbers) {
  return numbers ? std::span<const double>(*numbers) : std::span<const double>();
}

Error make_no_response_error();

}  // namespace referee::stats
