// Constructs the result of one package check.
#pragma once

#include "audit/schema/editorial.hpp"

namespace referee::audit {

// The id of every package check, in the order of the ledger.
inline constexpr auto kPackageCheckIds = std::to_array<std::string_view>(
    {"readme", "run-instructions", "readme-sections", "data-availability", "data-citation", "licence",
     "no-absolute-paths", "dependencies-stated", "dependencies-complete", "versions", "missing-files",
     "unused-files", "duplicate-files", "personal-data"});

struct CheckBuilder {
  std::string_view id;
  std::string_view title;

  [[nodiscard]] PackageCheck make_passed(std::string finding) const;
  [[nodiscard]] PackageCheck make_unchecked(std::string reason) const;
  // The action's subject is the package. Only the first of `items` are stored.
  [[nodiscard]] PackageCheck make_flagged(std::string finding, ActionLevel level, std::string action,
                                          std::vector<std::string> items = {}) const;
};

// Returns `name` between backticks, shortened and with its own backticks replaced.
std::string quote_name(std::string_view name);
// Returns the first few of `items`, and the count of the others, for the text of an action.
std::string format_examples(std::span<const std::string> items);

}  // namespace referee::audit
