// Row labels, headings and variable names: the quantity that one names, and the similarity of two.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace referee::audit::alignment {

enum class Quantity : std::uint8_t {
  unknown,
  intercept,
  estimate,
  standardized_estimate,
  std_error,
  t,  // or z, or an unnamed test statistic
  f,
  chi2,
  r,
  p,
  df,
  df2,
  ci_low,
  ci_high,
  sum_sq,
  mean_sq,
  d,
  eta_squared,
  term_sd,
  mean,
  median,
  sd,
  min,
  max,
  n,
  r_squared,
  adj_r_squared,
  within_r_squared,
  pseudo_r_squared,
  log_likelihood,
  aic,
  bic,
  sigma,
  outcome_mean
};

struct Label {
  std::string text;
  std::string key;                 // `text` in lower case, without spaces and punctuation
  std::vector<std::string> words;  // in lower case, without stop words
  // A Bloom filter of the first three letters of each word. Labels whose filters are disjoint share no word.
  std::uint64_t prefix_bits = 0;
  Quantity quantity = Quantity::unknown;
  // Nonzero if the label names one level of a common dichotomy. The other level has the negated code.
  int level_code = 0;
};

Label parse_label(std::string_view text);

// Parses each distinct text once. A returned reference is valid for the lifetime of the cache.
class LabelCache {
 public:
  const Label& get_label(const std::string& text);

 private:
  std::unordered_map<std::string, Label> labels_;
};

// `partial`: the words of one label are a minority of the other's. `close`: most words are shared, allowing
// for abbreviation, or the labels name levels of one dichotomy. `equivalent`: all words are shared.
enum class Similarity : std::uint8_t { none, partial, close, equivalent, equal };

Similarity compare_labels(const Label& first, const Label& second);

// Returns whether `sentence` contains at least half of the words of `name`, allowing for abbreviation.
bool mentions_label(const Label& sentence, const Label& name);

inline bool are_opposite_levels(const Label& first, const Label& second) {
  return first.level_code != 0 && first.level_code == -second.level_code;
}

}  // namespace referee::audit::alignment
