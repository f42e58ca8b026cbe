// Decompresses a data file in memory, in a ConfinedParser.
#pragma once

#include "data/formats/data_file.hpp"

namespace referee::data {

// If the name of `file` ends in .gz, .bz2, .xz, .zst or .zip, returns its decompressed contents, with
// `member_name` set. Otherwise returns `file`. A zip must contain exactly one file.
DataFile decompress_if_needed(const DataFile& file);

}  // namespace referee::data
