// Reads the results of models, tests and tables that the hooks wrote, which are untrusted input.
#pragma once

#include <functional>

#include "captured.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {

// Publishes them as `CapturedResults`, except those that are malformed, repeated or depend on a failure.
// Returns the number that the hooks or this function left out because of a limit.
std::size_t publish_results(provenance::Stage& stage, RunFiles files, const Directory& captures,
                            const ModelIndexes& model_indexes, const FailureImpact& impact);

// Calls `visit` for each line within the first `remaining_bytes` of the file `name`, if that is a regular
// file. Subtracts the bytes that it read.
void visit_lines(const Directory& captures, const std::string& name, std::uint64_t& remaining_bytes,
                 const std::function<void(std::string_view)>& visit);

// Returns nullopt if `line` is malformed, as the last one is after a process was killed.
template <class Record>
std::optional<Record> try_parse_line(std::string_view line) {
  constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
  if (line.empty() || line.size() > kMaxLineBytes) return std::nullopt;
  try {
    return parse_record<Record>(to_utf8(line), "a line of the hooks' output");
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace referee::audit
