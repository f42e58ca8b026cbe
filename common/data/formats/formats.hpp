// Reads a data file into a Table. To add a format, write its reader and register it in `read_table`.
#pragma once

#include "data/formats/data_file.hpp"
#include "data/table.hpp"

namespace referee::data {

// Reads the columns of `selection`. The extension selects the decompressor, if any, and then the reader; an
// unknown extension means delimited text.
Table read_table(const DataFile& file, const ColumnSelection& selection);

// Returns the names of the columns of every worksheet or data frame in `file`, without loading any column.
// Throws as `read_table` does.
std::vector<std::string> list_column_names(const DataFile& file);

// Reads delimited text. The header is the line that matches the most columns of `selection`, which also
// determines the delimiter and skips any title lines.
Table read_csv(const DataFile& file, const ColumnSelection& selection);
// Like `read_csv`, for a worksheet that was converted to CSV. No decimal separator is assumed for its text
// cells.
Table read_exported_sheet(const DataFile& file, const ColumnSelection& selection);
// Reads a Stata, SPSS or SAS file.
Table read_with_readstat(const DataFile& file, const ColumnSelection& selection);
Table read_xlsx(const DataFile& file, const ColumnSelection& selection);
Table read_xls(const DataFile& file, const ColumnSelection& selection);
// Reads an .rds or .RData file. Loading one can run code, so R loads it in the sandbox.
Table read_with_r(const DataFile& file, const ColumnSelection& selection);
// These three implement `list_column_names` for the formats that may have several tables.
std::vector<std::string> list_xlsx_column_names(const DataFile& file);
std::vector<std::string> list_xls_column_names(const DataFile& file);
std::vector<std::string> list_r_column_names(const DataFile& file);
// Reads the model frame that a capture hook exported. Returns all its columns, ignoring `selection`.
Table read_captured_frame(const DataFile& file, const ColumnSelection& selection);

}  // namespace referee::data
