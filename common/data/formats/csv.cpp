// The streaming CSV reader. Each thread reads and hashes the next block under a mutex, then parses it without
// the mutex, so the file is never entirely in memory.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>

#include "core/base/parallel.hpp"
#include "data/formats/csv_block.hpp"
#include "data/formats/decimal.hpp"
#include "data/formats/formats.hpp"
#include "data/parsing/csv_scanner.hpp"
#include "data/parsing/encoding.hpp"

namespace referee::data {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr std::size_t kPrefixBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxRecordBytes = std::size_t{64} << 20;

// One pass over a file. The constructor does all the work.
class CsvPass {
 public:
  // The columns in `text_column_indexes` are read as text, without an attempt to parse numbers.
  CsvPass(const DataFile& file, const ColumnSelection& selection,
          const std::set<std::size_t>& text_column_indexes)
      : name_(file.name), stream_(file.open_stream()) {
    pending_.resize(std::min<std::size_t>(kPrefixBytes, file.byte_count + 1));
    pending_.resize(stream_(pending_));
    layout = detect_csv_layout(pending_, selection);
    next_line_ = count_lines(std::string_view(pending_).substr(0, layout.body_offset)) + 1;
    const std::size_t estimated_row_count =
        file.byte_count / (1 + (pending_.size() / (1 + count_lines(pending_))));
    if (pending_.contains('\0')) error_ = make_not_text_error();
    pending_.erase(0, layout.body_offset);
    for (const std::size_t column_index : selection.find_indexes(layout.header)) {
      if (column_index >= layout.column_count) continue;
      // A row has at least one byte for each column, which bounds the row count.
      auto& values = buffers
                         .emplace_back(ColumnBuffer{column_index, text_column_indexes.contains(column_index),
                                                    Numbers((file.byte_count + 1) / layout.column_count)})
                         .values;
      if (estimated_row_count < 400'000) disable_huge_pages(values.data(), values.size() * sizeof(double));
    }
    parallel_for(file.byte_count < kPrefixBytes ? 1 : std::thread::hardware_concurrency(),
                 [&](std::size_t /*thread*/) { parse_blocks(); });
    throw_first_error();
    compact_buffers();
  }

  CsvLayout layout;
  std::vector<ColumnBuffer> buffers;
  std::deque<CsvBlock> blocks;
  std::size_t row_count = 0;

 private:
  [[nodiscard]] Error make_not_text_error() const {
    return make_input_error(
        "data.not_text",
        fmt::format("{} is not UTF-8 text: it contains NUL bytes, as UTF-16 and binary files do", name_),
        std::string(kEncodingAdvice));
  }

  // Reads complete records into the start of `buffer`, and returns their byte length.
  std::size_t read_records(std::string& buffer) {
    std::size_t size = pending_.size();
    for (std::size_t capacity = size + std::max(kBlockBytes, layout.column_count * 512);; capacity *= 2) {
      if (buffer.size() < capacity + kTextPadding)
        buffer.resize(capacity + (2 * kTextPadding) + (capacity / 64));
      pending_.copy(buffer.data(), pending_.size());
      pending_.clear();
      size += stream_(std::span(buffer).subspan(size, capacity - size));
      if (size < capacity) {
        is_at_end_ = true;
        buffer[size] = '\n';
        return size == 0 || buffer[size - 1] == '\n' ? size : size + 1;
      }
      if (const std::size_t record_bytes = measure_complete_records({buffer.data(), size}, layout.delimiter);
          record_bytes > 0) {
        pending_.assign(buffer, record_bytes, size - record_bytes);
        return record_bytes;
      }
      if (size < kMaxRecordBytes) continue;
      error_ = make_input_error(
          "data.malformed",
          fmt::format("line {} of {} has a quote that is not closed, or is longer than 64 MB", next_line_,
                      name_),
          "correct or remove that line");
      return 0;
    }
  }

  void parse_blocks() {
    CsvBlockParser parser(layout, buffers);
    std::string buffer;
    for (std::unique_lock lock(mutex_); !is_at_end_ && !error_ && layout.column_count > 0; lock.lock()) {
      const std::size_t size = read_records(buffer);
      const std::string_view text(buffer.data(), size);
      const std::size_t line_count = count_lines(text);
      CsvBlock& block = blocks.emplace_back(CsvBlock{.first_row = row_count, .first_line = next_line_});
      row_count += std::min(line_count, size / layout.column_count);
      next_line_ += line_count;
      lock.unlock();
      if (text.contains('\0')) block.syntax_error = {0, ""};
      parser.parse_block(text, block);
    }
  }

  // Reads the remaining input first, so that the stream verifies the file's digest before an error is
  // reported.
  void throw_first_error() {
    for (pending_.resize(is_at_end_ ? 0 : kBlockBytes); stream_(pending_) > 0;) {
    }
    for (const auto& block : blocks) {
      if (!block.syntax_error) continue;
      if (block.syntax_error->description.empty()) throw make_not_text_error();
      throw make_input_error(
          "data.malformed",
          fmt::format("line {} of {} {}", block.first_line + block.syntax_error->line_offset, name_,
                      block.syntax_error->description),
          "correct or remove that line");
    }
    if (error_) throw Error(*error_);
  }

  // Removes the gaps in the buffers: each block reserved one row for each line, and may have used fewer.
  void compact_buffers() {
    row_count = 0;
    for (auto& block : blocks) {
      for (auto& column_buffer : buffers) {
        if (block.first_row != row_count && block.row_count > 0)
          std::memmove(&column_buffer.values[row_count], &column_buffer.values[block.first_row],
                       block.row_count * sizeof(double));
      }
      block.first_row = std::exchange(row_count, row_count + block.row_count);
    }
    std::erase_if(blocks, [](const CsvBlock& block) { return block.row_count == 0; });
    for (auto& column_buffer : buffers) column_buffer.values.resize(row_count);
  }

  std::string name_;
  ByteStream stream_;
  std::mutex mutex_;
  std::string pending_;
  std::uint64_t next_line_ = 0;
  bool is_at_end_ = false;
  std::optional<Error> error_;
};

// Returns the union of the NumberFormatFlags of the blocks in which the column was parsed as numbers.
unsigned collect_format_flags(const CsvPass& pass, std::size_t buffer_index) {
  unsigned format_flags = 0;
  for (const auto& block : pass.blocks)
    format_flags |= block.columns[buffer_index].dictionary ? 0 : block.columns[buffer_index].format_flags;
  return format_flags;
}

// Returns the flag of the decimal separator to assume in an ambiguous column, or 0 if none may be assumed.
unsigned choose_default_separator(const CsvPass& pass) {
  if (pass.layout.delimiter == ';') return kHasComma;
  for (std::size_t buffer_index = 0; buffer_index < pass.buffers.size(); ++buffer_index) {
    if (collect_format_flags(pass, buffer_index) == (kHasComma | kHasUnambiguousSeparator)) return 0;
  }
  return kHasPoint;
}

// Returns whether the column must be read again as text: its number format is ambiguous, it has integers
// beyond a double's precision, or only some of its blocks were parsed as numbers.
bool needs_text_pass(const CsvPass& pass, std::size_t buffer_index, unsigned default_separator) {
  const auto numeric_block_count = static_cast<std::size_t>(std::ranges::count_if(
      pass.blocks, [&](const CsvBlock& block) { return !block.columns[buffer_index].dictionary; }));
  const unsigned format_flags = collect_format_flags(pass, buffer_index);
  const unsigned separator_flags = format_flags & (kHasPoint | kHasComma);
  return (numeric_block_count > 0 && numeric_block_count < pass.blocks.size()) ||
         (format_flags & kHasLongInteger) != 0 || separator_flags == (kHasPoint | kHasComma) ||
         (separator_flags != 0 && separator_flags != default_separator &&
          (format_flags & kHasUnambiguousSeparator) == 0);
}

Column assemble_column(const std::deque<CsvBlock>& blocks, std::size_t buffer_index, TextColumn text_column) {
  const auto get_block_column = [&](const CsvBlock& block) -> const BlockColumn& {
    return block.columns[buffer_index];
  };
  if (blocks.empty() || !get_block_column(blocks.front()).dictionary) {
    Column column = make_column(Column::Kind::number, std::move(text_column.codes));
    column.is_all_finite = std::ranges::none_of(blocks, &BlockColumn::has_missing, get_block_column);
    return column;
  }
  for (const auto& block : blocks)
    text_column.merge_dictionary(block.first_row, block.row_count,
                                 get_block_column(block).dictionary->strings);
  return infer_column(text_column);
}

Table read_delimited_text(const DataFile& file, const ColumnSelection& selection, bool is_spreadsheet) {
  std::set<std::size_t> text_column_indexes;
  std::optional<CsvPass> pass(std::in_place, file, selection, text_column_indexes);
  const unsigned default_separator = is_spreadsheet ? 0 : choose_default_separator(*pass);
  for (std::size_t i = 0; i < pass->buffers.size(); ++i) {
    if (needs_text_pass(*pass, i, default_separator))
      text_column_indexes.insert(pass->buffers[i].column_index);
  }
  if (!text_column_indexes.empty()) pass.emplace(file, selection, text_column_indexes);

  const auto blocks = std::make_shared<const std::deque<CsvBlock>>(std::move(pass->blocks));
  Table table{.name = file.name,
              .header = pass->layout.header,
              .row_count = pass->row_count,
              .is_parsed_from_text = true};
  table.locate_row = [blocks](std::size_t row) {
    return std::ranges::upper_bound(*blocks, row, {}, &CsvBlock::first_row)[-1].locate_row(row);
  };
  auto& buffers = pass->buffers;
  for (const auto& column_buffer : buffers) table.columns[column_buffer.column_index];
  const auto finish_column = [&](std::size_t i) {
    table.columns.at(buffers[i].column_index) =
        assemble_column(*blocks, i,
                        {table.header.get_names()[buffers[i].column_index], &table,
                         default_separator == kHasComma, is_spreadsheet, std::move(buffers[i].values)});
  };
  parallel_for(buffers.size(), finish_column);
  return table;
}

}  // namespace

Table read_csv(const DataFile& file, const ColumnSelection& selection) {
  return read_delimited_text(file, selection, false);
}

Table read_exported_sheet(const DataFile& file, const ColumnSelection& selection) {
  return read_delimited_text(file, selection, true);
}

}  // namespace referee::data
