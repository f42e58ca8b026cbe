// The tokenizer for statistics in prose. A token is one value with its name, such as `t(28) = 2.20` or
// `95% CI [1, 2]`.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

struct StatisticToken {
  // `t` to `z` must be in the same order as in `Statistic::Test`.
  enum class Role : std::uint8_t {
    t,
    f,
    r,
    rho,
    chi2,
    z,
    p,
    df,
    n,
    mean,
    median,
    coefficient,
    ratio,
    sd,
    std_error,
    effect_size,
    other,     // a name that is not known to be statistical
    estimate,  // a value of unknown kind that has an error or an interval
    spread,    // a number after ± or in brackets, which is a standard deviation or a standard error
    interval,
    range
  };

  Role role = Role::other;
  TextSpan span;
  std::string_view name;  // empty if the paper prints none
  std::string_view df;    // the bracketed or subscript text after the name
  std::string_view relation;
  std::string_view number;
  std::string_view second_number;  // the upper bound of an interval or a range, or the second df
  std::string_view level;          // the confidence level of an interval, in percent
  bool is_tentative = false;       // its role, or the result that it belongs to, is a guess

  [[nodiscard]] bool is_test() const { return role <= Role::z; }
  [[nodiscard]] bool is_estimate() const {
    return (role >= Role::mean && role <= Role::ratio) || role == Role::estimate;
  }
  [[nodiscard]] bool is_dispersion() const {
    return role == Role::sd || role == Role::std_error || role >= Role::spread;
  }
  [[nodiscard]] bool has_decimals() const;
  // Returns whether `value` rounds to a number between the two bounds of this token.
  [[nodiscard]] bool contains_value(std::string_view value) const;
};

// Returns the tokens in `chunk` of the paper's text, in text order. Their views refer into `paper.text`.
std::vector<StatisticToken> find_statistic_tokens(const Paper& paper, TextSpan chunk);

}  // namespace referee::paper
