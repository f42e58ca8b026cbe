#include "paper/document/paper.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxSentenceExtension = 400;

bool is_sentence_start(std::string_view text, std::size_t offset) {
  if (offset < 2 || offset >= text.size() || !is_space(text[offset - 1]) || is_space(text[offset]))
    return false;
  if (is_letter(text[offset - 2]) || is_digit(text[offset - 2])) return false;
  const auto before =
      text.substr(offset - std::min<std::size_t>(offset, 40), std::min<std::size_t>(offset, 40));
  const auto trimmed_before = before.substr(0, before.find_last_not_of(" \t\n") + 1);
  if (std::ranges::count(before.substr(trimmed_before.size()), '\n') > 1) return true;
  if (text[offset] < 'A' || text[offset] > 'Z') return false;
  return (trimmed_before.ends_with('.') || trimmed_before.ends_with(".)") || trimmed_before.ends_with('?') ||
          trimmed_before.ends_with('!')) &&
         !trimmed_before.ends_with("vs.") && !trimmed_before.ends_with("i.e.") &&
         !trimmed_before.ends_with("e.g.");
}

bool is_continuation_byte(std::string_view text, std::size_t offset) {
  return offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xC0) == 0x80;
}

std::string collapse_whitespace(std::string_view text) {
  std::string line(text);
  std::size_t length = 0;
  bool is_ascii = true;
  for (const char c : text) {
    if (!is_space(c) || length == 0 || line[length - 1] != ' ') line[length++] = is_space(c) ? ' ' : c;
    is_ascii = is_ascii && (c & 0x80) == 0;
  }
  line.resize(length);
  if (!is_ascii) return to_utf8(line);
  return line;
}

}  // namespace

BoundingBox SourceMapEntry::get_upright_box() const {
  BoundingBox upright = box;
  for (std::uint8_t turn = 0; turn < quarter_turns; ++turn)
    upright = {-upright.bottom, upright.left, -upright.top, upright.right};
  return upright;
}

const SourceMapEntry& Paper::find_source_entry(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(source_map, offset, {}, &SourceMapEntry::offset);
  return source_map.at(std::max<std::ptrdiff_t>(next - source_map.begin(), 1) - 1);
}

TextSpan Paper::expand_to_sentence(TextSpan span) const {
  const std::size_t first = span.start - std::min(span.start, kMaxSentenceExtension);
  const std::size_t last = std::min(text.size(), span.end + kMaxSentenceExtension);
  while (span.start > first && !is_sentence_start(text, span.start)) --span.start;
  while (span.end < last && !is_sentence_start(text, span.end)) ++span.end;
  while (is_continuation_byte(text, span.start)) ++span.start;
  while (is_continuation_byte(text, span.end)) ++span.end;
  return span;
}

SourceLocation Paper::make_location(TextSpan span, TextSpan context) const {
  const SourceMapEntry& first = find_source_entry(span.start);
  SourceLocation location{.file = summary.files.at(first.file_index).name,
                          .start = span.start,
                          .end = span.end,
                          .sha256 = compute_sha256((*this)[span]),
                          .before = collapse_whitespace((*this)[{context.start, span.start}]),
                          .excerpt = collapse_whitespace((*this)[span]),
                          .after = collapse_whitespace((*this)[{span.end, context.end}])};
  if (location.before.starts_with(' ')) location.before.erase(0, 1);
  if (location.after.ends_with(' ')) location.after.pop_back();
  (summary.pages ? location.page : location.line) = first.page_or_line;
  if (!summary.pages) return location;
  BoundingBox& box = location.box.emplace(first.box);
  for (const SourceMapEntry& word : std::span(&first, source_map.data() + source_map.size())) {
    if (word.offset >= span.end || word.page_or_line != first.page_or_line) break;
    box = {std::min(box.left, word.box.left), std::min(box.top, word.box.top),
           std::max(box.right, word.box.right), std::max(box.bottom, word.box.bottom)};
  }
  return location;
}

void Paper::add_source_entry(SourceMapEntry entry) {
  while (!source_map.empty() && source_map.back().offset >= text.size()) source_map.pop_back();
  entry.offset = text.size();
  source_map.push_back(entry);
}

void Paper::append_text(std::string_view utf8) { text += normalize_text(utf8); }

void Paper::end_line() {
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
}

void Paper::end_paragraph() {
  end_line();
  if (!text.empty() && !text.ends_with("\n\n")) text += '\n';
}

Json Paper::serialize_source_map() const {
  Json rows = Json::make_array();
  for (const auto& [offset, file_index, page_or_line, box, quarter_turns, is_ocr] : source_map)
    rows.push_back(
        Json::make_array({offset, file_index, page_or_line, box.left, box.top, box.right, box.bottom}));
  return Json::make_object({{"marks", rows}, {"folios", to_json(printed_page_numbers)}});
}

void Paper::load_source_map(const Json& stored) {
  printed_page_numbers = from_json<decltype(printed_page_numbers)>(stored["folios"], kSourceMapFile);
  for (const auto& row : from_json<std::vector<std::vector<double>>>(stored["marks"], kSourceMapFile)) {
    const auto get_integer = [&](std::size_t i) { return static_cast<std::size_t>(row.at(i)); };
    source_map.push_back(
        {get_integer(0), get_integer(1), get_integer(2), {row.at(3), row.at(4), row.at(5), row.at(6)}});
  }
}

}  // namespace referee::paper
