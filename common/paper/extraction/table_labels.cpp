#include "paper/extraction/table_labels.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxParsedLabelBytes = 300;
constexpr std::size_t kMaxParsedHeadingLevels = 6;

// Each pattern must match an entire name, ignoring case, and the first match wins. `(?&ci)` is a confidence
// interval, `(?&or)` a ratio, `(?&r2)` R², and `(?&value)` an optional suffix such as "-value".
constexpr std::string_view kNameDefinitions =
    R"((?(DEFINE)(?<ci>(?:\d\d(?:\.\d)? ?% ?)?(?:c\.? ?i\.?s?|cri|cl|hdi|hpd|(?:conf(?:\.|idence)?|credible) ?(?:int(?:ervals?|\.)?|limits?)?)))"
    R"((?<or>(?-i:[acmsA]?(?:OR|HR|RR|PR)s?|a?IRRs?|RRR|SHR)|(?:odds|hazards?|risk|(?:incidence[- ])?rate|prevalence|relative[- ]risk)[ .-]ratios?|haz\. ratio|relative risks?|exp ?\((?:b|β|coef|est\w*)\.?\)))"
    R"((?<r2>r[- ]?(?:\^? ?2|squ?(?:ared?|\.)?))(?<value>(?:[-. _]{0,2}(?:val(?:ues?|\.)?|stat(?:istics?|s|\.)?|ratio|score|test))?)))";
constexpr int kNameDefinitionCount = 4;

constexpr auto kQuantityPatterns = std::to_array<std::pair<Quantity, std::string_view>>({
    {Quantity::ratio,
     R"((?:(?:(?:un|age-|fully[- ]|multivaria\w+[- ])?adj(?:usted|\.)?|crude|(?:uni|multi)varia\w+) )?(?&or))"},
    {Quantity::standardized_coefficient,
     R"((?:(?:standardi[sz]ed|std\.?) ?)?(?:β|beta)|standardi[sz]ed (?:b|coef\S*|estimates?)|std\.all)"},
    {Quantity::coefficient,
     R"((?:(?:(?:un)?adjusted|crude|unstandardi[sz]ed|regression|parameter|point|β|beta|b)[ -])?(?:estimates?|est\.?|coef(?:ficients?|f?s?\.?)|(?-i:b)|(?-i:B)|β)|log[- ]odds|slope|dy/dx|AME|\S+\.trend)"},
    {Quantity::mean_square, R"((?-i:MS)|mean ?sq(?:uares?|\.)?)"},
    {Quantity::sum_of_squares, R"((?:type \w+ )?(?:(?-i:SS)|sums? (?:of )?sq(?:uares?|\.)?))"},
    {Quantity::mean, R"((?-i:M)|means?|average|avg\.?|(?:em|ls ?)means?|EMM)"},
    {Quantity::median, R"(medians?|mdn)"},
    {Quantity::percent, R"(%|per ?cent(?:age)?|pct\.?)"},
    {Quantity::count, R"(counts?|freq(?:uency|\.)?|n ?/ ?n|no\.|number)"},
    {Quantity::t, R"(t(?&value))"},
    {Quantity::z, R"((?:wald )?z(?&value))"},
    {Quantity::f, R"((?:(?:first[- ]stage|joint|overall|model|wald) )?(?-i:F)(?&value)|f-stat\S*)"},
    {Quantity::chi2,
     R"((?:(?:wald|LR|pearson|model) )?(?:[χ]\^?2|(?-i:X)\^2|chi[- ]?(?:\^?2|sq(?:uared?|\.)?))(?&value)|wald)"},
    {Quantity::r, R"((?-i:r)|pearson(?:'s)? (?:r|correlation)|correlation(?: coefficient)?)"},
    {Quantity::rho, R"(spearman(?:'s)?(?: (?:rho|ρ|r))?|(?-i:r_s)|ρ|rho)"},
    {Quantity::statistic, R"((?:test )?statistic|[tz] ?/ ?[tz](?&value))"},
    {Quantity::std_error,
     R"((?:(?:robust|clustered|cluster|bootstrap|linearized|delta-method) )?(?:(?:std?\.?|standard)[ _]?err(?:ors?|\.)?|s\.? ?e\.?(?:m\.?|s|[ _]?\(?(?:b|β|coef)\)?)?)|est\.error)"},
    {Quantity::sd, R"(s\.? ?d\.?|(?:std?\.?|standard) ?dev(?:iations?|\.)?|std\.?)"},
    {Quantity::adjusted_p,
     R"((?:adj(?:usted|\.)?|corrected|FDR|holm|bonferroni|tukey)[- ]p(?&value)|p(?&value)[ ._]?\(?(?:adj|corr|bonf|holm|tukey|fdr)[\w.]*\)?|q[- ]values?|FDR)"},
    {Quantity::p,
     R"((?:pr?|prob\.?) ?\(?> ?(?:\|? ?[tz] ?\|?|F|chi\w*\^?2?)\)?|p(?&value)|sig(?:nificance|\.)?(?: \(2-tailed\))?)"},
    {Quantity::ci_low,
     R"((?:(?&ci)[ ,_:]*(?:(?:for|of) .{1,20} )?)?\(?(?:lower(?: ?(?:bound|limit))?|LL|LB|lwr)\)?(?:[ ._]?(?:(?&ci)|\.?95 ?%?))?|(?&ci)[ ._]low|LLCI|(?:asymp\.)?LCL|conf\.low|l-(?&ci)|\[0\.025|2\.5 ?%|Q2\.5)"},
    {Quantity::ci_high,
     R"((?:(?&ci)[ ,_:]*(?:(?:for|of) .{1,20} )?)?\(?(?:upper(?: ?(?:bound|limit))?|UL|UB|upr)\)?(?:[ ._]?(?:(?&ci)|\.?95 ?%?))?|(?&ci)[ ._]high|ULCI|(?:asymp\.)?UCL|conf\.high|u-(?&ci)|0\.975\]|97\.5 ?%|Q97\.5)"},
    {Quantity::interval, R"(\[?(?&ci)\]?(?: (?:for|of) .{1,20})?|interval\])"},
    {Quantity::range,
     R"(range|IQR|inter-?quartile range|min\.? ?[-–,;] ?max\.?|(?:Q1|P25) ?[-–,;] ?(?:Q3|P75))"},
    {Quantity::minimum, R"(min(?:imum|\.)?)"},
    {Quantity::maximum, R"(max(?:imum|\.)?)"},
    {Quantity::df2,
     R"(d\.?f\.?[ _]?\(?(?:2|d|den\w*|err\w*|res\w*)\)?|(?:den\w*|error|res\w*)\.? ?d\.?f\.?|ddf|df(?:_res[ ^](?:GG|HF)|[ ^](?:GG|HF)[ _]res))"},
    {Quantity::df,
     R"((?:num\w*\.? ?|n)?d\.? ?f\.?(?:[ _]?\(?(?:1|n|num\w*|effect)\)?)?|degrees of freedom|df[ ^](?:GG|HF))"},
    {Quantity::effect_size,
     R"((?:partial |generali[sz]ed )?(?:[ηω][_^]?[pG2]?[_^ ]*[pG2]|(?:eta|omega)[- ]?(?:squared|\^?2))|(?:cohen'?s |hedges'?s? )[dgf]|(?-i:d|ges|pes)|cram[eé]r's v)"},
    {Quantity::n,
     R"((?:total )?(?:(?:(?:num(?:ber|\.)?|no\.?|#|n\.?) ?(?:of )?)?obs(?:ervations?|\.)?|n|sample size)(?: \(n\))?|n \(obs\w*\.?\))"},
    {Quantity::r_squared, R"((?:(?:multiple|overall)[- ]?)?(?&r2))"},
    {Quantity::adj_r_squared, R"(adj(?:usted|\.)?[- ]?(?&r2)|(?&r2)[ ,(_]*(?:adj(?:usted|\.)?|a)\)?)"},
    {Quantity::within_r_squared, R"(within[- ]?(?&r2)|(?&r2)[ ,(_]*within\)?)"},
    {Quantity::pseudo_r_squared,
     R"((?:pseudo|mcfadden(?:'s)?(?: pseudo)?)[- ]?(?&r2)|(?&r2)[ ,(_]*pseudo\)?)"},
    {Quantity::other,
     R"((?:(?:first[- ]stage|wald|joint|LR) )?(?:F[- ]?(?:stat|test|value)|chi[- ]?(?:2|sq)|χ).*|(?:residual std|(?:-2 ?)?log[- .]?(?:pseudo)?lik|(?:[AB]IC|RMSE|ICC|VIF)\b|akaike|deviance|p[- ]value|mean (?:of )?(?:the )?(?:dep|outcome|DV)).*)"
     R"(|(?:control|dep\S*|outcome) (?:group |var\S* )?(?:outcome )?(?:mean\b|std|sd\b).+|(?:\S+ ){0,2}\S*(?&r2)(?: .*)?|(?:p|q|pctl\(?)\d\d?\)?|\d\d?(?:th|%|p)|(?:standardi[sz]ed|std\.) (?:(?&ci)|std\. error)|skew(?:ness)?|kurtosis|tolerance|bias|(?-i:MS_?[Ee])|\(?e\)?df|ref\.df)"},
});

Quantity classify_name(std::string_view name) {
  static const Regex names = [] {
    std::string alternatives;
    for (const auto& [quantity, pattern] : kQuantityPatterns) alternatives += fmt::format("|({})", pattern);
    return Regex(fmt::format("(?i)^{}(?:{})$", kNameDefinitions, alternatives.substr(1)));
  }();
  const RegexMatch match = names.match(trim(name));
  for (std::size_t index = 0; match && index < kQuantityPatterns.size(); ++index) {
    if (match.has_group(kNameDefinitionCount + 1 + static_cast<int>(index)))
      return kQuantityPatterns.at(index).first;
  }
  return Quantity::unknown;
}

// Removes footnote marks, column numbers, a group size such as "(n = 60)", and a final colon.
std::string remove_label_annotations(std::string_view label) {
  static const auto annotation = Regex::compile_jit(
      R"( ?\^ ?(?:[a-z](?:, ?\^?[a-z])*\b|(?=[*†‡§]))|(?:\*|†|‡|§)++(?=$| ?\()|(?<=\))[a-z]$|^\(\d\d?\) ?| ?\([nN] ?= ?[\d, ]++\)|:$)");
  std::string remaining_text;
  std::size_t offset = 0;
  for (const RegexMatch& match : annotation.find_all(label)) {
    remaining_text += label.substr(offset, match.get_start() - offset);
    offset = match.get_end();
  }
  return std::string(trim(remaining_text.append(label.substr(offset))));
}

// Parses `name (secondary)`, `name ± secondary`, `name (df)` and `(name)`.
CellFormat parse_compound_label(std::string_view label) {
  static const auto compound = Regex::compile_jit(
      R"(^(?|(.*?) ?[(\[] ?(?:± ?)?([^()\[\]]{1,30})[)\]](?: ?[(\[][^()\[\]]{1,30}[)\]])?|(.+?) ?(?:±|\+/-|/|, (?=\d\d ?%)) ?(.+)|([Ft])_\{?(\d[\d., ]*)\}?)$)");
  static const auto df_list =
      Regex::compile_jit(R"(^(?:df ?= ?)?(\d+(?:\.\d+)?)(?: ?[,;] ?(\d+(?:\.\d+)?))?$)");
  const RegexMatch match = compound.match(label);
  if (!match) return {};
  CellFormat format{.primary = classify_name(match[1]), .secondary = classify_name(match[2])};
  if (match[1].empty()) return {.primary = format.secondary};
  if (const RegexMatch df = df_list.match(match[2]); df && is_test_statistic(format.primary)) {
    format.df.emplace_back(df[1]);
    if (df.has_group(2)) format.df.emplace_back(df[2]);
    return format;
  }
  // Other text in brackets is a unit or a qualifier. It would be ambiguous after a symbol, as in "N (firms)".
  if (format.secondary == Quantity::unknown || format.secondary == Quantity::other)
    return match[1].size() > 2 && label.back() == ')' ? CellFormat{.primary = format.primary} : CellFormat{};
  if (format.primary == Quantity::other) format.primary = Quantity::unknown;
  return format;
}

// Parses a heading that mentions a quantity among other words, such as "Control mean" or "Change in pay".
Quantity classify_heading_phrase(std::string_view heading) {
  static const auto phrase = Regex::compile_jit(
      R"((\b(?:a?(?:OR|HR|RR)|IRR)\b(?= ?[(\[]| for\b|$)|(?i:\b(?:odds|hazard|risk|rate) ratio|relative risk)))"
      R"(|(?i)(\b(?:diff(?:erences?)?|changes?|gap|effects?(?! size)|impact|contrast|discontinuity|premium|coef\w*|estimates?|ATE|ATT|ITT|LATE)\b|Δ))"
      R"(|(\bmeans?(?:$|,| ?[(\[]| (?:at|in|before|prior)\b))|( (?-i:SE)$))");
  Quantity quantity = Quantity::unknown;
  for (const RegexMatch& match : phrase.find_all(heading)) {
    if (match.has_group(4)) return Quantity::std_error;
    if (match.has_group(1)) return Quantity::ratio;
    quantity = match.has_group(2) ? Quantity::difference : Quantity::mean;
  }
  return quantity;
}

}  // namespace

Statistic::Test get_result_test(Quantity quantity) {
  using Test = Statistic::Test;
  switch (quantity) {
    case Quantity::coefficient:
    case Quantity::standardized_coefficient: return Test::coefficient;
    case Quantity::ratio: return Test::ratio;
    case Quantity::mean: return Test::mean;
    case Quantity::median: return Test::median;
    case Quantity::count:
    case Quantity::percent: return Test::count;
    case Quantity::t: return Test::t;
    case Quantity::z: return Test::z;
    case Quantity::f: return Test::f;
    case Quantity::chi2: return Test::chi2;
    case Quantity::r: return Test::r;
    case Quantity::rho: return Test::rho;
    case Quantity::n: return Test::n;
    case Quantity::r_squared: return Test::r_squared;
    case Quantity::adj_r_squared: return Test::adj_r_squared;
    case Quantity::within_r_squared: return Test::within_r_squared;
    case Quantity::pseudo_r_squared: return Test::pseudo_r_squared;
    default: return Test::estimate;
  }
}

std::vector<CellFormat> find_descriptive_formats(std::string_view text) {
  static const auto format = Regex::compile_jit(
      R"((?i)(?<![\w-])(?:(means?|(?-i:M)|average)|(medians?|mdn)|(n(?: ?/ ?n)?|no\.?|numbers?|counts?|frequenc(?:y|ies))|(%))(?: ?[(\[] ?(?:± ?)?([^()\[\]]{1,30})[)\]]| ?(?:±|\+/-) ?(?:1 ?)?(standard \w+|[a-z.]+)))");
  std::vector<CellFormat> formats;
  for (const RegexMatch& match : format.find_all(text)) {
    const Quantity secondary = classify_name(match.has_group(5) ? match[5] : match[6]);
    const bool is_spread = secondary == Quantity::sd || secondary == Quantity::std_error ||
                           secondary == Quantity::range || secondary == Quantity::interval;
    if (match.has_group(1) && is_spread) formats.push_back({Quantity::mean, secondary});
    if (match.has_group(2) && is_spread) formats.push_back({Quantity::median, secondary});
    if (match.has_group(3) && secondary == Quantity::percent) formats.push_back({Quantity::count, secondary});
    if (match.has_group(4) && (secondary == Quantity::n || secondary == Quantity::count))
      formats.push_back({Quantity::percent, Quantity::count});
  }
  return formats;
}

CellFormat parse_label(std::string_view label) {
  if (label.empty() || label.size() > kMaxParsedLabelBytes) return {};
  const std::string name = remove_label_annotations(label);
  if (const auto formats = find_descriptive_formats(name); !formats.empty())
    return formats.size() == 1 ? formats[0] : CellFormat{.primary = Quantity::descriptive};
  const Quantity quantity = classify_name(name);
  if (quantity != Quantity::unknown && quantity != Quantity::other) return {.primary = quantity};
  const CellFormat format = parse_compound_label(name);
  return format.primary != Quantity::unknown || quantity == Quantity::unknown
             ? format
             : CellFormat{.primary = quantity};
}

HeadingFormat parse_heading(const std::vector<std::string>& all_levels) {
  std::vector<std::string> levels;
  for (const std::string& level :
       std::span(all_levels).last(std::min(all_levels.size(), kMaxParsedHeadingLevels))) {
    if (std::string name = remove_label_annotations(level); !name.empty()) levels.push_back(std::move(name));
  }
  // A name may be wrapped over several levels. Prefer the lowest name, and then the longest.
  HeadingFormat heading;
  for (std::size_t end = levels.size(); end > 0; --end) {
    for (std::size_t start = 0; start < end; ++start) {
      const CellFormat format = parse_label(join(std::span(levels).subspan(start, end - start), " "));
      if (end == levels.size() && heading.format.secondary == Quantity::unknown)
        heading.format.secondary = format.secondary;
      const bool is_wrapped_bracket =
          start > 0 && levels[start].starts_with('(') && heading.format.secondary != Quantity::unknown;
      const bool is_contained_format =
          start + 1 < end && format.secondary != Quantity::unknown &&
          parse_label(join(std::span(levels).subspan(start + 1, end - start - 1), " ")).primary ==
              format.primary;
      if (format.primary == Quantity::unknown || is_wrapped_bracket || is_contained_format ||
          (format.primary == Quantity::other && start + 1 < end))
        continue;
      const Quantity secondary =
          format.secondary == Quantity::unknown ? heading.format.secondary : format.secondary;
      levels.erase(levels.begin() + static_cast<std::ptrdiff_t>(start),
                   levels.begin() + static_cast<std::ptrdiff_t>(end));
      return {{format.primary, secondary, format.df}, join(levels, " ")};
    }
  }
  heading.qualifier = join(levels, " ");
  heading.format.primary = classify_heading_phrase(heading.qualifier);
  static const auto interval_mention = Regex::compile_jit(R"(\d ?% ?(?:CI|[Cc]onfidence))");
  if (heading.format.secondary == Quantity::unknown && interval_mention.match(heading.qualifier))
    heading.format.secondary = Quantity::interval;
  return heading;
}

bool is_constant_label(std::string_view label) {
  static const auto constant = Regex::compile_jit(R"((?i)^(?:\d )?\(?(?:constant|const|intercept|_cons)\b)");
  return static_cast<bool>(constant.match(label));
}

}  // namespace referee::paper
