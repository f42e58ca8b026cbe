// The reader of a table in CSV, TSV or other delimited text.
#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "data/parsing/csv_scanner.hpp"
#include "paper/formats/readers.hpp"

namespace referee::paper {
namespace {

class DelimitedRecords {
 public:
  DelimitedRecords(std::string_view text, char delimiter)
      : padded_text_(std::string(text) + std::string(data::kTextPadding + 1, '\n')),
        scanner_(std::string_view(padded_text_).substr(0, text.size() + 1), delimiter),
        field_offsets_(static_cast<std::size_t>(std::ranges::count(text, delimiter)) + 2) {}
  DelimitedRecords(const DelimitedRecords&) = delete;
  DelimitedRecords& operator=(const DelimitedRecords&) = delete;
  ~DelimitedRecords() = default;

  // Advances to the next record, and returns its field count, or 0 at the end of the text.
  std::size_t scan_record() {
    line_index_ = scanner_.get_line_count();
    return scanner_.is_at_end() ? 0 : scanner_.scan_record(field_offsets_.data());
  }
  [[nodiscard]] std::string_view get_field(std::size_t index) const {
    return std::string_view(padded_text_)
        .substr(field_offsets_[index], field_offsets_[index + 1] - field_offsets_[index] - 1);
  }
  [[nodiscard]] std::size_t get_line_index() const { return line_index_; }

 private:
  std::string padded_text_;
  data::CsvScanner scanner_;
  std::vector<std::uint32_t> field_offsets_;
  std::size_t line_index_ = 0;
};

// Returns the delimiter that gives the most records one field count above 1. A comma loses a tie, because
// it may be a decimal separator.
char detect_delimiter(std::string_view text) {
  constexpr std::size_t kSampleBytes = std::size_t{64} << 10;
  char best_delimiter = ',';
  std::size_t best_record_count = 0;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    DelimitedRecords records(text.substr(0, kSampleBytes), delimiter);
    std::map<std::size_t, std::size_t> record_counts;
    while (const std::size_t field_count = records.scan_record()) {
      if (field_count > 1 && ++record_counts[field_count] > best_record_count) {
        best_record_count = record_counts[field_count];
        best_delimiter = delimiter;
      }
    }
  }
  return best_delimiter;
}

// esttab writes each cell as the formula ="0.12", so that Excel keeps its digits. Replacing the `=` with a
// space leaves a quoted field.
std::string remove_formula_signs(std::string_view source) {
  static const auto formula_start = Regex::compile_jit(R"((?<![^,;\t\n])=(?="))");
  std::string text(source);
  for (const RegexMatch& match : formula_start.find_all(source)) text[match.get_start()] = ' ';
  return text;
}

std::string decode_field(std::string_view field) {
  static const auto formula = Regex::compile_jit(R"re((?s)^=?"([^"]*)"([^"]*)$)re");
  std::string buffer;
  const std::string_view text = data::unquote_field(field, buffer);
  const RegexMatch match = text.contains('"') ? formula.match(text) : RegexMatch();
  return match ? std::string(match[1]).append(match[2]) : std::string(text);
}

}  // namespace

void read_delimited_text(Paper& paper, std::string_view source) {
  constexpr std::string_view kDeclaration = "sep=";  // Excel's first line, such as `sep=;`
  const bool has_declaration = source.starts_with(kDeclaration) &&
                               source.find('\n') == kDeclaration.size() + 1 &&
                               std::string_view(",;\t|").contains(source[kDeclaration.size()]);
  const std::string text = remove_formula_signs(source.substr(has_declaration ? kDeclaration.size() + 2 : 0));
  DelimitedRecords records(text, has_declaration ? source[kDeclaration.size()] : detect_delimiter(text));
  TableBuilder tables(paper);
  tables.begin_table();
  while (const std::size_t field_count = records.scan_record()) {
    for (std::size_t index = 0; index < field_count; ++index) {
      paper.add_source_entry({.page_or_line = records.get_line_index() + (has_declaration ? 2 : 1)});
      paper.append_text(decode_field(records.get_field(index)));
      tables.end_cell();
    }
    tables.end_row();
  }
  arrange_sheet(tables.get_table());
  tables.end_table();
}

}  // namespace referee::paper
