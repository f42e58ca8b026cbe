#include "audit/verdict/explain_numbers.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxExampleCount = 4;

std::string describe_source(const NumberSource& source) {
  std::string location =
      source.file.value_or("") + (source.line ? fmt::format(", line {}", *source.line) : "");
  if (!source.fit) return location;
  return fmt::format("`{}`{}", truncate_utf8(*source.fit, 120),
                     location.empty() ? "" : " (" + location + ")");
}

std::string_view get_reason_clause(ReasonCode reason) {
  using enum ReasonCode;
  switch (reason) {
    case malformed_number: return "not a well-formed number";
    case unknown_sign: return "the sign is unreadable";
    case not_interpreted:
      return "not recognized as part of a result, and nothing in the run corresponds to it";
    case no_matching_model: return "no model or table of the run gives the result";
    case not_compared: return "not among the values that referee or the run computes for the result";
    case ambiguous_count: return "the count may be of something other than the model's rows";
    case not_declared: return "no claim declares it";
    case not_a_result: return "neither a table cell nor a statistic";
    case other_source: return "the most similar model of the run does not give it";
    case weak_correspondence: return "the run's nearest counterpart differs, but may be another quantity";
    case probably_stale: return "the run has the same labels with other values, so it is probably stale";
    case insufficient_precision: return "the run shows it with fewer digits";
    case possible_convention: return "it differs, but a convention could explain that";
    case label_conflict: return "the run has it, but contradicts its label";
    case wrong_stars: return "the run has it, but not its significance stars";
    case ocr_mismatch: return "it differs, but was recognized in an image";
    case typed_in_script: return "the run shows it, but it is typed in the code";
    case possibly_stored: return "the run shows it, but may have read it from a stored result";
    case computation_not_shown: return "the run shows it, but it was not seen to follow a change to the data";
    case stale_cache: return "the run gives another value without its cached files";
    case nondeterministic: return "it differs, but the run's value changes between runs; set a seed";
    case seed_dependent: return "it differs, but the run's value depends on random numbers";
    case mismatch_in_incomplete_run: return "it differs, but not all of the code ran";
    case substitute_file: return "it differs, but the run read a file of another name than the code asks for";
    case other_library_versions: return "it differs, but the run used other library versions than declared";
    default: return "";
  }
}

// Returns one sentence for each distinct reason, with examples of its numbers.
std::string describe_unchecked_numbers(std::span<const JudgedNumber* const> numbers) {
  std::map<std::string, std::vector<std::string>> quotes_by_reason;
  for (const JudgedNumber* number : numbers)
    quotes_by_reason[describe_number_reason(*number)].push_back(quote_number(*number));
  std::vector<std::string> sentences;
  sentences.reserve(quotes_by_reason.size());
  for (const auto& [reason, quotes] : quotes_by_reason)
    sentences.push_back(fmt::format("{} not checked ({}): {}.", format_count(quotes.size(), "number"), reason,
                                    format_truncated_list(quotes, kMaxExampleCount)));
  return join(sentences, " ");
}

std::string describe_contradicted_numbers(std::span<const JudgedNumber* const> numbers) {
  std::vector<std::string> sentences;
  for (const JudgedNumber* number : numbers) {
    if (number->status != NumberStatus::contradicted || !number->source) continue;
    const NumberSource& source = *number->source;
    sentences.push_back(fmt::format(
        "The paper prints {}, but the run gives {:.6g}{} in {}.", number->text, source.value,
        source.transformation ? " (" + *source.transformation + ")" : "", describe_source(source)));
  }
  return join(sentences, " ");
}

std::string describe_regenerated_numbers(std::span<const JudgedNumber* const> numbers) {
  std::vector<std::string> sources;
  for (const JudgedNumber* number : numbers) {
    const NumberSource source = number->source.value_or(NumberSource());
    std::string name = source.fit ? describe_source({.fit = source.fit}) : source.file.value_or("");
    if (!std::ranges::contains(sources, name)) sources.push_back(std::move(name));
  }
  return fmt::format("The run computed {}, in {}. referee did not refit or stress-test {}.",
                     numbers.size() == 1 ? "this number" : fmt::format("these {} numbers", numbers.size()),
                     format_truncated_list(sources, kMaxExampleCount), numbers.size() == 1 ? "it" : "them");
}

}  // namespace

std::string quote_number(const JudgedNumber& number) {
  const paper::NumberLocation& location = number.location;
  std::vector<std::string> parts;
  if (location.column && !location.row.value_or("").empty()) parts.push_back(location.row.value_or(""));
  if (location.column) parts.push_back(fmt::format("column {}", *location.column));
  if (number.source) parts.push_back(fmt::format("computed as {:.6g}", number.source->value));
  return parts.empty() ? fmt::format("`{}`", number.text)
                       : fmt::format("`{}` ({})", number.text, join(parts, ", "));
}

bool has_number_explanation(ReasonCode reason) { return !get_reason_clause(reason).empty(); }

std::string describe_number_reason(const JudgedNumber& number) {
  if (number.status == NumberStatus::contradicted && number.source)
    return fmt::format("{} gives {:.6g}", describe_source(*number.source), number.source->value);
  const std::string_view clause = get_reason_clause(number.reason);
  if (clause.empty())
    return number.claim_id ? "see the claim " + *number.claim_id : std::string(get_enum_name(number.reason));
  return number.detail ? fmt::format("{}: {}", clause, *number.detail) : std::string(clause);
}

std::string explain_reason(ReasonCode reason, const NumberGroup& group) {
  if (reason == ReasonCode::paper_partly_read)
    return fmt::format("A part of the paper was not read, and may have results: {}.",
                       join(group.unread_parts, "; "));
  if (reason == ReasonCode::differs_from_run) return describe_contradicted_numbers(group.numbers);
  return reason == ReasonCode::regenerated_by_run ? describe_regenerated_numbers(group.numbers)
                                                  : describe_unchecked_numbers(group.numbers);
}

}  // namespace referee::audit
