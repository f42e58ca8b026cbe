// Extracts the text of submitted files for a step's prompt.
#pragma once

#include "core/tree/tree.hpp"
#include "review/rubrics/rubric.hpp"

namespace referee::review {

struct EvidenceText {
  std::string text;
  std::optional<std::string> path;
};

// Returns the text of each file of `source` that `rule` selects, within a total of 300,000 bytes and 200
// files. A marker in the text indicates truncation or a missing file. `name` is the name of the input in the
// rubric.
std::vector<EvidenceText> read_evidence(const std::string& name, const EvidenceRule& rule, const Tree& source,
                                        const Json& mechanical_report);

// Returns the project's directory within the source, or "" if that is the root.
std::string get_project_path(const Json& mechanical_report);

// Returns a line `BYTES PATH` for each file of `source`, truncated after about 300,000 bytes.
std::string format_file_list(const Inventory& source);

}  // namespace referee::review
