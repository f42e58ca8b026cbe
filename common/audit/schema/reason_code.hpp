// Why a claim has its verdict, or a number its status. Each code implies exactly one verdict; see
// audit/verdict/decide.hpp.
#pragma once

#include "core/json/record.hpp"

namespace referee::audit {

enum class ReasonCode : std::uint8_t {
  // There is nothing to compare.
  no_matching_model,  // no captured model gives the paper's result
  unsupported_model,  // the matching model has an unsupported estimator, or its rows were not stored
  not_recomputed,     // the recomputation reported a problem
  no_printed_number,

  // A printed number differs, and the difference is established.
  mismatch,

  // A printed number differs or cannot be compared, and the paper may be correct.
  unsupported_errors,     // the run's standard errors are of a kind that referee cannot compute
  unresolved_comparison,  // the field is absent, within referee's rounding error, or stars without a legend
  programs_differ,        // a known difference between programs explains the gap
  paper_matches_capture,  // the run's model has the printed number
  incomplete_capture,     // referee's refit differs from the run's model
  printed_by_run,         // the run's output has the printed number
  unknown_specification,
  possible_convention,  // an undeclared convention explains the gap, and no other cell excludes it
  ambiguous_count,      // only a count differs, in a sentence
  ocr_mismatch,         // the printed number was recognized in an image
  other_source,         // the numbers correspond better to something else that the run computed
  mismatch_in_incomplete_run,
  substitute_file,  // the run was given a file with another name than the code asks for

  // The printed numbers match, and the run or the paper does not confirm them.
  code_not_run,
  not_in_partial_output,
  not_in_output,
  label_conflict,
  data_not_read,
  typed_in_script,
  possibly_stored,
  computation_not_shown,
  not_in_paper,

  // The run's result is unreliable.
  upstream_failure,
  nondeterministic,
  seed_dependent,
  simulated_outcome,  // the outcome follows the seed, and not its data column
  stale_cache,
  hard_coded,
  hard_coded_in_incomplete_run,
  malformed_artifact,
  artifact_mismatch,
  malformed_canary_artifact,
  canary_artifact_mismatch,

  // Every check passed.
  influential_row,
  match,

  // The claim groups results that no refit decides.
  regenerated_by_run,
  differs_from_run,
  unchecked_numbers,
  paper_partly_read,

  // These apply only to single numbers.
  malformed_number,
  unknown_sign,
  not_interpreted,  // it is part of no result
  not_compared,     // it is part of a result, and the fit has no such value
  not_declared,
  not_a_result,  // it is neither a table cell nor a statistic
  wrong_stars,
  other_library_versions,

  // These apply to single numbers too. audit/alignment/alignment.hpp describes them.
  matches_model,
  matches_output,
  matches_paper_table,
  differs_from_model,
  differs_from_output,
  differs_from_paper_table,
  no_counterpart,
  weak_correspondence,
  probably_stale,
  insufficient_precision
};
REFEREE_ENUM(ReasonCode, "no_matching_model", "unsupported_model", "not_recomputed", "no_printed_number",
             "mismatch", "unsupported_errors", "unresolved_comparison", "programs_differ",
             "paper_matches_capture", "incomplete_capture", "printed_by_run", "unknown_specification",
             "possible_convention", "ambiguous_count", "ocr_mismatch", "other_source",
             "mismatch_in_incomplete_run", "substitute_file", "code_not_run", "not_in_partial_output",
             "not_in_output", "label_conflict", "data_not_read", "typed_in_script", "possibly_stored",
             "computation_not_shown", "not_in_paper", "upstream_failure", "nondeterministic",
             "seed_dependent", "simulated_outcome", "stale_cache", "hard_coded",
             "hard_coded_in_incomplete_run", "malformed_artifact", "artifact_mismatch",
             "malformed_canary_artifact", "canary_artifact_mismatch", "influential_row", "match",
             "regenerated_by_run", "differs_from_run", "unchecked_numbers", "paper_partly_read",
             "malformed_number", "unknown_sign", "not_interpreted", "not_compared", "not_declared",
             "not_a_result", "wrong_stars", "other_library_versions", "matches_model", "matches_output",
             "matches_paper_table", "differs_from_model", "differs_from_output", "differs_from_paper_table",
             "no_counterpart", "weak_correspondence", "probably_stale", "insufficient_precision")

}  // namespace referee::audit
