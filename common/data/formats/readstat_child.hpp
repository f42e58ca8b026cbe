// The calls into ReadStat. Each function runs in a ConfinedParser, and readstat.cpp receives its messages.
#pragma once

#include "data/formats/formats.hpp"
#include "data/parsing/confined_parser.hpp"

namespace referee::data {

inline constexpr std::size_t kRowsPerMessage = 4000;

struct ReadstatInput {
  const DataFile& file;
  std::span<const char> bytes;
};

// Sends the iconv name of the encoding that a SAS or SPSS file declares. It converts no text.
void send_file_encoding(const ReadstatInput& input, const MessageWriter& writer);

// Sends the row count; a list each of the variables' names, types ("text" or "number") and label sets; and
// then, with one entry for each value label, lists of label sets, labels and values.
void send_dictionary(const ReadstatInput& input, const MessageWriter& writer);

// For each block of up to kRowsPerMessage rows, sends the values of each of the ascending `column_indexes`.
// Then it sends a list of strings for each, into which the values of a text column are indexes.
void send_rows(const ReadstatInput& input, std::span<const std::size_t> column_indexes, std::size_t first_row,
               std::size_t row_count, const MessageWriter& writer);

}  // namespace referee::data
