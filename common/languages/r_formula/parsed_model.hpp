// The front end for R's notation: from the text of a model to a ModelSpec and its ModelFrames.
#pragma once

#include "languages/r_formula/formula.hpp"
#include "stats/design/model_frame.hpp"

namespace referee::languages {

// Each string is an R expression.
struct ModelText {
  std::string formula;
  std::optional<std::string> subset;
  std::optional<std::string> weights;
  std::optional<std::string> cluster;
  std::optional<std::string> by;
  bool rejects_missing = false;       // an incomplete row is an error, and is not omitted
  bool accepts_instruments = false;   // see expand_formula()
  bool accepts_trial_counts = false;  // cbind(successes, failures) is a proportion, weighted by their sum
};

struct ParsedModel {
  // `column_names` are what `.` stands for; leave them empty before the table is read.
  explicit ParsedModel(const ModelText& text, std::span<const std::string> column_names = {});

  // Adds the names of the columns that the model may need.
  void collect_names(std::set<std::string>& names) const;
  [[nodiscard]] stats::ModelSpec make_spec() const;
  // Returns one frame, or one for each level of `by`. `table` must outlive them.
  [[nodiscard]] std::vector<stats::ModelFrame> build_frames(const data::Table& table) const;

  Formula formula;
  std::optional<Expression> subset;
  std::optional<Expression> weights;
  std::optional<Expression> by;
  std::vector<Grouping> clusters;
  bool rejects_missing = false;
  bool uses_all_columns = false;
};

}  // namespace referee::languages
