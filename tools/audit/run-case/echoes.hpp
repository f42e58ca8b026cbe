// Detects output lines that a run copied from files of the package, such as a stored table or source code in
// a traceback.
#pragma once

#include <deque>
#include <unordered_set>

#include "audit/schema/run.hpp"

namespace referee::audit {

class SourceLineSet {
 public:
  // Adds the lines of `text` that contain a digit.
  void add_text(std::string text);
  // Returns alternating start and end offsets of the runs of added lines in `output`.
  [[nodiscard]] std::vector<std::size_t> find_byte_ranges(std::string_view output) const;

 private:
  std::deque<std::string> texts_;
  std::unordered_set<std::string_view> lines_;
};

}  // namespace referee::audit
