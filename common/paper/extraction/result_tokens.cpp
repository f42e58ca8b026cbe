#include "paper/extraction/result_tokens.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

using PartRole = StatisticToken::Role;

// Adds tokens to `parts`. Each `add_` function returns false if its token starts another result.
class TokenGrouper {
 public:
  explicit TokenGrouper(bool may_p_precede) : may_p_precede_(may_p_precede) {}

  // `next_role` is that of the token after `token`.
  bool add_token(const StatisticToken& token, std::optional<PartRole> next_role) {
    const auto assign_if_empty = [&](const StatisticToken*& slot) {
      return slot == nullptr && (slot = &token) != nullptr;
    };
    const bool starts_next_test =
        parts.p != nullptr && (next_role == PartRole::p || next_role == PartRole::n);
    // An r without degrees of freedom is the effect size of the test before it.
    const bool is_effect = token.role == PartRole::r && token.df.empty() && parts.test != nullptr &&
                           parts.test->role != PartRole::r && next_role != PartRole::df;
    switch (is_effect ? PartRole::effect_size : token.role) {
      case PartRole::p: return accepts_p(token) && assign_if_empty(parts.p);
      case PartRole::n: return assign_if_empty(parts.n);
      case PartRole::sd: return parts.test == nullptr && assign_if_empty(parts.sd);
      case PartRole::std_error: return assign_if_empty(parts.std_error);
      case PartRole::spread: return assign_if_empty(parts.spread);
      case PartRole::range: return parts.estimate != nullptr && assign_if_empty(parts.range);
      case PartRole::df: return parts.df.size() < 2 && parts.df.emplace_back(&token) != nullptr;
      case PartRole::effect_size: return !starts_next_test && add_effect(token);
      case PartRole::interval: return add_effect_interval(token) || assign_if_empty(parts.interval);
      case PartRole::mean:
      case PartRole::median:
      case PartRole::estimate: return has_only_sample_size() && assign_if_empty(parts.estimate);
      case PartRole::coefficient:
      case PartRole::ratio: return add_estimate(token);
      case PartRole::other: return add_unknown_test(token);
      default: return accepts_test() && assign_if_empty(parts.test);
    }
  }

  ResultTokens parts;

 private:
  [[nodiscard]] bool has_estimate_role(PartRole role) const {
    return parts.estimate != nullptr && parts.estimate->role == role;
  }
  [[nodiscard]] bool is_descriptive() const {
    return has_estimate_role(PartRole::mean) || has_estimate_role(PartRole::median);
  }
  [[nodiscard]] bool has_only_sample_size() const {
    return parts.test == nullptr && parts.p == nullptr && parts.sd == nullptr && parts.std_error == nullptr &&
           parts.interval == nullptr && parts.effects.empty();
  }
  [[nodiscard]] bool accepts_test() const {
    return !is_descriptive() && !has_estimate_role(PartRole::estimate) && !parts.has_unknown_test &&
           (parts.p == nullptr || may_p_precede_);
  }
  [[nodiscard]] bool accepts_p(const StatisticToken& token) const {
    static const auto other_hypothesis = Regex::compile_jit(R"((?i)trend|int|het|diff)");
    static const auto plural = Regex::compile_jit(R"(^[pP](?:'?s|.*values)$)");
    if (is_descriptive() || !token.df.empty()) return false;
    return token.name.size() <= 1 ||
           (!plural.match(token.name) && (parts.estimate == nullptr || !other_hypothesis.match(token.name)));
  }

  bool add_effect(const StatisticToken& token) {
    const auto has_same_name = [&](const ResultTokens::Effect& effect) {
      return effect.value->name == token.name;
    };
    constexpr std::size_t kMaxEffects = 12;
    if (is_descriptive() || parts.effects.size() >= kMaxEffects ||
        std::ranges::any_of(parts.effects, has_same_name))
      return false;
    parts.effects.push_back({&token});
    return true;
  }

  bool add_unknown_test(const StatisticToken& token) {
    // A lower-case name with an integer value is a variable or a coordinate.
    const bool is_variable = token.name[0] >= 'a' && token.name[0] <= 'z' && !token.has_decimals();
    if (is_variable || parts.test != nullptr || parts.p != nullptr || parts.has_unknown_test ||
        !add_effect(token))
      return false;
    parts.has_unknown_test = true;
    return true;
  }

  // An interval after an effect size belongs to it, unless it fits only the result's estimate.
  bool add_effect_interval(const StatisticToken& token) {
    if (parts.effects.empty() || parts.effects.back().interval != nullptr) return false;
    ResultTokens::Effect& effect = parts.effects.back();
    if (parts.estimate != nullptr && parts.estimate->span.start > effect.value->span.start) return false;
    const bool fits_result =
        parts.interval == nullptr &&
        (parts.estimate != nullptr ? token.contains_value(parts.estimate->number) : parts.test != nullptr);
    if (fits_result && !token.contains_value(effect.value->number)) return false;
    effect.interval = &token;
    return true;
  }

  bool add_estimate(const StatisticToken& token) {
    if (parts.p != nullptr) return false;
    if (parts.estimate == nullptr && parts.std_error == nullptr && parts.interval == nullptr &&
        !parts.has_unknown_test)
      return (parts.estimate = &token) != nullptr;
    // The same effect again, standardized or as a ratio.
    return parts.estimate != nullptr && has_estimate_role(PartRole::coefficient) && !token.name.empty() &&
           token.name != parts.estimate->name && add_effect(token);
  }

  bool may_p_precede_;
};

// Returns the parts of `text`, which is the suffix of a test's name, that are degrees of freedom.
std::vector<std::string_view> find_df(std::string_view text, bool needs_two_df,
                                      std::string_view& sample_size) {
  static const auto named_size = Regex::compile_jit(R"([,;]?\s*[Nn]\s*=\s*([\d,]*\d))");
  static const auto number = Regex::compile_jit(R"((?<!\^)(?:\d[\d.,]*\d|\d))");
  std::string df_text(text);
  if (const RegexMatch n = text.contains('=') ? named_size.match(text) : RegexMatch()) {
    sample_size = n[1];
    df_text.replace(n.get_start(), n[0].size(), n[0].size(), ' ');
  }
  auto matches = number.find_all(df_text);
  if (needs_two_df && matches.size() == 1 && df_text.contains(","))
    matches = number.find_all(df_text.replace(df_text.find(','), 1, " "));
  if (df_text.contains("-") || matches.size() != (needs_two_df ? 2 : 1)) return {};
  // `t(1,28)` is more often a typo for `t(28)` than 1.28 degrees of freedom.
  if (df_text.contains("(1,") && !needs_two_df && has_decimal_comma(df_text)) return {};
  std::vector<std::string_view> df;
  df.reserve(matches.size());
  for (const RegexMatch& match : matches) df.push_back(text.substr(match.get_start(), match[0].size()));
  return df;
}

// Returns whether the suffix of `test` is a label instead of degrees of freedom: a one-digit subscript of t
// often denotes a time point.
bool is_df_a_label(const StatisticToken& test) {
  if (test.df.empty() || test.df.find_first_of("([") != std::string_view::npos) return false;
  if (test.role == PartRole::t) return test.df.substr(test.df.find_first_not_of(" _")).size() == 1;
  return test.role == PartRole::chi2 && !test.df.contains("_") && !test.df.starts_with(' ');
}

class ResultReader {
 public:
  ResultReader(const Paper& paper, const ResultTokens& parts, CommaRole comma_role)
      : paper_(paper), parts_(parts), builder_(paper, comma_role) {}

  std::optional<ResultBuilder> read_result() && {
    if (parts_.n != nullptr && parts_.n->relation == "=" && parts_.n->df.empty())
      sample_size_ = parts_.n->number;
    find_result_df();
    const bool has_test = is_test_complete();
    const bool has_estimate = parts_.estimate != nullptr && parts_.estimate->relation == "=";
    if (!has_test && !(has_estimate ? is_estimate_complete() : is_complete_without_estimate()))
      return std::nullopt;
    Statistic& statistic = builder_.result.statistic;
    statistic.test = select_kind(has_test, has_estimate);
    if (has_test) {
      statistic.statistic_relation = parts_.test->relation;
      statistic.statistic = builder_.add_number(parts_.test->number, "statistic", parts_.test->relation);
    }
    if (!df_.empty() && (has_test || statistic.test == Statistic::Test::coefficient)) {
      statistic.df.emplace();
      for (const std::string_view df : df_) statistic.df->push_back(builder_.add_number(df, "df"));
    }
    if (!sample_size_.empty()) statistic.n = builder_.add_number(sample_size_, "n");
    if (parts_.p != nullptr) {
      statistic.p_relation = parts_.p->relation;
      if (!parts_.p->number.empty())
        statistic.p = builder_.add_number(parts_.p->number, "p", parts_.p->relation);
    }
    builder_.set_location(parts_.span);
    builder_.result.is_tentative =
        parts_.is_tentative ||
        (!has_test && (parts_.has_unknown_test || parts_.test != nullptr || is_p_qualified()));
    if (has_estimate) read_estimate();
    read_bounds();
    read_effects();
    return std::move(builder_);
  }

 private:
  void find_result_df() {
    const StatisticToken* test = parts_.test;
    if (test != nullptr && test->role == PartRole::z) return;
    const bool needs_two_df = test != nullptr && test->role == PartRole::f;
    if (test != nullptr && !test->df.empty() && !is_df_a_label(*test))
      df_ = find_df(test->df, needs_two_df, sample_size_);
    if (!df_.empty() || parts_.df.empty()) return;
    const StatisticToken& first = *parts_.df[0];
    const std::string_view second = parts_.df.size() > 1 ? parts_.df[1]->number : first.second_number;
    df_ = find_df(first.number, needs_two_df && second.empty(), sample_size_);
    if (second.empty()) return;
    if (needs_two_df && !df_.empty() && is_digit(second[0])) {
      df_.push_back(second);
    } else {
      df_.clear();
    }
  }

  [[nodiscard]] static double parse_value(std::string_view printed) {
    return parse_normalized_number(normalize_prose_number(printed));
  }

  // Returns whether `token` alone is a result. One letter may also be a variable, unless it is parenthetical.
  [[nodiscard]] bool is_standalone(const StatisticToken& token) const {
    static const auto parenthetical =
        Regex::compile_jit(R"((?:[(\[,;]|'s?|\b(?:partial|adjusted|all|and))\s{0,2}$)");
    const std::size_t start = token.span.start;
    const bool is_one_letter =
        token.name.size() == 1 || (token.name.size() == 2 && (token.name[0] & 0x80) != 0);
    return token.has_decimals() &&
           (!is_one_letter || parenthetical.match(paper_[{start - std::min(start, 12UZ), start}]));
  }

  [[nodiscard]] bool is_test_complete() const {
    if (parts_.test == nullptr) return false;
    const StatisticToken& test = *parts_.test;
    const bool is_correlation = test.role == PartRole::r || test.role == PartRole::rho;
    if (is_correlation && std::abs(parse_value(test.number)) > 1 && df_.empty()) return false;
    if (parts_.p != nullptr || (parts_.estimate != nullptr && parts_.std_error != nullptr)) return true;
    if (is_correlation && test.df.empty() && test.relation == "=") return is_standalone(test);
    // Without a p-value, only the degrees of freedom distinguish a test from a function's value or a
    // variable.
    const bool has_plausible_df = !df_.empty() &&
                                  parse_value(df_.back()) > (test.role == PartRole::chi2 ? 0 : 3) &&
                                  parse_value(df_.front()) > 0;
    return has_plausible_df && test.has_decimals() &&
           (test.df.contains("(") || df_.size() == 2 || !parts_.df.empty());
  }

  [[nodiscard]] bool has_dispersion() const {
    return parts_.std_error != nullptr || parts_.sd != nullptr || parts_.spread != nullptr ||
           parts_.interval != nullptr || parts_.range != nullptr;
  }

  [[nodiscard]] bool is_estimate_complete() const {
    const StatisticToken& estimate = *parts_.estimate;
    if (has_dispersion() || (estimate.role == PartRole::mean && parts_.n != nullptr)) return true;
    return parts_.p != nullptr ? estimate.has_decimals() : is_standalone(estimate);
  }

  [[nodiscard]] bool has_probability() const {
    if (parts_.p == nullptr || !parts_.p->has_decimals() || !parts_.p->df.empty()) return false;
    const double p = parse_normalized_number(normalize_prose_number(parts_.p->number, CommaRole::decimals));
    return p >= 0 && p <= 1 &&
           (parts_.p->number.size() > 3 || parts_.p->number[0] == '.' || is_standalone(*parts_.p));
  }

  [[nodiscard]] bool is_complete_without_estimate() const {
    if (has_probability() || parts_.interval != nullptr) return true;
    return !parts_.has_unknown_test &&
           std::ranges::any_of(parts_.effects, [&](const ResultTokens::Effect& effect) {
             return effect.value->relation == "=" && is_standalone(*effect.value);
           });
  }

  // Returns whether words such as "for the difference" follow the p-value, so that it may test something
  // else.
  [[nodiscard]] bool is_p_qualified() const {
    static const auto qualifier = Regex::compile_jit(R"(^,?\s(?:for|vs|versus|compared|between|by)\b)");
    return parts_.p != nullptr &&
           qualifier.match(std::string_view(paper_.text).substr(parts_.p->span.end, 16));
  }

  [[nodiscard]] Statistic::Test select_kind(bool has_test, bool has_estimate) const {
    using Kind = Statistic::Test;
    if (has_test) return static_cast<Kind>(parts_.test->role);
    if (!has_estimate)
      return !parts_.effects.empty()      ? Kind::effect_size
             : parts_.interval != nullptr ? Kind::estimate
                                          : Kind::p;
    const bool has_plus_minus = parts_.spread != nullptr
                                    ? parts_.spread->name == "±"
                                    : parts_.std_error != nullptr && parts_.std_error->name == "±";
    switch (parts_.estimate->role) {
      case PartRole::mean: return Kind::mean;
      case PartRole::median: return Kind::median;
      case PartRole::ratio: return Kind::ratio;
      case PartRole::coefficient:
        return parts_.sd == nullptr && (has_dispersion() || parts_.p != nullptr) ? Kind::coefficient
                                                                                 : Kind::estimate;
      default: return parts_.sd != nullptr || has_plus_minus ? Kind::mean : Kind::estimate;
    }
  }

  void read_estimate() {
    Statistic& statistic = builder_.result.statistic;
    statistic.estimate = builder_.add_number(parts_.estimate->number, "estimate");
    const StatisticToken* sd = parts_.sd;
    const StatisticToken* std_error = parts_.std_error;
    if (parts_.spread != nullptr) {
      static const auto error_name = Regex::compile_jit(R"(\bSEM?\b|\bs\.e\.|(?i:standard\serror))");
      const bool is_descriptive =
          statistic.test == Statistic::Test::mean || statistic.test == Statistic::Test::median;
      const StatisticToken*& slot =
          is_descriptive && !error_name.match(paper_[builder_.result.sentence]) ? sd : std_error;
      if (slot == nullptr) slot = parts_.spread;
      builder_.result.is_tentative = builder_.result.is_tentative || !is_descriptive;
    }
    if (sd != nullptr) statistic.sd = builder_.add_number(sd->number, "sd");
    if (std_error != nullptr) statistic.std_error = builder_.add_number(std_error->number, "std_error");
  }

  void read_bounds() {
    static const auto range_name = Regex::compile_jit(R"(\bIQR\b|(?i:\brange\b|quartile))");
    Statistic& statistic = builder_.result.statistic;
    const StatisticToken* interval = parts_.interval;
    const StatisticToken* range = parts_.range;
    if (interval != nullptr && interval->name.empty() && range == nullptr &&
        (statistic.test == Statistic::Test::median ||
         (statistic.test == Statistic::Test::mean && range_name.match(paper_[builder_.result.sentence]))))
      std::swap(interval, range);
    if (range != nullptr) {
      statistic.range_low = builder_.add_number(range->number, "range_low");
      statistic.range_high = builder_.add_number(range->second_number, "range_high");
    }
    if (interval == nullptr) return;
    statistic.ci_low = builder_.add_number(interval->number, "ci_low");
    statistic.ci_high = builder_.add_number(interval->second_number, "ci_high");
    if (!interval->level.empty()) statistic.ci_level = parse_value(interval->level) / 100;
  }

  void read_effects() {
    for (const auto& [value, interval] : parts_.effects) {
      EffectSize effect{.name = replace_all(value->name, "\n", " "),
                        .value = builder_.add_number(value->number, "effect_size", value->relation)};
      if (value->relation != "=") effect.relation = value->relation;
      if (interval != nullptr) {
        effect.ci_low = builder_.add_number(interval->number, "effect_size_ci_low");
        effect.ci_high = builder_.add_number(interval->second_number, "effect_size_ci_high");
      }
      builder_.result.statistic.effect_sizes.push_back(std::move(effect));
    }
  }

  const Paper& paper_;
  const ResultTokens& parts_;
  ResultBuilder builder_;
  std::vector<std::string_view> df_;
  std::string_view sample_size_;
};

}  // namespace

ResultTokens take_result_tokens(std::span<const StatisticToken>& tokens, bool may_p_precede) {
  TokenGrouper grouper(may_p_precede);
  ResultTokens& parts = grouper.parts;
  parts.span = tokens[0].span;
  for (bool is_first = true; !tokens.empty(); is_first = false) {
    const StatisticToken& token = tokens[0];
    const bool is_added =
        grouper.add_token(token, tokens.size() > 1 ? std::optional(tokens[1].role) : std::nullopt);
    if (!is_added && !is_first) break;
    parts.span.end = token.span.end;
    parts.is_tentative = parts.is_tentative || token.is_tentative;
    tokens = tokens.subspan(1);
    if (is_added) continue;
    if (token.role == PartRole::p) parts.p = &token;
    break;
  }
  return std::move(parts);
}

std::optional<ResultBuilder> build_result(const Paper& paper, const ResultTokens& parts,
                                          CommaRole comma_role) {
  return ResultReader(paper, parts, comma_role).read_result();
}

}  // namespace referee::paper
