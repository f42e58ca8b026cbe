// A common form for the result of an audit, the result of a proof check, and an error.
#pragma once

#include "audit/schema/numbers.hpp"
#include "core/base/environment.hpp"
#include "core/json/json.hpp"

namespace referee::audit {

struct ResultItem {
  std::string severity;  // error, warning, or empty if the item passes
  std::string name;
  std::string verdict;
  std::string text;
  std::optional<std::string> file;
  std::optional<std::size_t> line;
};

struct CheckResult {
  std::string verdict;
  std::string summary;
  std::vector<ResultItem> items;     // the worst first
  std::optional<Coverage> coverage;  // of the table cells and statistics of an audit's paper
};

// Reads a ledger, a proof report, or an error as --json prints it. A missing or truncated file gives the
// verdict "no result".
CheckResult read_check_result(const Path& file);

}  // namespace referee::audit
