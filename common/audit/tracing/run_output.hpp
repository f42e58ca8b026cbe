// One run as the packet records it, with an index of the numbers that it printed and wrote.
#pragma once

#include <deque>

#include "audit/schema/capture.hpp"
#include "audit/schema/computed_table.hpp"
#include "audit/schema/run.hpp"
#include "audit/tracing/number_index.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {

class RunOutput {
 public:
  RunOutput(provenance::Packet& packet, RunFiles files);

  // Returns the first match of any of `queries`, searching only `file` if that is not empty.
  std::optional<OutputMatch> find_number(std::span<const NumberQuery> queries, std::string_view file = "");
  // Whether both runs' outputs have the same digits after decimal points. This ignores dates and times.
  [[nodiscard]] bool has_same_fractions(const RunOutput& other) const;

  Run run;
  Captures captures;
  std::vector<ComputedTable> computed;  // as the hooks recorded them
  std::string stdout_text;

 private:
  struct Text {
    std::string name;
    std::string text;
    std::optional<NumberIndex> index;
  };

  std::deque<Text> texts_;
};

}  // namespace referee::audit
