// R's expression syntax, as far as formulas and subsets use it.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"

namespace referee::languages {

struct Expression {
  enum class Kind : std::uint8_t { number, string, name, call, group, unary, chain };

  Kind kind = Kind::name;
  std::string text;  // the literal, name, function or unary operator
  std::vector<Expression> operands;
  // A chain is a run of operators of one precedence, applied left to right. It is stored flat, so that
  // a long sum does not nest.
  std::vector<std::string> operators;
  std::size_t position = 0;   // from 1
  std::string argument_name;  // if it was given as name = value

  [[nodiscard]] bool is_chain_of(std::string_view first_operator) const {
    return kind == Kind::chain && operators.front() == first_operator;
  }
  [[nodiscard]] bool is_call_of(std::string_view function) const {
    return kind == Kind::call && text == function;
  }
  // Deparses it as R does, which is also how R names a term.
  [[nodiscard]] std::string to_string() const;
  void collect_names(std::set<std::string>& names) const;
  // Returns a `formula.mistake` error at this node's position.
  [[nodiscard]] Error make_error(std::string_view problem, std::string next_action) const;
};

Expression parse_expression(std::string_view text);

}  // namespace referee::languages
