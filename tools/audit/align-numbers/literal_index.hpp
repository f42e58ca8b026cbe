// Finds the numbers that are typed in the scripts that a run read.
#pragma once

#include "audit/schema/run.hpp"
#include "core/tree/tree.hpp"
#include "paper/document/printed.hpp"

namespace referee::audit {

class LiteralIndex {
 public:
  LiteralIndex(const Tree& source, const Run& run);

  // Returns a script with a literal that rounds to the absolute value of `printed`. Integers below 100 are
  // ignored, since every script has some.
  [[nodiscard]] std::optional<std::string> find_script(const paper::PrintedNumber& printed) const;

 private:
  std::vector<std::string> script_paths_;
  std::map<long double, std::size_t> script_indexes_;  // by the literal's value
};

}  // namespace referee::audit
