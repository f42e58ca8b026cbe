#include "data/formats/csv_layout.hpp"

#include <algorithm>
#include <utility>

#include "data/formats/text_column.hpp"
#include "data/parsing/csv_scanner.hpp"

namespace referee::data {
namespace {

constexpr int kMaxLinesAboveHeader = 50;

class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter)
      : scanner(text, delimiter), text_(text), field_offsets_(text.size() + 2) {
    disable_huge_pages(field_offsets_.data(), field_offsets_.size() * sizeof(std::uint32_t));
  }

  std::vector<std::string> read_record() {
    std::vector<std::string> fields(scanner.is_at_end() ? 0 : scanner.scan_record(field_offsets_.data()));
    std::string unescape_buffer;
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields[i] = unquote_field(
          text_.substr(field_offsets_[i], field_offsets_[i + 1] - field_offsets_[i] - 1), unescape_buffer);
    return fields;
  }

  CsvScanner scanner;

 private:
  std::string_view text_;
  Indexes field_offsets_;
};

// Returns the number of `fields` up to and including the last non-empty one.
std::size_t count_used_fields(const std::vector<std::string>& fields) {
  return static_cast<std::size_t>(fields.rend() - std::find_if(fields.rbegin(), fields.rend(),
                                                               [](auto& field) { return !field.empty(); }));
}

CsvLayout find_best_layout(std::string_view text, const ColumnSelection& selection) {
  CsvLayout best;
  std::pair<std::size_t, std::size_t> best_score{0, 0};
  for (const char delimiter : {',', ';', '\t', '|'}) {
    RecordReader records(text, delimiter);
    for (int line = 0; line <= kMaxLinesAboveHeader && !records.scanner.is_at_end(); ++line) {
      Header header(records.read_record());
      const std::pair score{selection.count_matches(header), count_used_fields(header.get_names())};
      if (score > best_score) {
        best_score = score;
        best = {std::move(header), delimiter, score.second, records.scanner.get_offset()};
      }
      if (score.first == selection.column_names.size() && score.second > 1) return best;
    }
  }
  return best;
}

}  // namespace

CsvLayout detect_csv_layout(std::string_view prefix, const ColumnSelection& selection) {
  const std::size_t bom_size = prefix.starts_with("\ufeff") ? 3 : 0;
  const std::string padded = std::string(prefix.substr(bom_size)) + std::string(kTextPadding, '\n');
  const std::string_view text(padded.data(), prefix.size() - bom_size + 1);
  CsvLayout layout = find_best_layout(text, selection);

  // R's write.table writes no heading for row names, so each row has one field more than the header.
  RecordReader rows(text.substr(layout.body_offset), layout.delimiter);
  std::vector<std::string> names = layout.header.get_names();
  if (text.substr(layout.body_offset).starts_with('"') &&
      count_used_fields(rows.read_record()) == names.size() + 1 &&
      rows.read_record().size() == names.size() + 1) {
    names.emplace(names.begin());
    layout.header = Header(std::move(names));
    ++layout.column_count;
  }
  layout.body_offset = std::min(layout.body_offset + bom_size, prefix.size());
  return layout;
}

std::vector<std::string> find_header_names(std::string_view prefix) {
  const std::size_t bom_size = prefix.starts_with("\ufeff") ? 3 : 0;
  const std::string padded = std::string(prefix.substr(bom_size)) + std::string(kTextPadding, '\n');
  const std::string_view text(padded.data(), prefix.size() - bom_size + 1);
  const auto count_filled_fields = [](const std::vector<std::string>& fields) {
    return fields.size() - static_cast<std::size_t>(std::ranges::count(fields, ""));
  };
  // A record that starts with a number is data, which a decimal comma has split.
  const auto get_rank = [](const std::vector<std::string>& fields) {
    return std::pair(fields.size() > 1 && !parse_plain_number(fields[0]), fields.size());
  };
  std::vector<std::string> best;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    RecordReader reader(text, delimiter);
    std::vector<std::vector<std::string>> records;
    while (std::cmp_less_equal(records.size(), kMaxLinesAboveHeader) && !reader.scanner.is_at_end())
      records.push_back(reader.read_record());
    if (records.empty()) continue;
    // The median ignores a few records with free text that contains the delimiter.
    std::vector<std::size_t> counts;
    counts.reserve(records.size());
    for (const auto& record : records) counts.push_back(count_filled_fields(record));
    std::ranges::sort(counts);
    const auto header = std::ranges::find_if(records, [&](const std::vector<std::string>& record) {
      return 2 * count_filled_fields(record) > counts[counts.size() / 2];
    });
    if (header != records.end() &&
        (best.empty() || (counts[counts.size() / 2] > 1 && get_rank(*header) > get_rank(best))))
      best = std::move(*header);
  }
  return Header(std::move(best)).get_names();
}

}  // namespace referee::data
