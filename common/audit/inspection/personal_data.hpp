// The package check for columns that may identify people. It reads names of columns, and never a value.
#pragma once

#include "audit/documentation/package_files.hpp"
#include "audit/schema/editorial.hpp"

namespace referee::audit {

// Returns the column names of every table in a data file, or nullopt if the file cannot be read.
using ColumnNameReader = std::function<std::optional<std::vector<std::string>>(const FileRecord&)>;

// Returns true if `column_name` usually denotes a direct identifier of a person.
bool is_personal_column_name(std::string_view column_name);

PackageCheck check_personal_data(const PackageFiles& files, const ColumnNameReader& read_column_names);

}  // namespace referee::audit
