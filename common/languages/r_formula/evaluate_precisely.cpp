#include "languages/r_formula/evaluate_precisely.hpp"

#include <algorithm>
#include <cmath>

#include "languages/r_formula/evaluate.hpp"

namespace referee::languages {
namespace {

bool is_arithmetic_operator(const std::string& symbol) {
  return symbol.size() == 1 && std::string_view("+-*/^").contains(symbol);
}

stats::QuadColumn apply_quad_operator(char symbol, stats::QuadColumn left, const stats::QuadColumn& right) {
  left.relative_error = std::max(left.relative_error, right.relative_error);
  for (std::size_t i = 0; i < left.values.size(); ++i) {
    stats::Quad& a = left.values[i];
    const stats::Quad b = right.values[i];
    if (symbol != '^') {
      a = symbol == '+' ? a + b : symbol == '-' ? a - b : symbol == '*' ? a * b : a / b;
    } else if (b > -1000 && b < 1000 && b == static_cast<long>(b)) {
      a = stats::compute_quad_power(a, static_cast<long>(b));
    } else {
      a = std::pow(static_cast<double>(a), static_cast<double>(b));
      left.relative_error = stats::kDoubleRoundingError;
    }
  }
  return left;
}

}  // namespace

stats::QuadColumn evaluate_precisely(const Expression& expression, const stats::ModelFrame& frame) {
  using Kind = Expression::Kind;
  const auto evaluate_operand = [&](std::size_t i) {
    return evaluate_precisely(expression.operands[i], frame);
  };
  if (expression.kind == Kind::group || expression.is_call_of("I")) return evaluate_operand(0);
  if (expression.kind == Kind::unary && expression.text == "-")
    return apply_quad_operator('-', {stats::Quads(frame.size())}, evaluate_operand(0));
  if (expression.kind == Kind::chain && std::ranges::all_of(expression.operators, is_arithmetic_operator)) {
    stats::QuadColumn result = evaluate_operand(0);
    for (std::size_t i = 0; i < expression.operators.size(); ++i)
      result = apply_quad_operator(expression.operators[i][0], std::move(result), evaluate_operand(i + 1));
    return result;
  }
  const data::Table& table = *frame.data->table;
  const data::Column column = evaluate_expression(expression, table);
  data::Numbers values(frame.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = column.at(frame.get_table_row(i));
  const bool is_literal = expression.kind == Kind::number;
  const bool is_table_column = expression.kind == Kind::name && expression.text != "pi";
  return stats::widen_values(values, is_literal || (is_table_column && table.is_parsed_from_text),
                             is_literal || is_table_column);
}

stats::QuadColumn evaluate_response_precisely(const Formula& formula, const stats::ModelFrame& frame) {
  if (!formula.response) throw stats::make_no_response_error();
  stats::QuadColumn response = evaluate_precisely(*formula.response, frame);
  for (const Expression& offset : formula.offsets)
    response = apply_quad_operator('-', std::move(response), evaluate_precisely(offset, frame));
  return response;
}

}  // namespace referee::languages
