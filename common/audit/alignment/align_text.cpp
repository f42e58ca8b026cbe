#include "audit/alignment/align_text.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit::alignment {
namespace {

// Lengths are in letters, so that hyphenation, spacing and markup do not matter. A number counts as one.
constexpr std::size_t kKeyLength = 12;
constexpr std::size_t kMaxContextLength = 120;
constexpr std::size_t kMinMatchLength = 20;
constexpr std::size_t kMinContradictionLength = 30;
constexpr std::size_t kMinLengthMargin = 6;
constexpr std::size_t kMinSideLength = 4;
constexpr std::size_t kMaxKeyOccurrences = 200;
constexpr char kNumberSymbol = '#';

// Appends the ASCII letters of `text` in lower case, and one `kNumberSymbol` for each number.
void append_letters(std::string& letters, std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_letter(text[i])) letters += static_cast<char>(text[i] | 0x20);
    if (!is_digit(text[i])) continue;
    letters += kNumberSymbol;
    while (i + 1 < text.size() && (is_digit(text[i + 1]) || ((text[i + 1] == '.' || text[i + 1] == ',') &&
                                                             i + 2 < text.size() && is_digit(text[i + 2]))))
      ++i;
  }
}

struct TextNumber {
  std::size_t table = 0;
  std::size_t row = 0;
  std::size_t offset = 0;  // in `TextIndex::letters_`
};

struct ContextMatch {
  const TextNumber* number = nullptr;
  std::size_t length_before = 0;
  std::size_t length_after = 0;

  [[nodiscard]] std::size_t get_length() const { return length_before + length_after; }
};

class TextIndex {
 public:
  explicit TextIndex(std::span<const ComputedTable> tables) {
    for (std::size_t table = 0; table < tables.size(); ++table) {
      if (tables[table].kind != ComputedKind::text) continue;
      letters_.append(kKeyLength, '|');
      for (std::size_t row = 0; row < tables[table].rows.size(); ++row) {
        append_letters(letters_, tables[table].rows[row].label);
        if (tables[table].rows[row].values.empty()) continue;
        numbers_.push_back({table, row, letters_.size()});
        letters_ += kNumberSymbol;
      }
    }
    letters_.append(kKeyLength, '|');
    const std::string_view letters = letters_;
    for (const TextNumber& number : numbers_) {
      numbers_by_key_[0][letters.substr(number.offset - kKeyLength, kKeyLength)].push_back(&number);
      numbers_by_key_[1][letters.substr(number.offset + 1, kKeyLength)].push_back(&number);
    }
  }

  // Returns the numbers that share a key's length of context on either side, longest first.
  [[nodiscard]] std::vector<ContextMatch> find_matches(std::string_view before,
                                                       std::string_view after) const {
    std::vector<ContextMatch> matches;
    const std::array keys = {before.substr(before.size() - std::min(before.size(), kKeyLength)),
                             after.substr(0, kKeyLength)};
    for (const std::size_t side : {0UZ, 1UZ}) {
      const auto found = numbers_by_key_.at(side).find(keys.at(side));
      if (found == numbers_by_key_.at(side).end() || found->second.size() > kMaxKeyOccurrences) continue;
      for (const TextNumber* number : found->second) {
        ContextMatch match{number};
        while (match.length_before < std::min(before.size(), number->offset) &&
               before[before.size() - 1 - match.length_before] ==
                   letters_[number->offset - 1 - match.length_before])
          ++match.length_before;
        while (match.length_after < after.size() &&
               after[match.length_after] == letters_[number->offset + 1 + match.length_after])
          ++match.length_after;
        if (!std::ranges::contains(matches, number, &ContextMatch::number)) matches.push_back(match);
      }
    }
    std::ranges::stable_sort(matches, std::greater(), &ContextMatch::get_length);
    return matches;
  }

 private:
  std::string letters_;
  std::vector<TextNumber> numbers_;
  std::array<std::unordered_map<std::string_view, std::vector<const TextNumber*>>, 2>
      numbers_by_key_;  // before, after
};

std::optional<Value> get_text_value(const AlignmentContext& context, const ContextMatch& match) {
  return get_computed_value(context.index.get_tables()[match.number->table].rows[match.number->row], 0);
}

AlignmentDecision decide_text_number(const AlignmentContext& context, const Value& printed,
                                     std::span<const ContextMatch> matches, std::size_t letter_count) {
  const ContextMatch& best = matches[0];
  const auto computed = get_text_value(context, best);
  if (!computed) return {.alignment = {.reason = AlignmentReason::typed_in_source}};
  // The same document may be present in several formats, with other rounding.
  const auto is_same_number = [&](const ContextMatch& other) {
    const auto value = get_text_value(context, other);
    return other.get_length() + kMinLengthMargin <= best.get_length() ||
           (value && (compare_values(*computed, *value) == ValueComparison::agrees ||
                      compare_values(*value, *computed) == ValueComparison::agrees));
  };
  if (!std::ranges::all_of(matches, is_same_number)) return {};
  const ComputedTable& table = context.index.get_tables()[best.number->table];
  const ComputedRow& row = table.rows[best.number->row];
  AlignmentDecision decision{.computed = *computed, .source_row = best.number->row};
  decision.alignment.source = {best.number->table,
                               table.file,
                               row.line ? row.line : table.line,
                               row.label,
                               table.columns.empty() ? "" : table.columns[0],
                               computed->center};
  // Markup may have shortened the context of the right number, so that a parallel sentence is the best match.
  const auto has_printed_value = [&](const ContextMatch& other) {
    const auto value = get_text_value(context, other);
    return value && count_digits(printed) >= 1.5 &&
           compare_values(printed, *value) == ValueComparison::agrees;
  };
  switch (compare_values(printed, *computed)) {
    case ValueComparison::agrees: decision.alignment.reason = AlignmentReason::matches_output; break;
    case ValueComparison::compatible:
      decision.alignment.reason = AlignmentReason::insufficient_precision;
      break;
    default:
      // A dash before a number is a sign in one format and punctuation in another.
      const bool is_only_sign =
          compare_values(printed, {-computed->center, computed->radius}) == ValueComparison::agrees;
      const bool is_established = letter_count >= kMinContradictionLength &&
                                  std::min(best.length_before, best.length_after) >= kMinSideLength &&
                                  std::ranges::none_of(matches, has_printed_value);
      decision.alignment.reason = is_established && !is_only_sign && !is_rescaled(printed, *computed)
                                      ? AlignmentReason::differs_from_output
                                      : AlignmentReason::weak_correspondence;
  }
  return decision;
}

}  // namespace

void align_text(AlignmentContext& context, std::span<const std::size_t> numbers) {
  const TextIndex index(context.index.get_tables());
  const std::string_view text = context.paper.text;
  for (const std::size_t number : numbers) {
    const paper::InventoryEntry& entry = context.paper.numbers[number];
    const auto printed = parse_value(entry.value, entry.relation);
    const auto [start, end] = std::pair(entry.location.source.start, entry.location.source.end);
    if (!printed || start > end || end > text.size()) continue;
    std::string before;
    std::string after;
    const std::size_t length_before = std::min(start, kMaxContextLength);
    append_letters(before, text.substr(start - length_before, length_before));
    append_letters(after, text.substr(end, kMaxContextLength));
    const std::vector<ContextMatch> matches = index.find_matches(before, after);
    if (matches.empty()) continue;
    const std::string shared =
        before.substr(before.size() - matches[0].length_before) + after.substr(0, matches[0].length_after);
    const auto letter_count = static_cast<std::size_t>(std::ranges::count_if(shared, is_letter));
    if (letter_count >= kMinMatchLength)
      context.decisions[number] = decide_text_number(context, *printed, matches, letter_count);
  }
}

}  // namespace referee::audit::alignment
