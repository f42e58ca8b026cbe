// The RTF reader. It reads the document as if every tracked change were accepted.
#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/encoding.hpp"
#include "paper/formats/readers.hpp"
#include "paper/formats/rtf_tables.hpp"
#include "paper/formats/source_encoding.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxRtfGroupDepth = 1000;

enum class RtfDestination : std::uint8_t { body, font_table, footnote, ignored };

// The properties that a group restores when it closes.
struct RtfGroup {
  RtfDestination destination = RtfDestination::body;
  int font = -1;
  int fallback_length = 1;  // the number of characters after \u that replace it in older readers
  char script_marker = 0;   // `^` in a superscript, `_` in a subscript
  bool is_hidden = false;
  bool is_deleted = false;
  bool has_table_flag = false;
  int left_indent = 0;  // both in twips
  int first_line_indent = 0;
};

class RtfReader {
 public:
  RtfReader(Paper& paper, std::string_view source) : paper_(paper), remaining_(source) {}

  void read_document() {
    while (!remaining_.empty()) {
      read_token();
      if (groups_.empty()) break;
    }
    flush_bytes();
    tables_.end_table();
    if (!groups_.empty()) add_gap(paper_, "the RTF file is truncated: its outermost group is not closed");
    for (const SourceLine& footnote : footnotes_) {
      paper_.end_paragraph();
      paper_.add_source_entry({.page_or_line = footnote.line});
      paper_.append_text(footnote.text);
    }
  }

 private:
  char consume_byte() {
    if (remaining_.empty()) return ' ';
    const char c = remaining_[0];
    remaining_.remove_prefix(1);
    return c;
  }

  void read_token() {
    const char c = consume_byte();
    if (c == '\\') return read_control();
    if (c != '{' && c != '}' && c != '\n' && c != '\r') return add_byte(c);
    if (c == '\r') return;
    flush_bytes();
    if (c == '\n') {
      ++line_;
      return;
    }
    fallback_count_ = 0;
    if (c == '}') {
      group_ = groups_.back();
      return groups_.pop_back();
    }
    if (groups_.size() == kMaxRtfGroupDepth)
      throw make_input_error("paper.broken",
                             fmt::format("the RTF groups of {} are nested more than {} deep",
                                         paper_.summary.name, kMaxRtfGroupDepth),
                             "save it again");
    groups_.push_back(group_);
  }

  void add_byte(char byte) {
    if (fallback_count_ > 0) {
      --fallback_count_;
    } else if (group_.destination != RtfDestination::ignored) {
      pending_bytes_ += byte;
    }
  }

  void read_control() {
    if (remaining_.empty() || !is_letter(remaining_[0])) return read_control_symbol(consume_byte());
    const std::string_view word(remaining_.begin(), std::ranges::find_if_not(remaining_, is_letter));
    remaining_.remove_prefix(word.size());
    int parameter = 1;
    const char* end =
        std::from_chars(remaining_.data(), remaining_.data() + remaining_.size(), parameter).ptr;
    remaining_.remove_prefix(static_cast<std::size_t>(end - remaining_.data()));
    if (remaining_.starts_with(' ')) remaining_.remove_prefix(1);
    flush_bytes();
    fallback_count_ = 0;
    if (word == "bin")
      remaining_.remove_prefix(std::min<std::size_t>(std::max(parameter, 0), remaining_.size()));
    if (word == "pict") paper_.has_images = true;
    if (group_.destination == RtfDestination::ignored || process_property(word, parameter)) return;
    if (group_.destination != RtfDestination::body || !tables_.process_control_word(word, parameter))
      process_text_word(word, parameter);
  }

  void read_control_symbol(char symbol) {
    if (symbol == '\'') {
      std::uint8_t byte = '?';
      const std::string_view digits = remaining_.substr(0, 2);
      std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
      remaining_.remove_prefix(digits.size());
      return add_byte(static_cast<char>(byte));
    }
    if (symbol == '*') {
      flush_bytes();
      if (!remaining_.starts_with("\\footnote")) group_.destination = RtfDestination::ignored;
    } else if (symbol == '\n' || symbol == '\r') {
      flush_bytes();
      process_text_word("par", 0);
      line_ += symbol == '\n' ? 1 : 0;
    } else if (symbol == '~' || symbol == '_') {
      add_byte(symbol == '~' ? ' ' : '-');
    } else if (symbol != '-') {
      add_byte(symbol);
    }
  }

  bool process_property(std::string_view word, int parameter) {
    static const std::set<std::string_view> ignored_destinations{
        "colortbl", "stylesheet", "info",    "pict",       "fldinst", "header",
        "headerl",  "headerr",    "headerf", "footer",     "footerl", "footerr",
        "footerf",  "listtext",   "pntext",  "nonshppict", "xe",      "tc"};
    static const std::map<std::string_view, int RtfGroup::*> integer_properties{
        {"f", &RtfGroup::font},
        {"uc", &RtfGroup::fallback_length},
        {"li", &RtfGroup::left_indent},
        {"fi", &RtfGroup::first_line_indent}};
    static const std::map<std::string_view, bool RtfGroup::*> toggles{{"v", &RtfGroup::is_hidden},
                                                                      {"deleted", &RtfGroup::is_deleted},
                                                                      {"intbl", &RtfGroup::has_table_flag}};
    static const std::map<std::string_view, char> script_markers{
        {"super", '^'}, {"up", '^'}, {"sub", '_'}, {"dn", '_'}, {"nosupersub", 0}};
    if (const auto property = integer_properties.find(word); property != integer_properties.end()) {
      group_.*property->second = parameter;
    } else if (const auto toggle = toggles.find(word); toggle != toggles.end()) {
      group_.*toggle->second = parameter != 0;
    } else if (const auto marker = script_markers.find(word); marker != script_markers.end()) {
      group_.script_marker = parameter == 0 ? '\0' : marker->second;
    } else if (ignored_destinations.contains(word)) {
      group_.destination = RtfDestination::ignored;
    } else if (word == "fonttbl") {
      group_.destination = RtfDestination::font_table;
    } else if (word == "footnote") {
      group_.destination = RtfDestination::footnote;
      footnotes_.push_back({.line = line_});
    } else if (word == "ansicpg") {
      code_page_ = fmt::format("CP{}", parameter);
    } else if (word == "plain") {
      group_.font = -1;
      group_.script_marker = 0;
      group_.is_hidden = group_.is_deleted = false;
    } else if (word == "pard") {
      group_.has_table_flag = false;
      group_.left_indent = group_.first_line_indent = 0;
    } else {
      return false;
    }
    return true;
  }

  void process_text_word(std::string_view word, int parameter) {
    static const std::map<std::string_view, std::string_view> text_by_word{
        {"par", "\n\n"},   {"sect", "\n\n"}, {"page", "\n\n"},    {"line", "\n"},      {"tab", "\t"},
        {"nestcell", " "}, {"emdash", "—"},  {"endash", "–"},     {"emspace", " "},    {"enspace", " "},
        {"lquote", "'"},   {"rquote", "'"},  {"ldblquote", "\""}, {"rdblquote", "\""}, {"bullet", "•"}};
    if (const auto entry = text_by_word.find(word); entry != text_by_word.end()) output_text(entry->second);
    if (word == "fcharset" && group_.destination == RtfDestination::font_table) add_font_charset(parameter);
    if (word != "u") return;
    fallback_count_ = group_.fallback_length;
    std::int32_t code = parameter < 0 ? parameter & 0xFFFF : parameter;
    if (code >= 0xD800 && code < 0xDC00) {
      high_surrogate_ = code;
      return;
    }
    if (code >= 0xDC00 && code < 0xE000)
      code = 0x10000 + ((std::exchange(high_surrogate_, 0xD800) - 0xD800) * 0x400) + (code - 0xDC00);
    output_text(code >= 0xF000 && code <= 0xF0FF ? decode_symbol_font(code) : encode_code_point(code));
  }

  void add_font_charset(int charset) {
    static const std::map<int, std::string> code_pages{{2, std::string(kSymbolEncoding)},
                                                       {77, "MACINTOSH"},
                                                       {128, "CP932"},
                                                       {134, "CP936"},
                                                       {161, "CP1253"},
                                                       {204, "CP1251"},
                                                       {238, "CP1250"}};
    if (const auto entry = code_pages.find(charset); entry != code_pages.end())
      font_encodings_[group_.font] = entry->second;
  }

  void flush_bytes() {
    if (pending_bytes_.empty()) return;
    const std::string bytes = std::exchange(pending_bytes_, {});
    if (group_.destination == RtfDestination::font_table && trim(bytes).starts_with("Symbol"))
      add_font_charset(2);
    const auto font = font_encodings_.find(group_.font);
    const std::string& encoding = font == font_encodings_.end() ? code_page_ : font->second;
    if (encoding != kSymbolEncoding) return output_text(decode_bytes(bytes, encoding));
    std::string text;
    for (const char byte : bytes) text += decode_symbol_font(static_cast<unsigned char>(byte));
    output_text(text);
  }

  // Stata and R write UTF-8 without escaping it.
  [[nodiscard]] std::string decode_bytes(const std::string& bytes, const std::string& encoding) const {
    if (is_utf8(bytes)) return bytes;
    try {
      return data::convert_to_utf8(bytes, encoding, paper_.summary.name);
    } catch (const Error&) {
      return to_utf8(bytes);
    }
  }

  void output_text(std::string_view text) {
    constexpr double kTwipsPerRtfEm = 220;
    if (group_.is_hidden || group_.is_deleted) return;
    if (group_.destination == RtfDestination::footnote) footnotes_.back().text += text;
    if (group_.destination != RtfDestination::body) return;
    // Some programs write spaces between the rows of a table.
    if (text.find_first_not_of(' ') == std::string_view::npos && !tables_.is_in_row() &&
        tables_.is_in_table() && !group_.has_table_flag)
      return;
    tables_.prepare_for_text(
        group_.has_table_flag,
        (static_cast<double>(group_.left_indent) + group_.first_line_indent) / kTwipsPerRtfEm);
    if (text == "\n\n") {
      script_marker_ = 0;
      return paper_.end_paragraph();
    }
    paper_.add_source_entry({.page_or_line = line_});
    const bool starts_line = paper_.text.empty() || paper_.text.ends_with('\n');
    if (group_.script_marker != 0 && (group_.script_marker != script_marker_ || starts_line) &&
        !trim(text).empty())
      paper_.text += group_.script_marker;
    script_marker_ = group_.script_marker;
    paper_.append_text(text);
  }

  static constexpr std::string_view kSymbolEncoding = "Symbol";

  Paper& paper_;
  std::string_view remaining_;
  RtfTables tables_{paper_};
  RtfGroup group_;
  std::vector<RtfGroup> groups_;  // the enclosing groups
  std::string code_page_ = "CP1252";
  std::map<int, std::string> font_encodings_;
  std::string pending_bytes_;  // text in the encoding of `group_.font`
  std::vector<SourceLine> footnotes_;
  std::size_t line_ = 1;
  int fallback_count_ = 0;  // the characters that remain to be skipped after \u
  std::int32_t high_surrogate_ = 0xD800;
  char script_marker_ = 0;  // of the last text that was output
};

}  // namespace

void read_rtf(Paper& paper, std::string_view bytes) {
  if (!trim(bytes).starts_with("{\\rtf"))
    throw make_input_error("paper.broken",
                           fmt::format("{} does not start with `{{\\rtf`", paper.summary.name),
                           "save it again as RTF, or give it the extension of its format");
  RtfReader(paper, trim(bytes)).read_document();
}

}  // namespace referee::paper
