// Stata, SPSS and SAS files. ReadStat parses them in confined children, whose messages are validated here.
#include <iconv.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <thread>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "data/formats/readstat_child.hpp"
#include "data/formats/text_column.hpp"

namespace referee::data {
namespace {

struct StoredVariable {
  bool is_text = false;
  std::string label_set;
};

struct FileDictionary {
  std::size_t row_count = 0;
  std::vector<std::string> names;
  std::vector<StoredVariable> variables;
  std::map<std::string, std::map<double, std::string>> label_sets;
};

// What one child returned for one column, besides its values.
struct ColumnChunk {
  bool is_finite = true;
  std::deque<std::string> texts;
};

using IconvHandle = std::unique_ptr<void, decltype(&iconv_close)>;

// Loads the iconv module that ReadStat will need, which a confined child cannot. It stays loaded while the
// handle lives. If there is no such module, ReadStat reports it.
IconvHandle load_iconv_module(const ReadstatInput& input, const ParserLimits& limits) {
  const std::string extension = input.file.get_extension();
  std::string encoding = input.file.encoding.value_or("WINDOWS-1252");  // ReadStat's default for Stata
  if (extension == ".sav" || extension == ".zsav" || extension == ".sas7bdat") {
    ConfinedParser parser(input.file.name, limits,
                          [&](const MessageWriter& writer) { send_file_encoding(input, writer); });
    encoding = parser.receive_bytes();
    parser.require_valid(
        encoding.size() <= 40 &&
            std::ranges::all_of(encoding,
                                [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; }),
        "encoding name");
  }
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter, &iconv_close};
}

FileDictionary read_dictionary(const ReadstatInput& input, const ParserLimits& limits) {
  constexpr double kMaxRowsPerByte = 100;
  ConfinedParser parser(input.file.name, limits,
                        [&](const MessageWriter& writer) { send_dictionary(input, writer); });
  double row_count = 0;
  parser.receive_numbers({&row_count, 1});
  if (std::isnan(row_count) || row_count < 0 ||
      row_count > static_cast<double>(input.bytes.size()) * kMaxRowsPerByte)
    throw make_malformed_file_error(
        input.file.name, fmt::format("its header states an impossible row count, {:.0f}", row_count));
  FileDictionary dictionary{.row_count = static_cast<std::size_t>(row_count),
                            .names = parser.receive_strings()};
  const auto types = parser.receive_strings();
  const auto variable_label_sets = parser.receive_strings();
  const auto label_sets = parser.receive_strings();
  const auto labels = parser.receive_strings();
  std::vector<double> labelled_values(labels.size());
  parser.receive_numbers(labelled_values);
  parser.require_valid(types.size() == dictionary.names.size() &&
                           variable_label_sets.size() == types.size() && label_sets.size() == labels.size(),
                       "dictionary list lengths");
  for (const auto& [type, label_set] : std::views::zip(types, variable_label_sets))
    dictionary.variables.push_back({type == "text", label_set});
  for (const auto& [label_set, value, label] : std::views::zip(label_sets, labelled_values, labels)) {
    if (!std::isnan(value)) dictionary.label_sets[label_set][value] = label;
  }
  return dictionary;
}

// Receives the messages of send_rows() into those rows of `columns`.
std::vector<ColumnChunk> receive_rows(ConfinedParser& parser, std::span<Numbers> columns,
                                      std::size_t first_row, std::size_t end_row) {
  std::vector<ColumnChunk> chunks(columns.size());
  for (std::size_t row = first_row; row < end_row; row += kRowsPerMessage) {
    for (std::size_t slot = 0; slot < columns.size(); ++slot) {
      const auto block = std::span(columns[slot]).subspan(row, std::min(kRowsPerMessage, end_row - row));
      parser.receive_numbers(block);
      chunks[slot].is_finite = chunks[slot].is_finite &&
                               std::ranges::all_of(block, [](double value) { return std::isfinite(value); });
    }
  }
  for (ColumnChunk& chunk : chunks) chunk.texts.assign_range(parser.receive_strings());
  return chunks;
}

// An SPSS portable file starts with a translation table of 256 characters. PSPP repeats the digits there for
// the superscripts, and ReadStat, which uses the last entry for a byte, then cannot parse a number. This
// marks every repeated byte as unused, which the format encodes as `0`.
void remove_duplicate_por_characters(std::span<char> bytes) {
  constexpr std::size_t kMaxHeaderBytes = 480;
  constexpr std::size_t kEntriesFromZero = 192;
  std::string header;
  std::vector<char*> positions;
  for (char& byte : bytes.first(std::min(bytes.size(), kMaxHeaderBytes))) {
    if (byte == '\r' || byte == '\n') continue;
    header += byte;
    positions.push_back(&byte);
  }
  const std::size_t first = header.find("0123456789ABC");
  if (first == std::string::npos) return;
  for (std::size_t index = first; index < std::min(header.size(), first + kEntriesFromZero); ++index) {
    if (header.find(header[index], first) < index) *positions[index] = '0';
  }
}

}  // namespace

Table read_with_readstat(const DataFile& file, const ColumnSelection& selection) {
  auto bytes = file.read_all_bytes();
  if (file.get_extension() == ".por") remove_duplicate_por_characters(bytes);
  const ReadstatInput input{file, bytes};
  const auto limits = ParserLimits::make_for_input(bytes.size());
  const IconvHandle iconv_module = load_iconv_module(input, limits);
  FileDictionary dictionary = read_dictionary(input, limits);
  Table table{.name = file.name, .header = Header(dictionary.names), .row_count = dictionary.row_count};
  const auto column_indexes = selection.find_indexes(table.header);
  if (column_indexes.empty()) return table;

  // Only Stata's rows can be reached without reading those before them.
  const std::size_t chunk_count = table.row_count > 50'000 && file.get_extension() == ".dta"
                                      ? std::thread::hardware_concurrency()
                                      : std::min<std::size_t>(table.row_count, 1);
  const auto get_first_row = [&](std::size_t chunk) { return table.row_count * chunk / chunk_count; };
  const auto get_row_count = [&](std::size_t chunk) {
    return get_first_row(chunk + 1) - get_first_row(chunk);
  };
  std::deque<ConfinedParser> parsers;
  for (std::size_t chunk = 0; chunk < chunk_count; ++chunk) {
    parsers.emplace_back(file.name, limits, [&](const MessageWriter& writer) {
      send_rows(input, column_indexes, get_first_row(chunk), get_row_count(chunk), writer);
    });
  }
  std::vector<Numbers> values(column_indexes.size());
  for (Numbers& column : values) column = Numbers(table.row_count);
  std::vector<std::vector<ColumnChunk>> chunks(chunk_count);
  parallel_for(chunk_count, [&](std::size_t chunk) {
    chunks[chunk] = receive_rows(parsers[chunk], values, get_first_row(chunk), get_first_row(chunk + 1));
  });

  for (std::size_t slot = 0; slot < column_indexes.size(); ++slot) {
    const std::size_t index = column_indexes[slot];
    Column& column = table.columns[index];
    if (!dictionary.variables[index].is_text) {
      column = make_column(Column::Kind::number, std::move(values[slot]));
      column.is_all_finite =
          std::ranges::all_of(chunks, [&](const auto& chunk) { return chunk[slot].is_finite; });
      column.value_labels = dictionary.label_sets[dictionary.variables[index].label_set];
      continue;
    }
    TextColumn text_column{.name = table.header.get_names()[index],
                           .table = &table,
                           .codes = std::move(values[slot]),
                           .is_declared_text = true};
    for (std::size_t chunk = 0; chunk < chunk_count; ++chunk) {
      const auto& texts = chunks[chunk][slot].texts;
      parsers[chunk].require_valid(
          std::ranges::all_of(
              std::span(text_column.codes).subspan(get_first_row(chunk), get_row_count(chunk)),
              [&](double code) { return code >= 0 && code < static_cast<double>(texts.size()); }),
          "string codes");
      text_column.merge_dictionary(get_first_row(chunk), get_row_count(chunk), texts);
    }
    column = infer_column(text_column);
  }
  return table;
}

}  // namespace referee::data
