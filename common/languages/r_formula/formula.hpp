// A model formula, expanded into terms as R's terms() would.
#pragma once

#include <optional>
#include <span>

#include "languages/r_formula/expression.hpp"
#include "stats/design/model_spec.hpp"

namespace referee::languages {

using stats::Term;  // its indexes are into Formula::variables

// One variable, or several whose combinations are the groups.
using Grouping = std::vector<Expression>;

struct Formula {
  std::optional<Expression> response;
  std::vector<Expression> variables;  // in order of first appearance
  std::vector<Term> terms;            // main effects first, then interactions by degree
  bool has_intercept = true;
  std::vector<Expression> offsets;
  std::vector<Grouping> absorbed;
  // The regressors that are exogenous, and the instruments.
  std::optional<std::vector<Term>> instruments;

  [[nodiscard]] std::string format_term(const Term& term) const;
};

// After the regressors, `|` may introduce fixed effects and then `endogenous ~ instruments`. If
// `accepts_instruments` and there is no second `~`, the last part lists all the exogenous variables. A `.`
// stands for the `columns` that the response does not use.
Formula expand_formula(const Expression& formula, bool accepts_instruments,
                       std::span<const std::string> columns = {});
// Parses a list such as `a + b^c`.
std::vector<Grouping> parse_groupings(const Expression& list);

}  // namespace referee::languages
