// Decides which computed value each number of a paper corresponds to, and whether the two agree.
// docs/numbers.md describes the method.
//
// The result says nothing about the run's reliability. The caller decides whether a contradiction is an
// accusation, and whether a value in an output file came from the data.
#pragma once

#include "audit/schema/computed_table.hpp"
#include "paper/document/reading.hpp"

namespace referee::audit {

enum class AlignmentStatus : std::uint8_t { regenerated, contradicted, unchecked };
REFEREE_ENUM(AlignmentStatus, "regenerated", "contradicted", "unchecked")

// Each reason implies one status.
enum class AlignmentReason : std::uint8_t {
  // regenerated
  matches_model,        // a model or test has the value, or it follows from their values
  matches_output,       // a table or sentence that the run printed or wrote has it
  matches_paper_table,  // a sentence repeats a regenerated cell of the paper

  // contradicted
  differs_from_model,
  differs_from_output,
  differs_from_paper_table,

  // unchecked
  no_counterpart,
  unreadable,              // the number has a defect
  ocr_mismatch,            // it differs, but it was recognized in an image
  weak_correspondence,     // it differs from `source`, which may be another quantity
  probably_stale,          // `source` has the same labels, but too many of its values differ
  insufficient_precision,  // `source` is compatible, but has fewer digits
  possible_convention,     // an unstated transformation or another convention would explain the difference
  label_conflict,          // it agrees, but the paper's label contradicts the source
  typed_in_source          // the run's text has it, copied from the source code
};
REFEREE_ENUM(AlignmentReason, "matches_model", "matches_output", "matches_paper_table", "differs_from_model",
             "differs_from_output", "differs_from_paper_table", "no_counterpart", "unreadable",
             "ocr_mismatch", "weak_correspondence", "probably_stale", "insufficient_precision",
             "possible_convention", "label_conflict", "typed_in_source")

// A value of a `ComputedTable`. For a sentence that is tied to a cell of the paper, it is that cell's source.
struct ComputedSource {
  std::size_t table = 0;  // an index into the computed tables
  std::string file;
  std::optional<std::size_t> line;
  std::string row;  // labels; a model's scalar has its name in one of them
  std::string column;
  double value = 0;  // after `transformation`, so that it is comparable with the paper's number
  std::optional<std::string> transformation;  // such as "times 100", "exp" or "reversed sign"
  REFEREE_RECORD(JsonField("table", table), JsonField("file", file), JsonField("line", line),
                 JsonField("row", row), JsonField("column", column), JsonField("value", value),
                 JsonField("transformation", transformation))
};

struct NumberAlignment {
  AlignmentReason reason = AlignmentReason::no_counterpart;
  std::optional<ComputedSource> source;  // always set if the status is not `unchecked`
  std::string detail;  // empty, or a clause that names the conflicting label or the possible convention
  // For a regenerated estimate of a table with a legend: whether its stars are those of the model's p-value.
  std::optional<bool> has_correct_stars;

  [[nodiscard]] AlignmentStatus get_status() const {
    if (reason <= AlignmentReason::matches_paper_table) return AlignmentStatus::regenerated;
    return reason <= AlignmentReason::differs_from_paper_table ? AlignmentStatus::contradicted
                                                               : AlignmentStatus::unchecked;
  }
};

// Sorted indexes into the computed tables.
struct TableAlignment {
  std::vector<std::size_t> sources;        // of its regenerated and contradicted cells
  std::vector<std::size_t> stale_sources;  // what it is probably an older version of
};

struct Alignment {
  std::vector<NumberAlignment> numbers;  // one for each of `PaperNumbers::numbers`
  std::vector<TableAlignment> tables;    // one for each of `PaperNumbers::tables`
};

struct PaperNumbers {
  std::string_view text;  // `Paper::text`
  std::span<const paper::Grid> tables;
  std::span<const paper::Statistic> results;
  std::span<const paper::InventoryEntry> numbers;
};

// The result is deterministic. It does not throw on inconsistent sizes or indexes in either argument.
Alignment align_numbers(const PaperNumbers& paper, std::span<const ComputedTable> computed);

}  // namespace referee::audit
