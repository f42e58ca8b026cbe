// Finds the inputs of a run from which it could have copied a number that it output.
#pragma once

#include "audit/schema/aligned_numbers.hpp"
#include "core/tree/tree.hpp"

namespace referee::audit {

// Sets `containing_inputs` for each of `aligned.numbers` that matches an output, and adds the `inputs` that
// are binary or too large to `aligned.unsearched_inputs`.
void search_inputs(const Tree& source, std::span<const std::string> inputs,
                   std::span<const paper::InventoryEntry> entries, AlignedNumbers& aligned);

}  // namespace referee::audit
