// Completes a selection with the scripts that it depends on, and orders it by the files that they exchange.
#pragma once

#include "audit/planning/selection.hpp"

namespace referee::audit {

// Returns the number that starts the script's name, as in `02_fit.R` or `table3.R`.
std::optional<int> get_script_number(const languages::Script& script);
// Returns true if the script's name, or the name of a directory above it, starts with a number.
bool is_numbered(const languages::Script& script);
// Sorts by number, then by name.
void sort_by_number_and_name(languages::ScriptList& scripts);
// Appends the scripts that write one of the paper's `tables`, unless a selected script names that table.
void add_table_writers(ScriptCatalog& catalog, const languages::NameSet& tables, Selection& selection);
// Appends the scripts that fit a model to the files that `selection` writes, if it fits none itself.
void add_downstream_models(ScriptCatalog& catalog, Selection& selection);
// Appends the writers of the inputs that the package lacks, and of the stored results that `manuscript`
// reads.
void add_input_writers(ScriptCatalog& catalog, const languages::Script* manuscript, Selection& selection);
// Moves each writer of a file before its readers, and otherwise retains the order. Among the first
// `ordered_count` invocations, the order is the package's own and is retained.
void sort_by_file_dependencies(ScriptCatalog& catalog, std::size_t ordered_count, Selection& selection);

}  // namespace referee::audit
