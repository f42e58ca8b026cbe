// Reads the tables with which the paper's numbers are aligned.
#pragma once

#include "audit/schema/computed_table.hpp"
#include "audit/schema/run.hpp"
#include "paper/document/reading.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {

// Returns the models, tests and tables that the hooks recorded in one run, followed by the tables in its
// streams and written files. The order is deterministic.
std::vector<ComputedTable> read_run_tables(provenance::Packet& packet, RunFiles files);

// Returns the tables of the spreadsheets, Word files and PDFs that the run wrote.
std::vector<ComputedTable> read_document_tables(provenance::Packet& packet, RunFiles files);

// Returns the tables in the logs and other outputs that came with the package. Copies of `paper` are
// excluded.
std::vector<ComputedTable> read_deposited_tables(const Tree& source, const paper::PaperSummary& paper,
                                                 const Run& run);

}  // namespace referee::audit
