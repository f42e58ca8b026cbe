// Matches the paper's numbers to captured models. Digits can agree by chance, so evidence is measured in
// digits, and must exceed the base-10 logarithm of the number of candidates.
#pragma once

#include "audit/schema/capture.hpp"
#include "paper/document/reading.hpp"

namespace referee::audit {

// A column of a table, or one result in a sentence.
struct PrintedModel {
  std::vector<std::size_t> cell_indices;           // into the paper's results
  std::vector<std::size_t> fit_statistic_indices;  // the same, for its N and R²
};

struct ModelMatch {
  std::size_t model_index = 0;
  std::size_t errors_index = 0;                          // the set of errors that agrees best
  std::vector<std::optional<std::size_t>> term_indices;  // for each cell
  double evidence_digits = 0;
  std::map<std::size_t, std::string>
      label_conflicts;  // by cell, if its label or heading names another variable
};

std::vector<PrintedModel> group_printed_models(std::span<const paper::Statistic> results);
// Returns the model with the most evidence, or nullopt if none has enough.
std::optional<ModelMatch> match_model(const PrintedModel& printed, std::span<const paper::Statistic> results,
                                      std::span<const CapturedModel> models);

}  // namespace referee::audit
