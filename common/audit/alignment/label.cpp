#include "audit/alignment/label.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace referee::audit::alignment {
namespace {

constexpr std::size_t kMaxLabelBytes = 600;

bool is_word_byte(char c) { return is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80; }
bool is_upper_case(char c) { return c >= 'A' && c <= 'Z'; }

Quantity find_quantity(const std::string& key) {
  using enum Quantity;
  static const auto quantities = [] {
    const std::initializer_list<std::pair<Quantity, std::string_view>> keys = {
        {intercept, "intercept constant const cons"},
        {estimate, "estimate estimates est coef coeff coefficient coefficients b β beta value params"},
        {standardized_estimate, "standardizedestimate stdbeta stdcoef stdcoefficient"},
        {std_error, "stderror se stderr standarderror secoef robustse seb clusterse bse stderrors"},
        {t, "t z tvalue zvalue tstat zstat tstatistic zstatistic tratio zratio statistic"},
        {f, "f fvalue fstat fstatistic fratio"},
        {chi2, "chi2 chisq χ2 xsquared chisquare chisquared lrchisq"},
        {r, "r rho ρ cor correlation pearsonr"},
        {p, "p pvalue pval pvalues prt prz prf prchisq prchi pt pz sig"},
        {df, "df numdf df1 dof"},
        {df2, "df2 dendf"},
        {ci_low, "cilow conflow lower lowerci cilower lcl lowercl lwr ll lower95 low"},
        {ci_high, "cihigh confhigh upper upperci ciupper ucl uppercl upr ul upper95 high"},
        {sum_sq, "sumsq ss sumofsquares"},
        {mean_sq, "meansq ms meansquare"},
        {d, "d cohensd cohend"},
        {eta_squared, "etasquared partialetasquared eta2 η2 ηp2 η2p partialη2 pes"},
        {term_sd, "termsd"},
        {mean, "mean m average avg"},
        {median, "median mdn p50"},
        {sd, "sd stddev stdev std standarddeviation"},
        {min, "min minimum"},
        {max, "max maximum"},
        {n,
         "n nobs obs observations numobs noobservations numberofobservations noofobservations noofobs "
         "numberofobs samplesize"},
        {r_squared, "r2 rsquared rsq rsquare multiplersquared"},
        {adj_r_squared, "adjr2 adjustedr2 adjrsquared adjustedrsquared r2adj r2adjusted rsquaredadj adjrsq"},
        {within_r_squared, "withinr2 r2within withinrsquared"},
        {pseudo_r_squared, "pseudor2 pseudorsquared"},
        {log_likelihood, "loglikelihood loglik"},
        {aic, "aic akaikeinfcrit"},
        {bic, "bic bayesianinfcrit"},
        {sigma, "sigma residualstderror residualstandarderror"},
        {outcome_mean,
         "outcomemean meanofdepvar depvarmean dependentvariablemean meanofdependentvariable "
         "meanofoutcome meandepvar meandv dvmean"}};
    std::unordered_map<std::string, Quantity> map;
    for (const auto& [quantity, names] : keys) {
      for (const std::string_view name : split(names, ' ')) map.emplace(name, quantity);
    }
    return map;
  }();
  const auto found = quantities.find(key);
  return found == quantities.end() ? unknown : found->second;
}

// Splits at punctuation, between letters and digits, and before a capital that follows a small letter.
std::vector<std::string> split_label_words(std::string_view text) {
  std::vector<std::string> words;
  char previous = ' ';
  for (const char c : text) {
    if (is_word_byte(c)) {
      if (!is_word_byte(previous) || is_digit(previous) != is_digit(c) ||
          (is_upper_case(c) && !is_upper_case(previous)))
        words.emplace_back();
      words.back() += is_upper_case(c) ? static_cast<char>(c - 'A' + 'a') : c;
    }
    previous = c;
  }
  return words;
}

// Returns 0 unless `words` name exactly one level, without a negation.
int find_level_code(const std::vector<std::string>& words) {
  static constexpr std::array<std::string_view, 8> kLevels = {" female females women woman girl girls ",
                                                              " male males men man boy boys ",
                                                              " treat treated treatment ",
                                                              " control untreated ",
                                                              " urban ",
                                                              " rural ",
                                                              " post after ",
                                                              " pre before "};
  int code = 0;
  for (const std::string& word : words) {
    const std::string padded = " " + word + " ";
    if (std::string_view(" 0 2 false no non not vs ref ").contains(padded)) return 0;
    for (int level = 0; level < std::ssize(kLevels); ++level) {
      if (!kLevels.at(static_cast<std::size_t>(level)).contains(padded)) continue;
      if (code != 0) return 0;
      code = ((level / 2) + 1) * (level % 2 == 0 ? 1 : -1);
    }
  }
  return words.size() <= 2 ? code : 0;
}

bool are_words_similar(const std::string& first, const std::string& second) {
  if (first[0] != second[0]) return false;
  if (first == second) return true;
  if (is_digit(first[0])) return false;
  const auto prefix_length =
      static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  return prefix_length >= 5 || (prefix_length >= 3 && prefix_length == std::min(first.size(), second.size()));
}

// Returns how many words of `part` have a similar word in `other`, or 0 if none of those has three letters.
std::size_t count_shared_words(const Label& part, const Label& other) {
  if ((part.prefix_bits & other.prefix_bits) == 0) return 0;
  std::size_t count = 0;
  bool has_long_word = false;
  for (const std::string& word : part.words) {
    if (std::ranges::none_of(other.words,
                             [&](const auto& candidate) { return are_words_similar(word, candidate); }))
      continue;
    ++count;
    has_long_word = has_long_word || (word.size() >= 3 && !is_digit(word[0]));
  }
  return has_long_word ? count : 0;
}

}  // namespace

Label parse_label(std::string_view text) {
  Label label{.text = std::string(text)};
  label.words =
      split_label_words(replace_all(replace_all(text.substr(0, kMaxLabelBytes), "²", "2"), "×", " "));
  for (const std::string& word : label.words) label.key += word;
  label.quantity = find_quantity(label.key);
  std::erase_if(label.words, [](const std::string& word) {
    return std::string_view(" the of as factor true c t i x and in ").contains(" " + word + " ");
  });
  for (const std::string& word : label.words) {
    if (word.size() >= 3 && !is_digit(word[0]))
      label.prefix_bits |= std::uint64_t{1} << (std::hash<std::string>()(word.substr(0, 3)) % 64);
  }
  label.level_code = find_level_code(label.words);
  return label;
}

const Label& LabelCache::get_label(const std::string& text) {
  auto found = labels_.find(text);
  if (found == labels_.end()) found = labels_.emplace(text, parse_label(text)).first;
  return found->second;
}

Similarity compare_labels(const Label& first, const Label& second) {
  if (first.key.empty() || second.key.empty()) return Similarity::none;
  if (first.key == second.key) return Similarity::equal;
  if (first.quantity != Quantity::unknown && second.quantity != Quantity::unknown)
    return first.quantity == second.quantity ? Similarity::equal : Similarity::none;
  const auto is_intercept_in = [](const Label& label, const Label& other) {
    return label.quantity == Quantity::intercept && other.key.contains("intercept");
  };
  if (are_opposite_levels(first, second) || is_intercept_in(first, second) || is_intercept_in(second, first))
    return Similarity::close;
  const std::size_t shared_count =
      std::min(count_shared_words(first, second), count_shared_words(second, first));
  const std::size_t total_count = first.words.size() + second.words.size();
  if (shared_count == 0)
    return first.level_code != 0 && first.level_code == second.level_code ? Similarity::close
                                                                          : Similarity::none;
  if (2 * shared_count == total_count) return Similarity::equivalent;
  if (3 * shared_count >= total_count) return Similarity::close;
  return shared_count == std::min(first.words.size(), second.words.size()) ? Similarity::partial
                                                                           : Similarity::none;
}

bool mentions_label(const Label& sentence, const Label& name) {
  const std::size_t shared_count = count_shared_words(name, sentence);
  return shared_count > 0 && 2 * shared_count >= name.words.size();
}

}  // namespace referee::audit::alignment
