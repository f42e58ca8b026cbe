#include "languages/r_formula/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/base/text.hpp"
#include "data/formats/text_column.hpp"
#include "languages/r_formula/functions.hpp"
#include "stats/design/groups.hpp"

namespace referee::languages {
namespace {

using Kind = data::Column::Kind;

using BinaryOperation = double (*)(double, double);

double to_logical(bool value) { return value ? 1 : 0; }

const std::map<std::string, BinaryOperation, std::less<>> kArithmetic{
    {"+", [](double a, double b) { return a + b; }},
    {"-", [](double a, double b) { return a - b; }},
    {"*", [](double a, double b) { return a * b; }},
    {"/", [](double a, double b) { return a / b; }},
    {"^", [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); }},
    {"%%", [](double a, double b) { return a - (std::floor(a / b) * b); }},
    {"%/%", [](double a, double b) { return std::floor(a / b); }},
};

const std::map<std::string, BinaryOperation, std::less<>> kComparisons{
    {"==", [](double a, double b) { return to_logical(a == b); }},
    {"!=", [](double a, double b) { return to_logical(a != b); }},
    {"<", [](double a, double b) { return to_logical(a < b); }},
    {"<=", [](double a, double b) { return to_logical(a <= b); }},
    {">", [](double a, double b) { return to_logical(a > b); }},
    {">=", [](double a, double b) { return to_logical(a >= b); }},
};

// An operand equal to `decisive_value` determines the result, even if the other is missing.
double apply_logical_operator(double a, double b, bool decisive_value) {
  const auto is_decisive = [&](double x) { return !std::isnan(x) && (x != 0) == decisive_value; };
  if (is_decisive(a) || is_decisive(b)) return to_logical(decisive_value);
  return std::isnan(a) || std::isnan(b) ? data::kMissing : to_logical(!decisive_value);
}

// R would compare such a pair as text, but its column would then hold dates or labels where referee's has
// their codes.
data::Column coerce_text_literal(const data::Column& text, const data::Column& other) {
  if (text.kind != Kind::factor || text.values->size() != 1 || other.kind != Kind::number ||
      other.exact_categories)
    return text;
  const std::string literal = stats::get_level_name(text, 0);
  if (const auto number = data::parse_plain_number(literal))
    return data::make_column(Kind::number, {*number});
  throw make_input_error("model.text_and_number",
                         fmt::format("a column of numbers is compared with the text `{}`", literal),
                         "give the number that is stored, or use as_factor() for its labels");
}

data::Column compare_columns(BinaryOperation test, const data::Column& first, const data::Column& second) {
  const data::Column left = coerce_text_literal(first, second);
  const data::Column right = coerce_text_literal(second, first);
  const bool as_text = left.kind == Kind::factor || right.kind == Kind::factor;
  const auto sides = as_text ? unify_levels(left, right) : std::pair(left, right);
  return map_rows(Kind::logical, {&left, &right}, [&](std::size_t row) {
    const double a = sides.first.at(row);
    const double b = sides.second.at(row);
    return std::isnan(a) || std::isnan(b) ? data::kMissing : test(a, b);
  });
}

class Evaluator {
 public:
  explicit Evaluator(const data::Table& table) : table_(table) {}

  [[nodiscard]] data::Column evaluate_checked(const Expression& node) const {
    data::Column column = evaluate_node(node);
    if (column.deferred_error) throw Error(*column.deferred_error);
    return column;
  }

  [[nodiscard]] data::Column evaluate_node(const Expression& node) const {
    switch (node.kind) {
      case Expression::Kind::number:
        return data::make_column(Kind::number, {std::strtod(node.text.c_str(), nullptr)});
      case Expression::Kind::string: return data::make_column(Kind::factor, {0}, {node.text});
      case Expression::Kind::name: return evaluate_name(node);
      case Expression::Kind::group: return evaluate_node(node.operands[0]);
      case Expression::Kind::call: return call_function(node, table_);
      case Expression::Kind::unary: return evaluate_unary(node);
      case Expression::Kind::chain: break;
    }
    data::Column result = evaluate_checked(node.operands[0]);
    for (std::size_t i = 0; i < node.operators.size(); ++i)
      result = apply_operator(node.operators[i], result, node.operands[i], node.operands[i + 1]);
    return result;
  }

  static data::Column require_numeric(data::Column column, const Expression& node) {
    if (column.kind != Kind::factor) return column;
    throw node.make_error(fmt::format("`{}` holds text ({}), not numbers", node.to_string(),
                                      format_truncated_list(column.levels, 3)),
                          "compare it with a value, or recode the column");
  }

 private:
  [[nodiscard]] data::Column evaluate_name(const Expression& node) const {
    const auto indexes = table_.header.find_indexes(node.text);
    if (node.text == "TRUE" || (node.text == "T" && !std::ranges::contains(table_.header.get_names(), "T")))
      return data::make_column(Kind::logical, {1});
    if (node.text == "FALSE" || (node.text == "F" && !std::ranges::contains(table_.header.get_names(), "F")))
      return data::make_column(Kind::logical, {0});
    if (indexes.size() == 1 && table_.columns.contains(indexes[0])) return table_.columns.at(indexes[0]);
    if (node.text == "NA") return data::make_column(Kind::logical, {data::kMissing});
    if (indexes.size() > 1) {
      throw node.make_error(
          fmt::format("{} has {} columns called `{}`", table_.name, indexes.size(), node.text),
          "give each its own name");
    }
    if (node.text == "pi") return data::make_column(Kind::number, {std::numbers::pi});
    throw node.make_error(fmt::format("{} has no column `{}`", table_.name, node.text),
                          format_suggestion(node.text, table_.header.get_names()));
  }

  [[nodiscard]] data::Column evaluate_unary(const Expression& node) const {
    if (node.text == "~") throw node.make_error("`~` is out of place", "remove it");
    const data::Column operand = require_numeric(evaluate_checked(node.operands[0]), node.operands[0]);
    const bool is_negation = node.text == "!";
    const double sign = node.text == "-" ? -1 : 1;
    return map_rows(is_negation ? Kind::logical : Kind::number, {&operand}, [&](std::size_t row) {
      const double x = operand.at(row);
      return is_negation && !std::isnan(x) ? to_logical(x == 0) : sign * x;
    });
  }

  [[nodiscard]] data::Column evaluate_membership(const data::Column& left, const Expression& set) const {
    if (set.kind == Expression::Kind::group) return evaluate_membership(left, set.operands[0]);
    if (set.is_chain_of(":") && set.operands.size() == 2) {
      const double from = require_numeric(evaluate_checked(set.operands[0]), set).at(0);
      const double to = require_numeric(evaluate_checked(set.operands[1]), set).at(0);
      require_numeric(left, set);
      return map_rows(Kind::logical, {&left}, [&](std::size_t row) {
        const double x = left.at(row);
        return to_logical(x >= std::min(from, to) && x <= std::max(from, to) &&
                          x - from == std::round(x - from));
      });
    }
    if (set.kind == Expression::Kind::call && set.text == "c") {
      data::Column found = data::make_column(Kind::logical, {0});
      for (const auto& member : set.operands) {
        const data::Column next = evaluate_membership(left, member);
        found = map_rows(Kind::logical, {&found, &next},
                         [&](std::size_t row) { return std::max(found.at(row), next.at(row)); });
      }
      return found;
    }
    const data::Column member = evaluate_checked(set);
    if (member.values->size() != 1)
      throw set.make_error(fmt::format("`%in%` needs a list of values, not `{}`", set.to_string()),
                           "write it like c(1, 2)");
    const data::Column equal = compare_columns(kComparisons.at("=="), left, member);
    return map_rows(Kind::logical, {&equal}, [&](std::size_t row) { return to_logical(equal.at(row) == 1); });
  }

  [[nodiscard]] data::Column apply_operator(const std::string& symbol, const data::Column& left,
                                            const Expression& left_node, const Expression& right_node) const {
    if (symbol == "%in%") return evaluate_membership(left, right_node);
    const data::Column right = evaluate_checked(right_node);
    if (const auto test = kComparisons.find(symbol); test != kComparisons.end()) {
      if (symbol != "==" && symbol != "!=" && (left.may_be_ordinal() || right.may_be_ordinal()))
        throw left_node.make_error(fmt::format("an ordered factor cannot be compared by `{}`", symbol),
                                   "list its levels after %in%");
      return compare_columns(test->second, left, right);
    }
    require_numeric(left, left_node);
    require_numeric(right, right_node);
    if (const auto operation = kArithmetic.find(symbol); operation != kArithmetic.end()) {
      return map_rows(Kind::number, {&left, &right},
                      [&](std::size_t row) { return operation->second(left.at(row), right.at(row)); });
    }
    if (symbol[0] != '&' && symbol[0] != '|')
      throw right_node.make_error(fmt::format("`{}` is out of place", symbol), "remove it");
    return map_rows(Kind::logical, {&left, &right}, [&](std::size_t row) {
      return apply_logical_operator(left.at(row), right.at(row), symbol[0] == '|');
    });
  }

  const data::Table& table_;
};

}  // namespace

data::Column evaluate_expression(const Expression& expression, const data::Table& table) {
  return Evaluator(table).evaluate_checked(expression);
}

data::Column evaluate_unchecked(const Expression& expression, const data::Table& table) {
  return Evaluator(table).evaluate_node(expression);
}

data::Column evaluate_number(const Expression& expression, const data::Table& table) {
  return Evaluator::require_numeric(evaluate_expression(expression, table), expression);
}

std::pair<data::Column, data::Column> unify_levels(const data::Column& left, const data::Column& right) {
  const data::Column a = stats::to_factor(left);
  const data::Column b = stats::to_factor(right);
  std::vector<std::string> levels = a.levels;
  levels.append_range(b.levels);
  std::ranges::sort(levels);
  levels.erase(std::ranges::unique(levels).begin(), levels.end());
  return {recode_levels(a, levels), recode_levels(b, levels)};
}

}  // namespace referee::languages
