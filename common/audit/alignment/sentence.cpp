#include "audit/alignment/sentence.hpp"

#include <algorithm>
#include <cmath>

#include "audit/alignment/derived_values.hpp"
#include "audit/alignment/table_views.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit::alignment {
namespace {

using Test = paper::Statistic::Test;

constexpr std::size_t kMaxPhraseGapBytes = 30;
constexpr std::size_t kMaxTestGapBytes = 12;
constexpr std::size_t kMaxPhraseNumbers = 6;
constexpr std::size_t kPhraseContextBytes = 120;
constexpr double kMinSentenceDigits = 2;
constexpr double kMinSentenceContradictionDigits = 3;
constexpr double kMinNearContradictionDigits = 4;

Quantity get_test_quantity(Test test, Quantity role) {
  switch (test) {
    case Test::f: return role == Quantity::t ? Quantity::f : role;
    case Test::chi2: return role == Quantity::t ? Quantity::chi2 : role;
    case Test::r:
    case Test::rho: return role == Quantity::t ? Quantity::r : role;
    case Test::mean: return role == Quantity::estimate ? Quantity::mean : role;
    case Test::median: return role == Quantity::estimate ? Quantity::median : role;
    default: return role;
  }
}

Quantity get_number_quantity(const paper::InventoryEntry& number, const Sentence& sentence) {
  if (sentence.result == nullptr) return Quantity::unknown;
  if (number.role == "effect_size") {
    const auto& sizes = sentence.result->effect_sizes;
    const auto size = std::ranges::find(sizes, number.value, &paper::EffectSize::value);
    const Quantity quantity = size == sizes.end() ? Quantity::unknown : parse_label(size->name).quantity;
    return quantity == Quantity::estimate ? Quantity::standardized_estimate : quantity;
  }
  const Quantity quantity = get_test_quantity(sentence.result->test, get_role_quantity(number.role));
  return quantity == Quantity::df &&
                 std::ranges::contains(sentence.numbers, quantity, &SentenceNumber::quantity)
             ? Quantity::df2
             : quantity;
}

// Returns whether `previous` is a bare correlation and `result` could be its test, as in `r = .32, t(118)
// = 3.64`.
bool is_test_of_correlation(const paper::Statistic& result, const Sentence& previous) {
  return (result.test == Test::t || result.test == Test::z) && previous.numbers.size() == 1 &&
         previous.numbers[0].quantity == Quantity::r;
}

void set_sentence_text(const PaperNumbers& paper, Sentence& sentence) {
  const paper::SourceLocation& first = paper.numbers[sentence.numbers.front().entry.origin].location.source;
  const std::size_t start =
      std::min(first.start - std::min(first.start, kPhraseContextBytes), paper.text.size());
  const paper::Statistic* result = sentence.result;
  sentence.text =
      parse_label(result == nullptr ? std::string(paper.text.substr(start, 2 * kPhraseContextBytes))
                                    : result->location.before + " " + result->location.excerpt + " " +
                                          result->location.after);
  TransformationSet allowed;
  if (result != nullptr) allowed.add_stated(sentence.text.text);
  if (result != nullptr && result->test == Test::ratio) allowed.add(Transformation::exp);
  for (SentenceNumber& number : sentence.numbers) {
    const std::size_t end =
        std::min(paper.numbers[number.entry.origin].location.source.end, paper.text.size());
    const bool is_scalable = number.quantity < Quantity::t || number.quantity == Quantity::ci_low ||
                             number.quantity == Quantity::ci_high || number.quantity > Quantity::d;
    if (is_scalable) number.entry.allowed = allowed;
    if (is_scalable) number.entry.allowed.add_stated(paper.text.substr(end, 10));
  }
}

bool is_interval_limit(Quantity quantity) {
  return quantity == Quantity::ci_low || quantity == Quantity::ci_high;
}
bool is_inference(Quantity quantity) {
  return (quantity >= Quantity::std_error && quantity <= Quantity::p) || is_interval_limit(quantity);
}

// Returns whether a sentence's `printed` quantity may agree with a field of another, known quantity.
bool is_alternative_quantity(Quantity printed, Quantity field) {
  if (printed == Quantity::unknown || field == Quantity::unknown) return true;
  if (printed == Quantity::estimate)
    return field == Quantity::standardized_estimate || field == Quantity::mean || field == Quantity::r;
  if (field == Quantity::estimate)
    return printed == Quantity::r || printed == Quantity::mean || printed == Quantity::standardized_estimate;
  return (printed == Quantity::chi2 && field == Quantity::t) ||
         (printed == Quantity::r_squared && field > Quantity::adj_r_squared &&
          field <= Quantity::pseudo_r_squared);
}

FieldMatch match_field(const SentenceNumber& number, const Record& record, std::size_t& alternative_count) {
  FieldMatch best;
  const auto make_key = [&](const FieldMatch& candidate) {
    const Value computed = apply_transformation(candidate.match.transformation, candidate.field->value);
    return std::tuple(candidate.match.comparison, candidate.field->quantity != number.quantity,
                      candidate.field->entry != nullptr && candidate.field->entry->is_derived,
                      std::abs(computed.center - number.entry.value.center));
  };
  for (const RecordField& field : record.fields) {
    const bool is_same = number.quantity != Quantity::unknown && field.quantity == number.quantity;
    const bool is_other_limit =
        !is_same && is_interval_limit(number.quantity) && is_interval_limit(field.quantity);
    if (!is_same && !is_other_limit && !is_alternative_quantity(number.quantity, field.quantity)) continue;
    alternative_count += is_same || is_other_limit ? 0 : 1;
    FieldMatch candidate{&field, match_values(number.entry.value, field.value, number.entry.allowed)};
    if (!is_same && (candidate.match.comparison !=
                         (is_other_limit ? ValueComparison::negated : ValueComparison::agrees) ||
                     number.entry.digits < 1.5))
      continue;
    if (candidate.match.comparison == ValueComparison::differs && field.cell == nullptr &&
        number.entry.allowed.contains(Transformation::exp) && number.quantity != Quantity::std_error)
      candidate.match.transformation = Transformation::exp;
    if (best.field == nullptr || make_key(candidate) < make_key(best)) best = candidate;
  }
  return best;
}

AlignmentDecision make_field_decision(const FieldMatch& match, const ComputedIndex& index, bool is_match) {
  using enum AlignmentReason;
  const RecordField& field = *match.field;
  if (field.cell == nullptr) {
    const bool is_fit = index.is_fit(field.entry->origin);
    const AlignmentReason reason = is_match ? (is_fit ? matches_model : matches_output)
                                            : (is_fit ? differs_from_model : differs_from_output);
    return make_decision(reason, index, *field.matrix, *field.entry, match.match.transformation);
  }
  AlignmentDecision decision{
      .alignment = {.reason = is_match ? matches_paper_table : differs_from_paper_table,
                    .source = field.cell->alignment.source},
      .computed = apply_transformation(match.match.transformation, field.value),
      .source_row = field.cell->source_row};
  if (auto& source = decision.alignment.source;
      source && match.match.transformation != Transformation::none) {
    source->value = decision.computed.center;
    source->transformation =
        source->transformation.transform([](const std::string& first) { return first + ", "; }).value_or("") +
        std::string(get_transformation_name(match.match.transformation));
  }
  return decision;
}

// Returns a clause on a convention that would explain why `number` is not `computed`, or "".
std::string find_sentence_convention(const Sentence& sentence, const SentenceNumber& number,
                                     const FieldMatch& match, const Value& computed) {
  static const Regex adjustment(
      R"((?i)adjust|correct|bonferroni|holm|tukey|FDR|permut|bootstrap|greenhouse|huynh)");
  const Value& printed = number.entry.value;
  if (is_rescaled(printed, computed) && number.quantity != Quantity::p)
    return "the paper may use other units";
  if (is_truncation(printed, computed) &&
      (number.quantity == Quantity::df || number.quantity == Quantity::df2))
    return "the degrees of freedom may be truncated";
  if (number.quantity == Quantity::p &&
      compare_values(printed, {computed.center / 2, computed.radius / 2}) == ValueComparison::agrees &&
      printed.bound == Value::Bound::none)
    return "the p-value may be one-tailed";
  if (number.quantity >= Quantity::p && number.quantity <= Quantity::ci_high &&
      adjustment.search(sentence.text.text))
    return "the sentence mentions an adjustment or a resampling method";
  if (number.quantity <= Quantity::std_error && mentions_standardization(sentence.text.text) &&
      !is_near(printed, computed) && count_trailing_digits(printed, computed) < 2)
    return "the coefficient may be standardized";
  if (is_interval_limit(number.quantity) && sentence.result != nullptr &&
      sentence.result->ci_level.value_or(0.95) != 0.95)
    return "the interval has another level";
  if (match.field->entry != nullptr && match.field->entry->is_derived && number.quantity != Quantity::df2 &&
      is_near(printed, computed))
    return "the paper may use another formula";
  return "";
}

bool is_contradiction_established(const SentenceNumber& number, const Record& record,
                                  const RecordMatch& match, const Value& computed) {
  const double trailing_digits = count_trailing_digits(number.entry.value, computed);
  // A sentence often gives these for another sample, variable or scale than its test.
  const bool is_peripheral =
      number.quantity >= Quantity::d || number.quantity == Quantity::standardized_estimate;
  if (is_peripheral && trailing_digits < 2) return false;
  if (record.is_identified) return true;
  if (match.mismatch_count > match.agreeing_count ||
      (is_inference(number.quantity) && !match.has_agreeing_inference && trailing_digits < 2))
    return false;
  if (number.quantity == Quantity::estimate && trailing_digits < 2 && match.agreeing_count < 3 &&
      !is_near(number.entry.value, computed))
    return false;
  const bool is_small =
      is_near(number.entry.value, computed) && trailing_digits < 2 && match.agreeing_count < 2;
  return match.digits + match.trailing_digits >=
         (is_small ? kMinNearContradictionDigits : kMinSentenceContradictionDigits);
}

AlignmentDecision decide_field(const Sentence& sentence, std::size_t position, const Record& record,
                               const RecordMatch& match, const ComputedIndex& index) {
  const SentenceNumber& number = sentence.numbers[position];
  FieldMatch field = match.fields[position];
  const bool is_one_tailed =
      number.quantity == Quantity::p && sentence.result != nullptr && sentence.result->tails == 1 &&
      compare_values(number.entry.value, {field.field->value.center / 2, field.field->value.radius / 2}) ==
          ValueComparison::agrees;
  // The order in which a test subtracts its groups is arbitrary.
  const bool is_reversed =
      field.match.comparison == ValueComparison::negated && record.is_test && number.quantity != Quantity::r;
  const bool is_match = field.match.comparison == ValueComparison::agrees || is_reversed || is_one_tailed;
  AlignmentDecision decision = make_field_decision(field, index, is_match);
  NumberAlignment& alignment = decision.alignment;
  const bool has_arbitrary_sign =
      record.is_test && (number.quantity == Quantity::t || number.quantity == Quantity::d);
  if (is_reversed || (has_arbitrary_sign && number.entry.value.center * decision.computed.center < 0))
    reverse_sign(decision, field.field->value, field.match.transformation);
  if (is_one_tailed && field.match.comparison != ValueComparison::agrees && alignment.source) {
    alignment.source->value /= 2;
    alignment.source->transformation = "one-tailed";
  }
  if (is_match) return decision;
  alignment.detail = field.match.comparison == ValueComparison::negated && number.quantity != Quantity::r
                         ? "the sign is reversed, as it would be with the other reference category"
                         : find_sentence_convention(sentence, number, field, decision.computed);
  if (field.match.comparison == ValueComparison::compatible)
    alignment.reason = AlignmentReason::insufficient_precision;
  else if (!alignment.detail.empty())
    alignment.reason = AlignmentReason::possible_convention;
  else if (!is_contradiction_established(number, record, match, decision.computed))
    alignment.reason = AlignmentReason::weak_correspondence;
  return decision;
}

}  // namespace

std::vector<Sentence> list_sentences(const PaperNumbers& paper, std::span<const std::size_t> numbers) {
  std::vector<Sentence> sentences;
  std::map<std::size_t, std::size_t> sentences_by_result;
  std::size_t previous_end = 0;
  for (const std::size_t index : numbers) {
    const paper::InventoryEntry& number = paper.numbers[index];
    const auto value = parse_value(number.value, number.relation);
    if (!value) continue;
    std::size_t position = sentences.size();
    const bool has_result = number.result && *number.result < paper.results.size();
    if (has_result) {
      if (position > 0 && !sentences_by_result.contains(*number.result) &&
          number.location.source.start <= previous_end + kMaxTestGapBytes &&
          is_test_of_correlation(paper.results[*number.result], sentences.back()))
        sentences[--position].result = &paper.results[*number.result];
      position = sentences_by_result.try_emplace(*number.result, position).first->second;
    } else if (position > 0 && sentences.back().result == nullptr &&
               sentences.back().numbers.size() < kMaxPhraseNumbers &&
               number.location.source.start <= previous_end + kMaxPhraseGapBytes) {
      --position;
    }
    if (position == sentences.size())
      sentences.push_back({.result = has_result ? &paper.results[*number.result] : nullptr});
    Sentence& sentence = sentences[position];
    sentence.numbers.push_back({{.value = *value, .origin = index, .digits = count_digits(*value)},
                                get_number_quantity(number, sentence)});
    previous_end = number.location.source.end;
  }
  for (Sentence& sentence : sentences) set_sentence_text(paper, sentence);
  return sentences;
}

RecordMatch match_record(const Sentence& sentence, const Record& record) {
  RecordMatch match{.digits = -record.selection_cost};
  std::set<double> values;
  double p_digits = 0;
  bool has_agreeing_statistic = false;
  for (const SentenceNumber& number : sentence.numbers) {
    std::size_t alternative_count = 0;
    const FieldMatch& field = match.fields.emplace_back(match_field(number, record, alternative_count));
    if (field.field == nullptr || field.match.comparison == ValueComparison::compatible) continue;
    if (field.match.comparison == ValueComparison::differs) {
      ++match.mismatch_count;
      match.trailing_digits += count_trailing_digits(
          number.entry.value, apply_transformation(field.match.transformation, field.field->value));
      continue;
    }
    if (!values.insert(number.entry.value.center).second) continue;
    double digits = std::min(number.entry.digits, field.field->entry == nullptr ? number.entry.digits
                                                                                : field.field->entry->digits);
    if (field.field->quantity != number.quantity || number.quantity == Quantity::unknown)
      digits -= std::log10(static_cast<double>(std::max(alternative_count, 1UZ)));
    if (field.match.comparison == ValueComparison::negated ||
        field.match.transformation != Transformation::none)
      digits -= 0.3;
    (number.quantity == Quantity::p ? p_digits : match.digits) += std::max(digits, 0.0);
    ++match.agreeing_count;
    has_agreeing_statistic =
        has_agreeing_statistic || (number.quantity >= Quantity::t && number.quantity <= Quantity::r);
    match.has_agreeing_inference =
        match.has_agreeing_inference || (is_inference(number.quantity) && number.entry.digits >= 1.5);
  }
  match.digits +=
      has_agreeing_statistic ? std::min(p_digits, 1.0) : p_digits;  // a p-value follows from its statistic
  for (const Label* label : {record.label, record.outcome})
    match.digits += label != nullptr && mentions_label(sentence.text, *label) ? 0.8 : 0;
  return match;
}

std::vector<IndexedDecision> decide_sentence(const Sentence& sentence, const Record& record,
                                             const RecordMatch& match, const ComputedIndex& index) {
  std::vector<IndexedDecision> decisions;
  const double min_digits = kMinSentenceDigits + (sentence.result == nullptr ? 1 : 0);
  if (!record.is_identified &&
      (match.digits + match.trailing_digits < min_digits || match.agreeing_count == 0))
    return decisions;
  for (std::size_t i = 0; i < sentence.numbers.size(); ++i) {
    if (match.fields[i].field == nullptr) continue;
    AlignmentDecision decision = decide_field(sentence, i, record, match, index);
    const bool is_doubtful = !record.is_identified && match.mismatch_count > match.agreeing_count;
    if (!is_doubtful || decision.alignment.get_status() != AlignmentStatus::regenerated)
      decisions.push_back({sentence.numbers[i].entry.origin, std::move(decision)});
  }
  return decisions;
}

}  // namespace referee::audit::alignment
