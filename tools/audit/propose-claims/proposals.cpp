#include "proposals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <expected>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/checks/anchor.hpp"
#include "paper/document/number_text.hpp"
#include "paper/extraction/scan.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxProposals = 2000;

// Returns `nullopt` unless every number in `proposal` is well-formed and it has a test statistic or an
// estimate.
std::optional<paper::Statistic> parse_proposal(const Json& proposal) {
  static const Regex number_pattern("^" + paper::kNumberPattern + "$");
  bool is_valid = true;
  const auto parse_number =
      [&](const Json& value, paper::CommaRole comma = paper::CommaRole::thousands) -> paper::Statistic::Text {
    if (value.is_null()) return std::nullopt;
    const std::string text = paper::normalize_text(trim(value.get_string()));
    is_valid = is_valid && text.size() < 40 && number_pattern.match(text) &&
               std::abs(paper::parse_normalized_number(paper::normalize_number(text))) < 1e300;
    return paper::normalize_number(text, comma);
  };
  paper::Statistic result{.test = from_json<paper::Statistic::Test>(proposal["test"], "a proposal"),
                          .n = parse_number(proposal["n"]),
                          .statistic = parse_number(proposal["statistic"]),
                          .p = parse_number(proposal["p"], paper::CommaRole::decimals),
                          .estimate = parse_number(proposal["estimate"]),
                          .std_error = parse_number(proposal["std_error"]),
                          .ci_low = parse_number(proposal["ci_low"]),
                          .ci_high = parse_number(proposal["ci_high"])};
  if (result.statistic) result.statistic_relation = proposal["statistic_relation"].get_string();
  if (result.p) result.p_relation = proposal["p_relation"].get_string();
  std::vector<std::string> df;
  for (const auto& item : proposal["df"].get_items()) df.push_back(parse_number(item).value_or(""));
  if (df.size() == (result.test == paper::Statistic::Test::f ? 2 : 1)) result.df = df;
  if (result.test == paper::Statistic::Test::r || result.test == paper::Statistic::Test::rho)
    result.estimate.reset();
  return is_valid && (result.statistic || result.estimate) ? std::optional(result) : std::nullopt;
}

// Returns whether `quote` names `test`. The test determines the expected p-value, so it must be stated in the
// paper and not only by the language model.
bool mentions_test(const std::string& quote, paper::Statistic::Test test) {
  constexpr std::array kTestPatterns{R"(\bt(?:\b|_|\d))",      R"(\bF(?:\b|_|\d))",
                                     R"(\br\b|(?i:correlat))", R"(ρ|\br_?s\b|(?i:rho|spearman))",
                                     R"(χ|X\^?2|(?i:\bchi))",  R"(\b[zZ]\b)"};
  const auto index = static_cast<std::size_t>(test);
  const bool has_ratio =
      static_cast<bool>(Regex(R"(\b(?:OR|HR|RR|IRR)\b|(?i:ratio\b|relative risk))").match(quote));
  return index < kTestPatterns.size() ? static_cast<bool>(Regex(kTestPatterns.at(index)).match(quote))
                                      : has_ratio == (test == paper::Statistic::Test::ratio);
}

// Returns the statistic that `proposal` describes, with its location in `paper`, or the reason to reject it.
std::expected<paper::Statistic, std::string> anchor_proposal(const Json& proposal, const paper::Paper& paper,
                                                             const paper::AnchorFinder& anchor_finder) {
  constexpr std::size_t kMaxQuoteBytes = 2000;
  const std::string& quote = proposal["quote"].get_string();
  auto result = parse_proposal(proposal);
  if (!result) return std::unexpected("It gives no result in numbers.");
  if (paper.summary.pages && proposal["page"].is_null()) return std::unexpected("It names no page.");
  if (!mentions_test(paper::normalize_text(quote), result->test) || quote.size() >= kMaxQuoteBytes)
    return std::unexpected("The quote does not name that test.");
  const paper::Anchor anchor =
      anchor_finder.find_anchor({.quote = quote,
                                 .page = static_cast<std::size_t>(proposal["page"].get_integer().value_or(0)),
                                 .reported = result->to_reported_fields(),
                                 .quotes_every_number = true});
  if (!anchor.location) return std::unexpected(anchor.explanation);
  result->location = *anchor.location;
  return std::move(*result);
}

// Returns whether the two results overlap in the text, and have an equal test statistic or estimate.
bool is_same_result(const paper::Statistic& left, const paper::Statistic& right) {
  const auto are_equal = [](const paper::Statistic::Text& a, const paper::Statistic::Text& b) {
    return a && b && paper::parse_normalized_number(*a) == paper::parse_normalized_number(*b);
  };
  return left.location.start < right.location.end && right.location.start < left.location.end &&
         (are_equal(left.statistic, right.statistic) || are_equal(left.estimate, right.estimate));
}

}  // namespace

void validate_proposals(const Json& answer, const paper::Paper& paper, const paper::PaperReading& reading,
                        ProposedResults& proposed) {
  const paper::AnchorFinder anchor_finder(paper, reading.results);
  for (const Json& proposal : answer["results"].get_items() | std::views::take(kMaxProposals)) {
    auto result = anchor_proposal(proposal, paper, anchor_finder);
    if (!result) {
      proposed.rejection_reasons.push_back(
          fmt::format("“{}”: {}", truncate_utf8(collapse_whitespace(proposal["quote"].get_string()), 120),
                      result.error()));
      continue;
    }
    result->found_by = proposed.call ? proposed.call->performed_by : paper::ExtractionMethod::live;
    const auto is_duplicate = [&](const paper::Statistic& existing) {
      return is_same_result(existing, *result);
    };
    if (std::ranges::none_of(reading.results, is_duplicate) &&
        std::ranges::none_of(proposed.results, is_duplicate))
      proposed.results.push_back(std::move(*result));
  }
  paper::check_sentence_statistics(paper, proposed.results, reading.results);
}

}  // namespace referee::audit
