// The rules of the checklist engine: the checks of a submitted package that need no model.
#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::review {

// The submitted files under `root`, with their mechanical report.
class ReviewedPackage {
 public:
  ReviewedPackage(const Path& root, Json mechanical_report);

  // Returns the contents of `file`, or "" if it is larger than kMaxDocumentBytes.
  [[nodiscard]] std::string read_text(const FileRecord* file) const;

  Directory directory;
  Inventory inventory;
  Json report;           // the mechanical report
  audit::Ledger ledger;  // empty for a proof
  std::vector<audit::PackageCheck> checks;
};

struct Problem {
  std::string evidence;  // the location, such as a file name
  std::string message;   // the problem and its remedy
};

using Problems = std::vector<Problem>;

// A rule returns no problems if the package passes.
using ChecklistRule = std::function<Problems(const ReviewedPackage&)>;
// Returns the rules for Lean proofs, by name.
std::map<std::string, ChecklistRule> list_proof_rules();
// Throws `checklist.unknown_rule` if no rule for studies or proofs has this `name`.
ChecklistRule get_rule(const std::string& name);

}  // namespace referee::review
