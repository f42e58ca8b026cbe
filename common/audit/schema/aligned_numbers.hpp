// The correspondence between the paper's numbers and what the run computed, as `align-numbers` stores it.
#pragma once

#include "audit/schema/numbers.hpp"
#include "core/json/or_empty.hpp"

namespace referee::audit {

struct AlignedNumber {
  std::size_t number_index = 0;  // into the paper's inventory
  ReasonCode reason = ReasonCode::no_counterpart;
  std::optional<NumberSource> source;
  std::size_t table_index = 0;  // of `source`, among the run's computed tables
  bool is_from_model = false;   // `source` is a model or test that the run fitted, and not only an output
  std::string detail;           // empty, or a clause that names the conflicting label or the convention
  bool has_wrong_stars = false;
  std::optional<std::string> literal_script;            // a script in which the number is typed
  OrEmpty<std::vector<std::string>> containing_inputs;  // files from which the run could have copied it
  REFEREE_RECORD(JsonField("number", number_index), JsonField("reason", reason), JsonField("source", source),
                 JsonField("table", table_index), JsonField("from_model", is_from_model),
                 JsonField("detail", detail), JsonField("wrong_stars", has_wrong_stars),
                 JsonField("literal", literal_script), JsonField("inputs", containing_inputs))

  [[nodiscard]] bool is_match() const {
    return reason >= ReasonCode::matches_model && reason <= ReasonCode::matches_paper_table;
  }
  [[nodiscard]] bool is_difference() const {
    return reason >= ReasonCode::differs_from_model && reason <= ReasonCode::differs_from_paper_table;
  }
};

// Both lists omit the numbers that have no counterpart.
struct AlignedNumbers {
  static constexpr std::string_view kFile = "aligned.json";

  std::vector<AlignedNumber> numbers;
  std::vector<AlignedNumber> deposited;                 // against the outputs that came with the package
  OrEmpty<std::vector<std::string>> unsearched_inputs;  // too large or binary, so they may have any number
  REFEREE_RECORD(JsonField("numbers", numbers), JsonField("deposited", deposited),
                 JsonField("unsearched_inputs", unsearched_inputs))
};

// What a rerun did to a source's value. `unknown` means that the rerun has no such value.
enum class SourceChange : std::uint8_t { unknown, unchanged, unchanged_in_moved_table, moved };
REFEREE_ENUM(SourceChange, "unknown", "unchanged", "unchanged_in_moved_table", "moved")

struct SourceChanges {
  static std::string get_path(std::string_view run_name) { return fmt::format("{}-aligned.json", run_name); }

  std::vector<SourceChange> changes;  // one for each of `AlignedNumbers::numbers`
  REFEREE_RECORD(JsonField("changes", changes))
};

}  // namespace referee::audit
