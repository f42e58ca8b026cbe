#include "paper/extraction/statistic_tokens.hpp"

#include <algorithm>
#include <iterator>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/extraction/prose_numbers.hpp"
#include "paper/extraction/token_cues.hpp"

namespace referee::paper {
namespace {

using TokenRole = StatisticToken::Role;

// The pattern for each name, in the order of StatisticToken::Role. `¬` is replaced with `kSpacePattern`.
constexpr auto kNamePatterns = std::to_array<std::string_view>({
    R"((?:t(?:_?[12](?=\()|_?(?:obs|Welch)|[- ](?:value|statistic|stat|ratio|test(?= ?\(\d)))?|T(?=\(\d)))",
    R"(F(?:_?[12](?= ?\()|[- ](?:value|statistic|ratio))?)",
    R"((?:r(?:_?p|_?pb)?|cor))",
    R"((?:ρ|[Rr]ho|r ?_?[sS]))",
    R"((?:Δ?[χΧ]¬(?:\^?¬2|(?=_\d+\^2))|[Xx] ?\^2|X2|(?i:chi(?:-?¬squared?|sq|\^?2))|X-squared|Q(?:_?[bwBWEM])?(?= ?\(\d)|G\^?2))",
    R"([zZ](?:[- ](?:value|score|statistic))?)",
    R"((?:[pP](?:-?¬[vV]alues?|'?s)?(?:(?:[-_]|¬(?:for¬)?)(?i:adj|corr|uncorr|bonf|holm|tukey|fdr|fwe|gg\b|hf\b|anova|perm|boot|exact|mc|trend|int|het|diff)[a-zA-Z]*+|_[a-zA-Z]{2,12}+| ?\((?:[12]|one|two)[- ](?:t|tail|tailed|sided)\))?|Prob > (?:F|chi2)))",
    R"((?i:(?:num |denom )?d\.?f\.?(?:_?[12])?))",
    R"([nN](?:_[A-Za-z]{2,12}+)?)",
    R"((?:M(?:_(?!diff)[A-Za-z]++|age)?|[Mm]ean(?: (?!diff|change|of)[a-z]+)?))",
    R"((?:Mdn?(?:_[A-Za-z]+)?|[Mm]edian(?: (?!diff|change|of)[a-z]+)?))",
    R"((?:[bBβγ](?:_\w{1,12})?|(?i:beta|coef(?:ficient|\.)?|estimate|slope|(?:mean¬)?difference)|W?MD|SMD|ΔM|M_?diff))",
    R"((?:[aA]?(?:OR|HR|RR|IRR)|(?i:(?:odds|hazard|risk|rate|prevalence)¬ratio|relative¬risk)))",
    R"((?:SD(?:_[A-Za-z]+|age)?|sd|[Ss]\.[Dd]\.|(?i:standard¬deviation|std\.?¬dev\.?)))",
    R"((?:SE(?:M|_?[bBβ])?|se|[Ss]\.[Ee]\.(?:[Mm]\.)?|(?i:(?:standard|std\.?)¬err(?:or|\.)?)))",
    R"((?:[dgfVφεωακ](?:_?[zpsGT]|\^?2){0,2}|η(?: ?_? ?[pG]| ?\^? ?2){0,2}|Δ?[Rr]¬\^?2(?:_\w+)?|[MS]S(?:_?[Ee])?|BF_?\d*|power|eta(?:[- ]squared|\^?2)?)"
    R"(|[Iτ]\^?2|ICC|AUC|Δ?[AB]IC|RMSEA?|SRMR|CFI|TLI|kappa))",
});

// The capture groups of `build_token_pattern()`, after those of `kNamePatterns`.
enum CaptureGroup : std::uint8_t {
  kOtherName = kNamePatterns.size() + 1,
  kDf,
  kRelation,
  kValue,
  kLevel,
  kIntervalName,
  kRangeName,
  kLow,
  kHigh,
  kSpread,
  kSpreadName,
  kNotSignificant,
  kSummaryF,
  kSummaryDf
};

// Replaces the placeholders for white space (¬), a signed number (¤) and an unsigned number (§).
Regex compile_token_pattern(std::string_view pattern) {
  const std::string with_signs = replace_all(pattern, "¤", R"((?:[-–+] ?|\uFFFD)?§)");
  return Regex::compile_jit(
      replace_all(replace_all(with_signs, "§", kUnsignedNumberPattern), "¬", kSpacePattern));
}

std::string build_token_pattern() {
  std::string names;
  for (const auto name : kNamePatterns) names += fmt::format("({})|", name);
  const std::string abbreviation = R"((?: [(\[](?:\d\d% )?[a-zA-Z]{2,3}[)\]])?)";
  const std::string df =
      R"((¬_?[(\[][-\d\s.,;=Nndf]{1,40}+[)\]]| ?_?\d[\d.]{0,8}+(?:, ?\d[\d.]{0,8}+)?(?:\^2)?)?)";
  // A page break may follow the relation, if punctuation shows that the sentence continues after it. Poppler
  // reports the equals sign of some fonts as ¼.
  const std::string relation = R"((?:(?<=value)(?::|¬of|¬was))?¬(<=|>=|=<|[=<>≈≪≫¼])¬(?:[=<>]¬)?+)"
                               R"((?:\n\s{0,4}(?=-?\d*+\.\d++(?:[),;]|\.\s)|\d++\)))?)";
  // Medical journals leave out the equals sign after these.
  const std::string implicit_equals =
      fmt::format("(?({})(?!))", static_cast<int>(kOtherName)) +
      R"((?<=SD|SE|SEM|se|sd|OR|HR|RR|MD|atio|risk|ean|edian|eviation|rror|err|err\.|dev\.|\.[eEdDmM]\.|value|trend|action))" +
      abbreviation + "(?:[,:]|¬(?:of|was)|(?<=SD|SE|SEM|sd|se)¬±)?¬";
  const std::string named_value = "(?:" + names + R"((\p{L}[\p{L}\p{M}\d_^]{0,20}+)))" + "(?:" + df +
                                  abbreviation + relation + "|" + implicit_equals + ")(¤)";
  const std::string interval =
      R"((?:(?:(\d\d(?:\.\d)?)¬(?:%|percent)[-]?¬)?(CIs?|C\.I\.|CrI|UI|HDI|(?i:(?:confidence|credible|uncertainty)¬intervals?))(?:_?\d\d%?)?)"
      R"(|(IQR|(?i:(?:inter-?quartile¬)?range))))" +
      abbreviation + R"((?:[,:=]|¬(?:=|of|from))?¬[(\[]?¬(¤)%?¬(?:[,;–—-]|to)¬(¤)%?(?: ?\])?)";
  const std::string spread = R"(±¬(§)%?(?: (SD|SEM?|s\.[de]\.(?:m\.)?)(?!\w))?)";
  const std::string r_summary_line = R"(F-statistic:¬(¤)¬on¬(\d+¬and¬\d+)¬DF)";
  return R"((?:(?=±)|(?<![\p{L}\d_^\\/]))(?:)" + named_value + "|" + interval + "|" + spread +
         R"(|((?i:n\.? ?s\b\.?))|)" + r_summary_line + ")";
}

// Returns the first token at or after `start_offset`.
RegexMatch find_next_token(std::string_view text, std::size_t start_offset) {
  constexpr std::size_t kMaxNameBytes = 80;
  constexpr std::size_t kMaxValueBytes = 200;
  static const auto token_pattern = compile_token_pattern(build_token_pattern());
  for (auto cue = find_token_cue(text, start_offset); cue;
       cue = find_token_cue(text, std::max(start_offset, cue->end))) {
    RegexMatch match =
        token_pattern.match(text.substr(0, cue->end + kMaxNameBytes + kMaxValueBytes),
                            std::max(start_offset, cue->start - std::min(cue->start, kMaxNameBytes)));
    if (match && match.get_start() <= cue->start) return match;
    // No token starts before this offset. Skipping to it avoids one search for each character of a line of
    // equals signs.
    start_offset = std::min(match ? match.get_start() : text.size(), cue->start + kMaxNameBytes);
  }
  return {};
}

// Sets the bounds of `token` from the groups `low_group` and `low_group + 1` of `match`.
void set_bounds(const Paper& paper, const RegexMatch& match, int low_group, StatisticToken& token) {
  token.number = match[low_group];
  token.second_number = match[low_group + 1];
  // In `[-0.5 -0.1]` the second dash is a sign.
  const auto dash = paper[{match.get_end(low_group), match.get_start(low_group + 1)}];
  if ((dash == " -" || dash == " –") && !is_digit(token.number[0]) && token.number[0] != '.')
    token.second_number = paper[{match.get_end(low_group) + 1, match.get_end(low_group + 1)}];
}

// Replaces the number of `token` with the match of `pattern` at the same offset, if there is one.
void extend_number(const Paper& paper, const Regex& pattern, StatisticToken& token) {
  const std::size_t start = paper.get_span(token.number).start;
  if (const auto digits = pattern.search(std::string_view(paper.text).substr(start, 20))) {
    token.number = *digits;
    token.span.end = start + digits->size();
  }
}

// Extends a p-value over digits that letter spacing has separated, as in `p < .0 0 1`.
void join_spaced_digits(const Paper& paper, StatisticToken& token) {
  static const auto spaced =
      Regex::compile_jit(R"(^0?\.(?:0++(?: 0)*+ \d{1,3}+|\d(?= \d(?: \d|[.,;)])))(?: \d)*+(?!\w|[.,]\d))");
  extend_number(paper, spaced, token);
}

// Extends `token` over a second number, as in `df = 2, 57`.
void join_second_df(const Paper& paper, StatisticToken& token) {
  static const auto second_df = Regex::compile_jit(R"(^(?:,|;| and)\s(\d++(?:\.\d++)?)(?=[,;)]|\.\s))");
  if (const RegexMatch match = second_df.match(std::string_view(paper.text).substr(token.span.end, 30))) {
    token.second_number = match[1];
    token.span.end += match.get_end();
  }
}

// Extends a sample size over groups of digits that spaces separate, as in `n = 26 423`.
void join_digit_groups(const Paper& paper, StatisticToken& token) {
  static const auto grouped = Regex::compile_jit(R"(^[1-9]\d{0,2}(?: \d{3})++(?![\w%]|[.,]\d))");
  extend_number(paper, grouped, token);
}

StatisticToken make_named_token(const Paper& paper, const RegexMatch& match) {
  StatisticToken token{.span = {match.get_start(), match.get_end()},
                       .df = match[kDf],
                       .relation = match[kRelation],
                       .number = match[kValue]};
  int group = 1;
  while (!match.has_group(group)) ++group;
  token.role = static_cast<TokenRole>(group - 1);
  token.name = match[group];
  const bool is_implicit = token.relation.empty();
  if (is_implicit || token.relation == "≈" || token.relation == "¼") token.relation = "=";
  if (token.relation == "=<") token.relation = "<=";
  if (token.relation == "≪" || token.relation == "≫") token.relation = token.relation == "≪" ? "<" : ">";
  // `p = <.001` is a bound.
  if (const auto between = is_implicit ? "" : paper[{match.get_end(kRelation), match.get_start(kValue)}];
      between.contains("<") || between.contains(">"))
    token.relation = trim(between);
  if (token.role == TokenRole::r && trim(token.df) == "2") {
    token.role = TokenRole::effect_size;
    token.name = paper[{match.get_start(), match.get_end(kDf)}];
    token.df = {};
  }
  // In a PDF, an integer alone on a line is an axis label of a plot.
  const bool is_axis_label = paper.summary.pages && !token.number.contains(".") &&
                             paper.text[match.get_start(kValue) - 1] == '\n' &&
                             paper.text[match.get_end()] == '\n';
  const bool is_probability =
      token.number.starts_with('0') || token.number.starts_with('.') || token.number.contains('e');
  if (is_axis_label || (token.role == TokenRole::p && is_implicit && !is_probability))
    token.role = TokenRole::other;
  if (token.role == TokenRole::p) join_spaced_digits(paper, token);
  if (token.role == TokenRole::n) join_digit_groups(paper, token);
  if (token.role == TokenRole::df) join_second_df(paper, token);
  return token;
}

StatisticToken make_token(const Paper& paper, const RegexMatch& match) {
  if (match.has_group(kValue)) return make_named_token(paper, match);
  const TextSpan span{match.get_start(), match.get_end()};
  if (match.has_group(kNotSignificant)) return {.role = TokenRole::p, .span = span, .relation = "ns"};
  if (match.has_group(kSummaryF))
    return {.role = TokenRole::f,
            .span = span,
            .name = "F",
            .df = match[kSummaryDf],
            .relation = "=",
            .number = match[kSummaryF]};
  if (match.has_group(kSpread)) {
    const std::string name = to_lower(match[kSpreadName]);
    const TokenRole named_role = name.contains('d') ? TokenRole::sd : TokenRole::std_error;
    return {.role = name.empty() ? TokenRole::spread : named_role,
            .span = span,
            .name = "±",
            .number = match[kSpread]};
  }
  const bool is_range = match.has_group(kRangeName);
  StatisticToken token{.role = is_range ? TokenRole::range : TokenRole::interval,
                       .span = span,
                       .name = match[is_range ? kRangeName : kIntervalName],
                       .level = match[kLevel]};
  set_bounds(paper, match, kLow, token);
  // A word after a range may be another unit than that of the median.
  token.is_tentative = is_range && span.end + 1 < paper.text.size() && is_letter(paper.text[span.end + 1]);
  // Descending bounds are often misread: some fonts map the symbol for infinity to 1.
  token.is_tentative = token.is_tentative || !token.contains_value(token.number);
  return token;
}

// Appends a token for each bracketed decimal or pair of bounds in `span` that has no name.
void add_bracket_tokens(const Paper& paper, TextSpan span, std::vector<StatisticToken>& tokens) {
  static const auto bracketed =
      compile_token_pattern(R"([(\[]{1,2}+(?=[^()\[\]]{0,24}\.\d) ?(¤)%?(?:¬(?:[,;–—-]|to)¬(¤)%?)?[)\]])");
  const std::string_view text = std::string_view(paper.text).substr(0, span.end);
  // Searching for one byte is several times faster than the pattern's search for either bracket.
  const std::size_t first_bracket = std::min(text.find('(', span.start), text.find('[', span.start));
  if (first_bracket == std::string_view::npos) return;
  for (RegexMatch match = bracketed.match(text, first_bracket); match;
       match = bracketed.match(text, match.get_end())) {
    StatisticToken& token = tokens.emplace_back(
        StatisticToken{.role = match.has_group(2) ? TokenRole::interval : TokenRole::spread,
                       .span = {match.get_start(), match.get_end()},
                       .number = match[1]});
    if (match.has_group(2)) set_bounds(paper, match, 1, token);
  }
}

}  // namespace

bool StatisticToken::has_decimals() const {
  return number.find_first_of(".eE^") != std::string_view::npos ||
         (number.contains(',') && has_decimal_comma(number));
}

bool StatisticToken::contains_value(std::string_view value) const {
  const auto get_interval = [](std::string_view printed) {
    return get_rounding_interval(normalize_prose_number(printed));
  };
  return get_interval(value).intersects({get_interval(number).low, get_interval(second_number).high});
}

std::vector<StatisticToken> find_statistic_tokens(const Paper& paper, TextSpan chunk) {
  const std::string_view text = std::string_view(paper.text).substr(0, chunk.end);
  std::vector<StatisticToken> tokens;
  std::size_t offset = chunk.start;
  while (const RegexMatch match = find_next_token(text, offset)) {
    add_bracket_tokens(paper, {offset, match.get_start()}, tokens);
    StatisticToken token = make_token(paper, match);
    // A z directly after a y is a coordinate, and not a test statistic.
    if (token.role == TokenRole::z && !tokens.empty() && to_lower(tokens.back().name) == "y" &&
        token.span.start < tokens.back().span.end + 6)
      token.role = TokenRole::other;
    offset = std::min(token.span.end, chunk.end);
    tokens.push_back(token);
  }
  add_bracket_tokens(paper, {offset, chunk.end}, tokens);
  return tokens;
}

}  // namespace referee::paper
