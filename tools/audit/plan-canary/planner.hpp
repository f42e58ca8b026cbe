// Chooses the columns that the canary changes, and writes the changed copies of the data.
#pragma once

#include <memory>
#include <set>

#include "audit/tracing/run_output.hpp"
#include "audit/tracing/traced_claim.hpp"
#include "editable_table.hpp"
#include "languages/scripts/script.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

class CanaryPlanner {
 public:
  // `stage` and `first` must outlive this object.
  CanaryPlanner(provenance::Stage& stage, const RunOutput& first);

  [[nodiscard]] bool may_draw_random_numbers() const {
    return plan_.sets_seed == true || first_.run.has_unseeded_draws == true;
  }

  // Records the claim's CodeFacts, and changes one column of its model in every file that has it.
  void add_claim(const TracedClaim& traced);

  // Writes the plan and the changed files. Returns false if no file is to be changed.
  bool publish_plan();

  // Changes every column of the files from which the outcomes of `claims` could be computed, and writes those
  // files. With `changes_every_input`, it also changes every other data file that the run read, except caches
  // and stored results. Returns false if no file is to be changed.
  bool publish_all_columns(std::span<const TracedClaim> claims, bool changes_every_input = false);

 private:
  [[nodiscard]] bool was_read(const std::string& path) const;

  [[nodiscard]] std::vector<std::string> list_caches(std::span<const std::string> inputs) const;
  [[nodiscard]] std::vector<std::string> list_data_inputs() const;
  // Returns null if `file` is not an editable table.
  EditableTable* load_table(const FileRecord& file, const std::vector<std::string>& variables);
  std::vector<EditableTable*> load_tables(const Model& model, const std::vector<std::string>& variables);

  provenance::Stage& stage_;
  const RunOutput& first_;
  languages::RunPolicy policy_ = languages::RunPolicy::load_default();
  Tree source_;
  std::vector<languages::Script> scripts_;                        // those that the run read
  std::map<std::string, std::unique_ptr<EditableTable>> tables_;  // by path; null if it is not a table
  std::set<std::string> planned_models_;                          // as JSON
  CanaryPlan plan_;
  ReadChangeRequest read_request_;
};

}  // namespace referee::audit
