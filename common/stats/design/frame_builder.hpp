// Selects the rows of a model. A front end evaluates each variable and passes it through the builder, which
// omits every row in which one is missing.
#pragma once

#include "stats/design/model_frame.hpp"

namespace referee::stats {

class ModelFrameBuilder {
 public:
  // `table` must outlive the builder and its frames.
  explicit ModelFrameBuilder(const data::Table& table);

  // Excludes the rows in which `condition` is false or missing. Call it before adding any column.
  void restrict_rows(const data::Column& condition);
  // Returns `column` with one value for each table row. `name` is for error messages.
  data::Column add_column(data::Column column, std::string_view name);
  // As add_column(), and omits the rows of weight zero. Throws if a weight is text or negative.
  data::SharedNumbers add_weights(data::Column column, std::string_view name);
  // Throws if any row inside the subset is incomplete.
  void require_complete_rows() const;
  // R stops at an infinite value and Stata drops its row, so this throws if a used row has one.
  void require_finite_values() const;

  // Returns one frame for each level of the factor `by` that has rows, or a single frame without `by`.
  [[nodiscard]] std::vector<ModelFrame> build_frames(ModelData data,
                                                     const std::optional<data::Column>& by) const;

 private:
  enum class RowStatus : std::uint8_t { used, outside_subset, incomplete, zero_weight };
  struct InfiniteValues {
    std::string name;
    std::vector<std::size_t> rows;
  };

  [[nodiscard]] Error make_row_error(std::string code, std::string_view problem, std::size_t row) const;
  void assign_row(std::uint32_t row, ModelFrame& frame) const;

  const data::Table& table_;
  std::vector<RowStatus> statuses_;
  std::vector<InfiniteValues> infinite_values_;
};

}  // namespace referee::stats
