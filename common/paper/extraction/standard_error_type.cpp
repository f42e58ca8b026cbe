#include "paper/extraction/standard_error_type.hpp"

#include <algorithm>

#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

constexpr std::string_view kOtherStatisticsPattern =
    R"((?i)\bp\W?values?\b|\bintervals?\b|\btests?\b(?!\Wscore)|statistics?\b)";

std::optional<std::string> classify_sentence(std::string_view sentence) {
  static const Regex estimator_name(
      R"((?i)Newey\W+(?:and\s)?West|\bHAC\b|Driscoll\W+(?:and\s)?Kraay|Conley(?!\s(?:and|&|et)\s)|bootstrap(?:ped)?|jackknife|quasi\W?(?:Poisson|binomial))");
  // If the sentence also mentions p-values, intervals or tests, the method may apply to those instead.
  static const Regex other_statistics(kOtherStatisticsPattern);
  // The lookarounds exclude study designs, fixed effects and estimators that use the same words.
  static const Regex clustered(
      R"((?i)(?<!non\W|sampling\s)\bcluster(?:ed|ing|s)?\b(?!\W(?:design|sampl|randomi|trial|data|fixed|effects|dumm|size|mean|coefficient|level\s(?!standard))))");
  static const Regex robust(
      R"((?i)(?<!non\W)\brobust\b(?!\s(?:regression|estimates\s(?!of)|linear|M\W|to\s(?!(?:[\w-]+\s){0,6}(?:heteros|cluster|(?:auto)?correlation))))|heteros[ck]edasticity\W+(?:consistent|adjusted|corrected)|\b(?:adjusted|corrected|allow\w*|account\w*)\sfor\s(?:\w+\s){0,2}heteros|\b(?:White(?:.s)?|sandwich)\s(?:\(\d+\)\s)?standard|\bHC[0-4]\b)");
  if (const auto name = estimator_name.search(sentence))
    return other_statistics.match(sentence) ? std::nullopt : std::optional(std::string(*name));
  if (clustered.match(sentence))
    return other_statistics.match(sentence) ? std::nullopt : std::optional("clustered");
  return robust.match(sentence) ? std::optional("robust") : std::nullopt;
}

// Expands abbreviations to "standard errors", and joins a fragment such as "Clustered by school." to the
// preceding sentence.
std::string expand_abbreviations(std::string_view notes) {
  static const auto abbreviation = Regex::compile_jit(
      R"(\bSEs\b|(?i)\bs\.e\.(?:'?s\b)?|\bstd\.?\serr(?:ors|s?\.)|(?<=parentheses|brackets|errors)([.;])(?=\s(?:clustered|clustering|robust)\s(?:at|by|on|to)\b))");
  std::string text;
  std::size_t offset = 0;
  for (const RegexMatch& match : abbreviation.find_all(notes)) {
    text.append(notes.substr(offset, match.get_start() - offset)) +=
        match.has_group(1) ? "," : "standard errors";
    offset = match.get_end();
  }
  return text.append(notes.substr(offset));
}

// Returns the clauses of `sentence` up to the mention of errors, and the later ones that qualify them. Notes
// often join unrelated clauses with commas.
std::string select_relevant_clauses(std::string_view sentence) {
  static const auto clause = Regex::compile_jit(
      R"((?is).(?:(?![,*]|\([a-z]{3}|\band\s(?:\d+%\s)?(?:[ptz]\W?(?:value|stat)|confidence)).)*+)");
  static const Regex errors(R"((?i)\berrors\b)");
  static const Regex other_topic(std::string(kOtherStatisticsPattern) +
                                 R"(|\b(?:stars|asterisks|significance|since|because)\b)");
  // Matches a clause that modifies the previous one. A clause with its own subject does not, whatever
  // keywords it has.
  static const Regex modifier_clause(
      R"((?is)^\W*(?:(?:\w+ed|\w+ing|with|which|that|and|are|all|both|from|via|two\Wway)\b.*|[\w-]+\W)?(?:cluster|bootstrap|jackknife|robust\b|heteros|\bH(?:AC|C\d)\b|Newey|Driscoll|Conley|quasi)|parenthes|bracket|classical|conventional|\b(?:ones|those)\b|^\W*(?:in|for|except|but|unless|only|apart|other|where|when|if|not\s(?:in|for|shown|reported))\b)");
  std::string selected;
  bool has_mentioned_errors = false;
  bool has_changed_topic = false;
  for (const RegexMatch& match : clause.find_all(sentence)) {
    const bool mentions_errors = static_cast<bool>(errors.match(match[0]));
    has_changed_topic =
        has_mentioned_errors && !mentions_errors && (has_changed_topic || other_topic.match(match[0]));
    if (mentions_errors || !has_mentioned_errors || (!has_changed_topic && modifier_clause.match(match[0])))
      selected += match[0];
    has_mentioned_errors = has_mentioned_errors || mentions_errors;
  }
  return selected;
}

}  // namespace

std::optional<std::string> parse_standard_error_type(std::string_view printed_notes) {
  const std::string notes = expand_abbreviations(printed_notes);
  static const auto sentence = Regex::compile_jit(R"((?:[^.;]|\.(?=\S))+)");
  static const auto errors = Regex::compile_jit(R"((?i)standard\serrors)");
  static const Regex cross_reference(
      R"((?i)\b(?:appendix|table\s\w?\d|available|similar|same(?!\slevel)|unchanged|also(?!\s(?:robust|clustered|adjusted|corrected|allow|account))|robustness)\b)");
  static const Regex partial_scope(
      R"((?i)\b(?:(?<!all\s|each\s|every\s|both\s)(?:columns?|panels?(?!\sdata)|models?|specifications?)(?!\swith\s(?:[\w-]+\s){0,3}standard)|except|not|unless|otherwise|classical|conventional)\b|\b(?:without|no|rather\sthan|instead\sof|ignor\w+|unadjusted|uncorrected)\s(?:\w+\s){0,3}(?:cluster|robust)|(?<!equation\s)\(\d\d?\)|parenthes.*bracket|bracket.*parenthes)");
  static const Regex error_topic(R"((?i)\berrors\b|cluster|bootstrap|robust\b)");
  static const Regex bracket_mention("(?i)parenthes|bracket");
  if (!errors.match(notes)) return std::nullopt;
  std::vector<std::string> statements;
  for (const RegexMatch& match : sentence.find_all(notes)) {
    const std::string clauses = select_relevant_clauses(match[0]);
    if (cross_reference.match(bracket_mention.match(clauses) ? clauses : match[0]) ||
        !error_topic.match(clauses))
      continue;
    if (partial_scope.match(clauses) || errors.find_all(clauses).size() > 1) return std::nullopt;
    if (errors.match(clauses)) statements.push_back(clauses);
  }
  if (std::ranges::count_if(statements, [](const auto& statement) {
        return static_cast<bool>(bracket_mention.match(statement));
      }) > 1)
    return std::nullopt;
  std::optional<std::string> error_type;
  for (const auto& statement : statements) {
    const auto stated_type = classify_sentence(statement);
    // Clustered errors are robust too.
    if (stated_type && error_type && stated_type != error_type && stated_type != "robust" &&
        error_type != "robust")
      return std::nullopt;
    if (stated_type && (!error_type || error_type == "robust")) error_type = stated_type;
  }
  return error_type;
}

}  // namespace referee::paper
