#include "paper/extraction/token_cues.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "core/base/text.hpp"

namespace referee::paper {
namespace {

constexpr auto kSymbolCues = std::to_array<std::string_view>(
    {"=",  "<",  ">",  "≈",  "≪",  "≫",   "¼",   "±",   "SD",  "SE",  "OR",  "HR",    "RR",
     "QR", "MD", "CI", "UI", "DI", "C.I", "U.I", "D.I", "CrI", "UrI", "DrI", "F-stat"});
// These are cues only at the start of a word.
constexpr auto kAbbreviationCues =
    std::to_array<std::string_view>({"s.e.", "s.d.", "S.E.", "S.D.", "S.e.", "S.d.", "se ", "sd "});
// These are cues only if a number follows within three words.
constexpr auto kWordEndingCues = std::to_array<std::string_view>(
    {"atio", "risk", "ean", "edian", "eviation", "dev.", "err", "Err", "error", "Error", "ange", "value",
     "trend", "action", "nterval", "ntervals"});

constexpr std::size_t kTrigramHashCount = std::size_t{1} << 15;

std::size_t hash_trigram(std::string_view text) {
  return static_cast<std::size_t>(((text[0] & 31) << 10) | ((text[1] & 31) << 5) | (text[2] & 31));
}

bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

// Returns whether `text` starts with the end of a word, and at most two more words come before a digit.
bool is_near_number(std::string_view text) {
  const auto* position = text.begin();
  if (position == text.end() || is_alphanumeric(*position)) return false;
  for (int word_count = 0; word_count < 3; ++word_count) {
    position = std::find_if(position, text.end(), is_alphanumeric);
    if (position == text.end() || is_digit(*position)) return position != text.end();
    position = std::find_if_not(position, text.end(), is_letter);
  }
  return false;
}

// Returns the length of `ns` or `n. s` in any letter case at the start of `text`, or 0.
std::size_t measure_not_significant(std::string_view text) {
  if (text[0] != 'n' && text[0] != 'N') return 0;
  std::size_t length = text.substr(1).starts_with('.') ? 2 : 1;
  if (text.substr(length).starts_with(' ')) ++length;
  const bool has_s = length < text.size() && (text[length] == 's' || text[length] == 'S');
  return has_s && (length + 1 == text.size() || !is_alphanumeric(text[length + 1])) ? length + 1 : 0;
}

// Returns the length of the cue at `offset` of `text`, or 0.
std::size_t measure_cue(std::string_view text, std::size_t offset) {
  const std::string_view remaining = text.substr(offset);
  for (const std::string_view cue : kSymbolCues) {
    if (cue[0] == remaining[0] && remaining.starts_with(cue)) return cue.size();
  }
  for (const std::string_view cue : kWordEndingCues) {
    if (cue[0] == remaining[0] && remaining.starts_with(cue) &&
        is_near_number(remaining.substr(cue.size(), 200)))
      return cue.size();
  }
  if (offset > 0 && is_alphanumeric(text[offset - 1])) return 0;
  for (const std::string_view cue : kAbbreviationCues) {
    if (remaining.starts_with(cue)) return cue.size();
  }
  return measure_not_significant(remaining);
}

// The bytes, and the hashes of the three bytes, that a cue can start with.
struct CueFilter {
  std::array<bool, 256> first_bytes{};
  std::bitset<kTrigramHashCount> trigrams;
};

CueFilter make_cue_filter() {
  CueFilter filter;
  for (const std::string_view cue : kSymbolCues)
    filter.first_bytes.at(static_cast<unsigned char>(cue[0])) = true;
  for (const std::string_view cue : kAbbreviationCues) filter.trigrams.set(hash_trigram(cue));
  for (const std::string_view cue : kWordEndingCues) filter.trigrams.set(hash_trigram(cue));
  for (const std::string_view cue : {"n.s", "n. ", "n s"}) filter.trigrams.set(hash_trigram(cue));
  for (char next = 0; next < 32; ++next) filter.trigrams.set(hash_trigram(std::string{'n', 's', next}));
  return filter;
}

}  // namespace

std::optional<TextSpan> find_token_cue(std::string_view text, std::size_t start_offset) {
  static const CueFilter filter = make_cue_filter();
  for (std::size_t offset = start_offset; offset < text.size(); ++offset) {
    const bool is_candidate = offset + 3 > text.size() ||
                              filter.first_bytes.at(static_cast<unsigned char>(text[offset])) ||
                              filter.trigrams[hash_trigram({&text[offset], 3})];
    if (const std::size_t length = is_candidate ? measure_cue(text, offset) : 0; length > 0)
      return TextSpan{offset, offset + length};
  }
  return std::nullopt;
}

}  // namespace referee::paper
