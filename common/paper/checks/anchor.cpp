#include "paper/checks/anchor.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kSearchRadius = 4000;
constexpr std::size_t kAdjacentRowRadius = 300;
constexpr std::size_t kMaxCandidates = 200;

// Appends `text` to `search_text` without the differences that retyping introduces: case, whitespace, hyphens
// within words, markup and the kind of dash. Appends each retained byte's offset to `source_offsets`.
void append_search_text(std::string_view text, std::string& search_text,
                        std::vector<std::uint32_t>& source_offsets) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const bool is_dash = text.substr(offset).starts_with("–");
    char c = is_dash ? '-' : text[offset];
    const char previous = search_text.empty() ? ' ' : search_text.back();
    const std::size_t next = text.find_first_not_of(" \t\n", offset + (is_dash ? 3 : 1));
    const char following = next == std::string_view::npos ? ' ' : text[next];
    if (is_space(c)) {
      c = ' ';
      offset = std::min(next, text.size()) - 1;
    }
    const bool is_ignored = c == ' ' ? !is_digit(previous) || !is_digit(following)
                                     : std::string_view("^_*$|\\").contains({&c, 1}) ||
                                           (c == '-' && is_letter(previous) && is_letter(following));
    if (!is_ignored) {
      search_text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      source_offsets.push_back(static_cast<std::uint32_t>(offset));
    }
    if (is_dash) offset += 2;
  }
}

// Returns whether `span` starts or ends inside a number, so that the quote would have fewer digits than the
// paper.
bool splits_number(const std::string& text, TextSpan span) {
  const auto before = std::string_view(text).substr(0, span.start);
  const auto after = std::string_view(text).substr(span.end);
  const bool continues_with_digits =
      !after.empty() && (is_digit(after[0]) || (after.size() > 1 && after[0] == '.' && is_digit(after[1])));
  const bool starts_with_number = is_digit(text[span.start]) || text[span.start] == '.';
  return (is_digit(text[span.end - 1]) && continues_with_digits) ||
         (starts_with_number && !before.empty() && (is_digit(before.back()) || before.back() == '.'));
}

char get_relation_symbol(PrintedNumber::Relation relation) {
  using enum PrintedNumber::Relation;
  return relation == equal ? '=' : relation == below || relation == at_most ? '<' : '>';
}

// Returns the fields of `values` for which `result`, which may be null, has a different value. Counts and
// p-value bounds are not compared.
std::vector<Field> find_conflicting_fields(const Statistic* result, std::span<const ReportedValue> values) {
  if (result == nullptr) return {};
  std::vector<Field> fields;
  for (const auto& extracted : parse_reported_values(result->to_reported_fields())) {
    const auto declared = std::ranges::find(values, extracted.field, &ReportedValue::field);
    if (declared == values.end() || is_count(extracted.field) ||
        extracted.printed.relation != declared->printed.relation)
      continue;
    if (extracted.printed.value != declared->printed.value &&
        (extracted.field != Field::p || extracted.printed.relation == PrintedNumber::Relation::equal))
      fields.push_back(extracted.field);
  }
  return fields;
}

Anchor make_unanchored(std::string explanation, std::vector<Field> not_printed = {}) {
  return {.status = Anchor::Status::unanchored,
          .explanation = std::move(explanation),
          .not_printed = std::move(not_printed)};
}

std::string describe_fields(std::span<const ReportedValue> values, std::span<const Field> fields) {
  std::vector<std::string> descriptions;
  for (const auto& value : values) {
    if (std::ranges::contains(fields, value.field))
      descriptions.push_back(fmt::format("the {} {}", get_field_title(value.field), value.text));
  }
  return join(descriptions, " or ");
}

}  // namespace

AnchorFinder::AnchorFinder(const Paper& paper, std::span<const Statistic> results)
    : paper_(paper), results_(results) {
  index_numbers();
  append_search_text(paper.text, search_text_, source_offsets_);
}

void AnchorFinder::index_numbers() {
  static const auto number =
      Regex::compile_jit("(?:([<>])=?" + kSpacePattern +
                         R"()?((?:(?<![\w)%])[-–](?: (?<=[=(\[,] . |[=(\[,]. ))?)?+)(?<![\d.])()" +
                         kUnsignedNumberPattern + ")");
  static const auto reference_prefix = Regex::compile_jit(
      R"((?:(?i:section|chapter|table|figure|fig\.|equation|appendix|version|python|stata|doi:?|§)\s?|\bR |\bv|\w/)$)");
  for (const RegexMatch& match : number.find_all(paper_.text)) {
    const std::size_t context_length = std::min<std::size_t>(match.get_start(3), 12);
    if (reference_prefix.match(paper_[{match.get_start(3) - context_length, match.get_start(3)}])) continue;
    has_decimal_numbers_ = has_decimal_numbers_ || match[3].contains(".") || has_decimal_comma(match[3]);
    const auto add_occurrence = [&](const std::string& normalized) {
      if (normalized.size() > 60 || std::abs(parse_normalized_number(normalized)) >= 1e300 ||
          (normalized.contains("e") && parse_normalized_number(normalized) == 0))
        return;
      const PrintedNumber printed = parse_printed_number(normalized);
      occurrences_[{printed.value, printed.last_digit}].push_back(
          {{match.get_start(2), match.get_end()}, match.has_group(1) ? match[1][0] : '='});
    };
    const std::string sign = match[2].empty() ? "" : "-";
    add_occurrence(sign + normalize_number(match[3]));
    // A comma may also be a decimal separator, or separate two degrees of freedom.
    if (!match[3].contains(",") || match[3].contains(".")) continue;
    if (!has_decimal_comma(match[3])) add_occurrence(sign + normalize_number(match[3], CommaRole::decimals));
    for (const auto part : split(match[3], ',')) {
      if (!part.empty() && std::ranges::all_of(part, is_digit)) add_occurrence(std::string(part));
    }
  }
}

bool AnchorFinder::is_on_page(std::optional<std::size_t> page, std::size_t offset) const {
  if (!page || !paper_.summary.pages) return true;
  const std::size_t page_index = paper_.find_source_entry(offset).page_or_line;
  const auto printed_number = paper_.printed_page_numbers.find(std::to_string(page_index));
  return page_index == page ||
         (printed_number != paper_.printed_page_numbers.end() && printed_number->second == page);
}

std::optional<TextSpan> AnchorFinder::find_nearest(const ReportedValue& value, TextSpan window,
                                                   std::size_t center_offset) const {
  const auto found = occurrences_.find({value.printed.value, value.printed.last_digit});
  if (found == occurrences_.end()) return std::nullopt;
  const auto get_distance = [&](TextSpan span) {
    return std::max(span.start, center_offset) - std::min(span.start, center_offset);
  };
  std::optional<TextSpan> best;
  const auto first = std::ranges::lower_bound(
      found->second, window.start, {}, [](const Occurrence& occurrence) { return occurrence.span.start; });
  for (const auto& [span, relation] : std::span(first, found->second.end())) {
    if (span.end > window.end || (best && get_distance(span) > get_distance(*best))) break;
    if (relation == get_relation_symbol(value.printed.relation)) best = span;
  }
  return best;
}

// Returns the PDF pages that `span` is on, or else `span` extended by `kSearchRadius` bytes each way.
TextSpan AnchorFinder::get_search_window(TextSpan span) const {
  if (!paper_.summary.pages)
    return {span.start - std::min(span.start, kSearchRadius), span.end + kSearchRadius};
  const auto first =
      std::ranges::lower_bound(paper_.source_map, paper_.find_source_entry(span.start).page_or_line, {},
                               &SourceMapEntry::page_or_line);
  const auto end =
      std::ranges::upper_bound(paper_.source_map, paper_.find_source_entry(span.end - 1).page_or_line, {},
                               &SourceMapEntry::page_or_line);
  return {first->offset, end == paper_.source_map.end() ? paper_.text.size() : end->offset};
}

const Statistic* AnchorFinder::find_enclosing_result(TextSpan span) const {
  const auto next = std::ranges::upper_bound(results_, span.start, {},
                                             [](const Statistic& result) { return result.location.start; });
  return next != results_.begin() && next[-1].location.end >= span.end ? &next[-1] : nullptr;
}

Anchor AnchorFinder::anchor_quote(const Citation& citation, std::span<const ReportedValue> values) const {
  std::string quote;
  std::vector<std::uint32_t> unused;
  append_search_text(normalize_text(citation.quote.value_or("")), quote, unused);
  Anchor best = make_unanchored("The quote is not in the paper.");
  std::size_t attempt_count = 0;
  for (auto offset = search_text_.find(quote);
       !quote.empty() && offset != std::string::npos && attempt_count++ < kMaxCandidates;
       offset = search_text_.find(quote, offset + 1)) {
    const TextSpan span{source_offsets_[offset], source_offsets_[offset + quote.size() - 1] + std::size_t{1}};
    if (splits_number(paper_.text, span)) continue;
    if (!is_on_page(citation.page, span.start) && !is_on_page(citation.page, span.end - 1)) {
      if (best.not_printed.empty())
        best = make_unanchored(fmt::format("The quote is on page {}, not on page {}.",
                                           paper_.find_source_entry(span.start).page_or_line,
                                           citation.page.value_or(0)));
      continue;
    }
    std::vector<Field> missing_fields;
    for (const auto& value : values) {
      const bool must_be_quoted =
          citation.quotes_every_number || (&value == values.data() && std::ranges::any_of(quote, is_digit));
      const TextSpan entire_text{0, paper_.text.size()};
      if (!find_nearest(value,
                        must_be_quoted          ? span
                        : is_count(value.field) ? entire_text
                                                : get_search_window(span),
                        span.start))
        missing_fields.push_back(value.field);
    }
    const auto first_value_span = values.empty() || citation.quotes_every_number
                                      ? std::nullopt
                                      : find_nearest(values[0], span, span.start);
    if (const auto conflicting_fields = find_conflicting_fields(
            first_value_span ? find_enclosing_result(*first_value_span) : nullptr, values);
        missing_fields.empty())
      missing_fields = conflicting_fields;
    if (missing_fields.empty())
      return {.status = Anchor::Status::anchored,
              .location = paper_.make_location(span, paper_.expand_to_sentence(span))};
    best = make_unanchored(
        fmt::format("The quote is in the paper, but without {}.", describe_fields(values, missing_fields)),
        missing_fields);
  }
  return best;
}

Anchor AnchorFinder::anchor_numbers(const Citation& citation, std::span<const ReportedValue> values) const {
  std::vector<Field> non_count_fields;
  for (const auto& value : values) {
    if (!is_count(value.field)) non_count_fields.push_back(value.field);
  }
  Anchor best = make_unanchored("The paper prints its numbers, but not as one result.", non_count_fields);
  std::size_t min_distance = SIZE_MAX;
  const auto& candidates = occurrences_.at({values[0].printed.value, values[0].printed.last_digit});
  for (const auto& [span, relation] :
       std::span(candidates).first(std::min(candidates.size(), kMaxCandidates))) {
    const Statistic* result = find_enclosing_result(span);
    if (relation != get_relation_symbol(values[0].printed.relation) ||
        !find_conflicting_fields(result, values).empty())
      continue;
    // Prefer an extracted result to the same digits elsewhere in the text.
    std::size_t total_distance = result != nullptr ? 0 : kSearchRadius;
    for (const auto& value : values) {
      const TextSpan adjacent_rows{span.start - std::min(span.start, kAdjacentRowRadius),
                                   span.end + kAdjacentRowRadius};
      const auto found =
          is_count(value.field)
              ? span
              : find_nearest(value,
                             value.field == Field::std_error && result == nullptr ? adjacent_rows
                                                                                  : get_search_window(span),
                             span.start);
      total_distance =
          found && total_distance != SIZE_MAX
              ? total_distance + std::max(found->start, span.start) - std::min(found->start, span.start)
              : SIZE_MAX;
    }
    if (total_distance >= min_distance) continue;
    if (!is_on_page(citation.page, span.start)) {
      if (!best.location)
        best = make_unanchored(fmt::format("Its numbers are on page {}, not on page {}.",
                                           paper_.find_source_entry(span.start).page_or_line,
                                           citation.page.value_or(0)));
      continue;
    }
    min_distance = total_distance;
    best = {.status = Anchor::Status::anchored,
            .location = result != nullptr ? result->location
                                          : paper_.make_location(span, paper_.expand_to_sentence(span)),
            .table = result != nullptr ? result->table : std::nullopt};
  }
  return best;
}

Anchor AnchorFinder::find_anchor(const Citation& citation) const {
  auto values = parse_reported_values(citation.reported);
  std::erase_if(values, [](const ReportedValue& value) { return value.field == Field::stars; });
  std::vector<Field> missing_fields;
  for (const auto& value : values) {
    if (!find_nearest(value, {0, paper_.text.size()}, 0)) missing_fields.push_back(value.field);
  }
  if (!missing_fields.empty())
    return make_unanchored(
        fmt::format("The paper does not print {}.", describe_fields(values, missing_fields)), missing_fields);
  Anchor by_numbers =
      values.empty() ? make_unanchored("It has no number to look for.") : anchor_numbers(citation, values);
  if (!citation.quote) return by_numbers;
  // A mistyped quote does not show that the numbers are absent.
  Anchor by_quote = anchor_quote(citation, values);
  if (!by_quote.location) by_quote.not_printed = by_numbers.not_printed;
  return by_quote;
}

}  // namespace referee::paper
