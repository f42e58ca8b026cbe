#include "paper/checks/caveats.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {

Caveats Caveats::parse_passage(std::string_view passage) {
  static const auto caveat_pattern = Regex::compile_jit(
      R"((?i)\b(?=[a-hmo-uwš12])(?!the|and|of |as |to |was|were|for)(?:((?:one|1|single)-?\s?(?:tail|sided|t\))|directional\s(?:test|hypothes)|einseitig|unilateral\stest|alternative\shypothesis:[^\n]*(?:greater|less))|((?:two|2)-?\s?(?:tail|sided|t\))|(?:compare\stwo|ratio\sof)\svariances))"
      R"(|(bonferroni|holm\b|[sš]id[aá]k|tukey|scheff|dunnett|hochberg|fdr\b|false\sdiscovery|greenhouse|huynh|sphericity|games-howell|multiple\s(?:comparison|testing|hypothes))"
      R"(|(?:corrected|adjusted)\sp\b|p[-_]?(?:adj|corr|bonf|holm|tukey|fdr|fwe|gg\b|hf\b)|corrected(?=\s?[).,;])|p[-\s]values?\s(?:\w+\s){1,2}(?:corrected|adjusted)))"
      R"(|(p[-_]?(?:perm|boot|exact|mc)|permutation|permanova|bootstrap+(?:ed)?\sp\b|wild\s(?:\w+\s)?bootstrap|monte[-\s]carlo|randomi[sz]ation\s(?:test|inference)|exact\s(?:\w+\s){0,2}(?:test|p)\b|simulated\sp|dickey|unit[-\s]root)))");
  Caveats caveats;
  static const auto negation = Regex::compile_jit(
      R"((?i)\b(?:no|not|without|neither|never|rather\sthan)\b[^.,;]*¦|¦[^.,;]*\b(?:was|were|is|are)\snot\s(?:used|applied|made))");
  for (const RegexMatch& match : caveat_pattern.find_all(passage)) {
    const std::size_t context_length = std::min<std::size_t>(match.get_start(), 32);
    if (negation.match(fmt::format("{}¦{}",
                                   passage.substr(match.get_start() - context_length, context_length),
                                   passage.substr(match.get_end(), 40))))
      continue;
    caveats.is_one_sided = caveats.is_one_sided || match.has_group(1);
    caveats.is_two_sided = caveats.is_two_sided || match.has_group(2);
    caveats.is_corrected = caveats.is_corrected || match.has_group(3);
    caveats.is_resampled = caveats.is_resampled || match.has_group(4);
  }
  return caveats;
}

bool has_other_hypothesis(std::string_view passage) {
  static const auto other_hypothesis = Regex::compile_jit(
      R"((?i)heterogen|homogen|interaction|trend|inferiority|equivalen|isometr|egger|begg|goodness|lemeshow|meta-?analy|pooled|(?:random|fixed)[- ]effects? model|\bp[-_ ]?(?:het|h|q)\b|(?-i:\bI ?\^?2|\bQ\b)|I-squared|against|chance)");
  return static_cast<bool>(other_hypothesis.match(passage));
}

}  // namespace referee::paper
