#pragma once

#include "languages/r_formula/expression.hpp"
#include "stats/design/groups.hpp"

namespace referee::languages {

// Returns the expression's value on every row, by R's rules for missing values.
data::Column evaluate_expression(const Expression& expression, const data::Table& table);
// As evaluate_expression(), but does not throw the result's `deferred_error`.
data::Column evaluate_unchecked(const Expression& expression, const data::Table& table);
// As evaluate_expression(), but throws if the result is text.
data::Column evaluate_number(const Expression& expression, const data::Table& table);

template <class Function>
data::Column map_rows(data::Column::Kind kind, std::initializer_list<const data::Column*> inputs,
                      const Function& function) {
  std::size_t size = 1;
  for (const data::Column* input : inputs) {
    if (input->values->size() != 1) size = input->values->size();
  }
  data::Numbers values(size);
  for (std::size_t row = 0; row < size; ++row) values[row] = function(row);
  return data::make_column(kind, std::move(values));
}

// Returns both as factors with one sorted list of levels, so that they compare as text does.
std::pair<data::Column, data::Column> unify_levels(const data::Column& left, const data::Column& right);

}  // namespace referee::languages
