// Converts what a run printed or wrote to computed tables.
#pragma once

#include "audit/schema/computed_table.hpp"

namespace referee::audit {

// Returns the tables of one output and the numbers in its running text. `name` is the file's path, whose
// extension selects the format, or "stdout" or "stderr". Only the outputs of a notebook are read. The result
// is empty for an unreadable or unknown format, and for a file so large that it is data.
//
// `bytes` is the unmodified content. `echo_ranges` is the file's entry in
// `ExcludedOutputRanges::byte_ranges`: a number in one of these ranges was copied from the source code, and
// gets no value.
std::vector<ComputedTable> read_computed_tables(const std::string& name, std::string_view bytes,
                                                std::span<const std::size_t> echo_ranges = {});

}  // namespace referee::audit
