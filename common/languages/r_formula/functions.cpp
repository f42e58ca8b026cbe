#include "languages/r_formula/functions.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "stats/design/moments.hpp"

namespace referee::languages {
namespace {

using ColumnKind = data::Column::Kind;

// A call's arguments, matched to its parameters by name and then by position.
class Call {
 public:
  Call(const Expression& node, const data::Table& table, std::string_view signature)
      : node(node), table(table) {
    const auto names = split(signature, ' ');
    for (const bool is_named : {true, false}) {
      for (const auto& operand : node.operands) {
        if (operand.argument_name.empty() == is_named) continue;
        const auto parameter = std::ranges::find_if(names, [&](auto name) {
          return !arguments_.contains(name) && (!is_named || name == operand.argument_name);
        });
        if (parameter == names.end())
          throw operand.make_error(fmt::format("`{}` has no use for this argument", node.text),
                                   fmt::format("its arguments are {}", replace_all(signature, " ", ", ")));
        arguments_[*parameter] = &operand;
      }
    }
  }

  [[nodiscard]] bool has_argument(std::string_view name) const { return arguments_.contains(name); }
  [[nodiscard]] const Expression& operator[](std::string_view name) const {
    if (has_argument(name)) return *arguments_.at(name);
    throw node.make_error(fmt::format("`{}` lacks its argument `{}`", node.text, name), "add it");
  }
  [[nodiscard]] data::Column evaluate_numbers(std::string_view name = "x") const {
    return evaluate_number((*this)[name], table);
  }
  [[nodiscard]] double evaluate_constant(std::string_view name, double fallback) const {
    if (!has_argument(name)) return fallback;
    const data::Column column = evaluate_numbers(name);
    if (column.values->size() == 1 && std::isfinite(column.at(0))) return column.at(0);
    throw(*this)[name].make_error(fmt::format("`{}` must be one value", name), "write it out");
  }
  // One value, several in c(), or a range.
  [[nodiscard]] std::vector<std::string> evaluate_levels(std::string_view name) const {
    const Expression& list = (*this)[name];
    std::vector<std::string> entries;
    const bool is_range = list.is_chain_of(":") && list.operands.size() == 2;
    const auto elements = list.is_call_of("c") || is_range ? std::span(list.operands) : std::span(&list, 1);
    for (const auto& element : elements) {
      const data::Column value = evaluate_expression(element, table);
      if (value.values->size() != 1 || std::isnan(value.at(0)))
        throw element.make_error(fmt::format("the level `{}` must be one value", element.to_string()),
                                 "write it out");
      entries.push_back(stats::get_level_name(value, 0));
    }
    if (!is_range) return entries;
    const long last = std::strtol(entries[1].c_str(), nullptr, 10);
    entries.pop_back();
    for (long next = std::strtol(entries[0].c_str(), nullptr, 10); next != last && entries.size() < 100'000;)
      entries.push_back(std::to_string(next += next < last ? 1 : -1));
    return entries;
  }

  const Expression& node;
  const data::Table& table;

 private:
  std::map<std::string_view, const Expression*> arguments_;
};

template <class Function>
data::Column map_values(const data::Column& x, const Function& function) {
  return map_rows(ColumnKind::number, {&x}, [&](std::size_t row) { return function(x.at(row)); });
}

template <double (*kFunction)(double)>
data::Column call_elementwise(const Call& call) {
  return map_values(call.evaluate_numbers(), kFunction);
}

template <bool kIsMinimum>
data::Column call_pairwise_extreme(const Call& call) {
  const data::Column x = call.evaluate_numbers();
  const data::Column y = call.evaluate_numbers("y");
  return map_rows(ColumnKind::number, {&x, &y}, [&](std::size_t row) {
    return std::isunordered(x.at(row), y.at(row))  ? data::kMissing
           : (x.at(row) < y.at(row)) == kIsMinimum ? x.at(row)
                                                   : y.at(row);
  });
}

data::Numbers list_present_values(const data::Column& column) {
  data::Numbers values = *column.values;
  std::erase_if(values, [](double x) { return std::isnan(x); });
  return values;
}

data::Column call_aggregate(const Call& call) {
  const data::Column x = call.evaluate_numbers();
  const data::Numbers values = list_present_values(x);
  if (values.empty() || (values.size() < x.values->size() && call.evaluate_constant("na.rm", 0) == 0))
    throw call.node.make_error(fmt::format("`{}` meets missing values", call.node.text), "add na.rm = TRUE");
  const std::string& name = call.node.text;
  const stats::Moments moments(values);
  const double value = name == "mean" ? moments.mean
                       : name == "sd" ? std::sqrt(moments.get_variance())
                                      : stats::compute_quantile(values, name == "min"   ? 0
                                                                        : name == "max" ? 1
                                                                                        : 0.5);
  return data::make_column(ColumnKind::number, {value});
}

data::Column call_scale(const Call& call) {
  const data::Column x = call.evaluate_numbers();
  const stats::Moments moments(list_present_values(x));
  const double centre = call.evaluate_constant("center", 1) != 0 ? moments.mean : 0;
  const double spread = std::sqrt(
      (moments.sum_of_squares + (moments.count * std::pow(moments.mean - centre, 2))) / (moments.count - 1));
  const double unit = call.evaluate_constant("scale", 1) != 0 ? spread : 1;
  return map_values(x, [&](double value) { return (value - centre) / unit; });
}

// Raw powers, or orthonormal polynomials over the rows that have a value.
data::Column call_poly(const Call& call) {
  const data::Column x = call.evaluate_numbers();
  const double degree = call.evaluate_constant("degree", 1);
  const bool is_raw = call.evaluate_constant("raw", 0) != 0;
  if (degree < 1 || degree > 20 || degree != std::trunc(degree))
    throw call.node.make_error(fmt::format("the degree must be an integer from 1 to 20, not {}", degree),
                               "correct it");
  const auto compute_inner_product = [](const data::Numbers& a, const data::Numbers& b) {
    long double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += std::isnan(a[i]) ? 0 : a[i] * b[i];
    return static_cast<double>(sum);
  };
  const double centre = is_raw ? 0 : stats::Moments(list_present_values(x)).mean;
  std::vector<data::SharedNumbers> powers{map_values(x, [](double value) { return (value * 0) + 1; }).values};
  while (static_cast<double>(powers.size()) <= degree) {
    data::Numbers next = *powers.back();
    for (std::size_t i = 0; i < next.size(); ++i) next[i] *= x.at(i) - centre;
    const double original_squares = compute_inner_product(next, next);
    for (std::size_t pass = 0; !is_raw && pass < 2 * powers.size(); ++pass) {
      const data::Numbers& earlier = *powers[pass % powers.size()];
      const double projection =
          compute_inner_product(next, earlier) / compute_inner_product(earlier, earlier);
      for (std::size_t i = 0; i < next.size(); ++i) next[i] -= projection * earlier[i];
    }
    const double squares = is_raw ? 1 : compute_inner_product(next, next);
    if (!is_raw && squares <= 1e-20 * original_squares)
      throw call.node.make_error(fmt::format("there are too few distinct values for degree {}", degree),
                                 "lower it");
    for (double& value : next) value /= std::sqrt(squares);
    powers.push_back(std::make_shared<const data::Numbers>(std::move(next)));
  }
  return {.values = powers[1], .higher_degrees = {powers.begin() + 2, powers.end()}};
}

data::Column call_factor(const Call& call) {
  data::Column column = stats::to_factor(evaluate_unchecked(call["x"], call.table));
  if (call.has_argument("levels")) column = recode_levels(column, call.evaluate_levels("levels"));
  if (call.has_argument("levels")) column.order = data::Column::Order::declared;
  if (!call.has_argument("labels")) return column;
  const auto labels = call.evaluate_levels("labels");
  if (labels.size() != column.levels.size() || std::set(labels.begin(), labels.end()).size() != labels.size())
    throw call["labels"].make_error(fmt::format("{} distinct labels are needed", column.levels.size()),
                                    "give one for each level");
  column.levels = labels;
  return column;
}

data::Column call_as_factor(const Call& call) {
  const data::Column source = evaluate_unchecked(call["x"], call.table);
  data::Column column = stats::to_factor(source);
  if (source.value_labels.empty()) return column;
  // As in haven, codes with one label form one level, which sorts by the lowest of them, used or not.
  std::map<double, std::string> labels = source.value_labels;
  std::vector<bool> is_renamed(column.levels.size());
  for (std::size_t row = 0; row < source.values->size(); ++row) {
    if (std::isnan(source.at(row))) continue;
    const auto code = static_cast<std::size_t>(column.at(row));
    if (is_renamed[code]) continue;
    is_renamed[code] = true;
    column.levels[code] = labels.try_emplace(source.at(row), column.levels[code]).first->second;
  }
  std::set<std::string> pending(column.levels.begin(), column.levels.end());
  std::vector<std::string> levels;
  for (const auto& [value, label] : labels) {
    if (pending.erase(label) > 0) levels.push_back(label);
  }
  column = recode_levels(column, std::move(levels));
  column.order = data::Column::Order::declared;
  return column;
}

data::Column call_relevel(const Call& call) {
  const data::Column column = stats::to_factor(evaluate_expression(call["x"], call.table));
  std::vector<std::string> levels = column.levels;
  const std::string reference = call.evaluate_levels("ref").front();
  // A bare number is a position among the levels.
  const auto baseline =
      call["ref"].kind == Expression::Kind::number
          ? levels.begin() +
                static_cast<std::ptrdiff_t>(std::min(
                    call.evaluate_constant("ref", 1) < 1 ? 1e9 : call.evaluate_constant("ref", 1) - 1,
                    static_cast<double>(levels.size())))
          : std::ranges::find(levels, reference);
  if (baseline == levels.end())
    throw call["ref"].make_error(fmt::format("there is no level `{}`", reference),
                                 format_suggestion(reference, levels) + "; give it in quotes");
  std::rotate(levels.begin(), baseline, baseline + 1);
  data::Column result = recode_levels(column, std::move(levels));
  result.order = data::Column::Order::declared;
  return result;
}

data::Column call_as_numeric(const Call& call) {
  const data::Column column = evaluate_expression(call["x"], call.table);
  if (column.kind == ColumnKind::factor && column.order != data::Column::Order::lexicographic)
    return map_values(column, [](double code) { return code + 1; });
  return map_values(call.evaluate_numbers(), [truncates = call.node.text == "as.integer"](double x) {
    return truncates ? std::trunc(x) : x;
  });
}

data::Column call_ifelse(const Call& call) {
  const data::Column test = call.evaluate_numbers("test");
  std::pair sides{evaluate_expression(call["yes"], call.table), evaluate_expression(call["no"], call.table)};
  if (sides.first.kind == ColumnKind::factor || sides.second.kind == ColumnKind::factor)
    sides = unify_levels(sides.first, sides.second);
  const data::Column& yes = sides.first;
  const data::Column& no = sides.second;
  data::Column chosen =
      map_rows(yes.kind == no.kind ? yes.kind : ColumnKind::number, {&test, &yes, &no}, [&](std::size_t row) {
        return std::isnan(test.at(row)) ? data::kMissing : (test.at(row) != 0 ? yes : no).at(row);
      });
  chosen.levels = yes.levels;
  return chosen;
}

data::Column call_is_na(const Call& call) {
  const data::Column x = evaluate_expression(call["x"], call.table);
  return map_rows(ColumnKind::logical, {&x}, [&](std::size_t row) { return std::isnan(x.at(row)) ? 1 : 0; });
}

data::Column call_log(const Call& call) {
  const double divisor = call.has_argument("base") ? std::log(call.evaluate_constant("base", 0)) : 1;
  return map_values(call.evaluate_numbers(), [&](double x) { return std::log(x) / divisor; });
}

// As R does since version 4: the nearer of the two candidates as doubles hold them, and the even one of a
// tie.
data::Column call_round(const Call& call) {
  const double digits = std::clamp(std::floor(call.evaluate_constant("digits", 0) + 0.5), -308.0, 308.0);
  const auto unit = static_cast<double>(std::pow(10.0L, digits));
  return map_values(call.evaluate_numbers(), [&](double x) {
    const double size = std::abs(x);
    if (digits == 0) return std::nearbyint(x);
    if (digits + ((std::logb(size) + 0.5) * std::log10(2)) > 15) return x;
    const double steps = std::floor(size * unit);
    const double down = steps / unit;
    const double up = std::ceil(size * unit) / unit;
    const bool rounds_down =
        size - down < up - size || (size - down == up - size && std::fmod(steps, 2) == 0);
    return std::copysign(rounds_down ? down : up, x);
  });
}

double compute_sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

struct Function {
  std::string_view signature;
  data::Column (*apply)(const Call&);
  bool uses_all_rows = false;
};

const std::map<std::string, Function, std::less<>>& get_functions() {
  static const std::map<std::string, Function, std::less<>> entries{
      {"I", {"x", [](const Call& call) { return evaluate_expression(call["x"], call.table); }}},
      {"abs", {"x", call_elementwise<fabs>}},
      {"as.factor", {"x", call_factor}},
      {"as.integer", {"x", call_as_numeric}},
      {"as.numeric", {"x", call_as_numeric}},
      {"as_factor", {"x", call_as_factor}},
      {"asinh", {"x", call_elementwise<asinh>}},
      {"ceiling", {"x", call_elementwise<ceil>}},
      {"cos", {"x", call_elementwise<cos>}},
      {"exp", {"x", call_elementwise<exp>}},
      {"factor", {"x levels labels", call_factor}},
      {"floor", {"x", call_elementwise<floor>}},
      {"ifelse", {"test yes no", call_ifelse}},
      {"is.na", {"x", call_is_na}},
      {"log", {"x base", call_log}},
      {"log10", {"x", call_elementwise<log10>}},
      {"log1p", {"x", call_elementwise<log1p>}},
      {"log2", {"x", call_elementwise<log2>}},
      {"max", {"x na.rm", call_aggregate, true}},
      {"mean", {"x na.rm", call_aggregate, true}},
      {"median", {"x na.rm", call_aggregate, true}},
      {"min", {"x na.rm", call_aggregate, true}},
      {"pmax", {"x y", call_pairwise_extreme<false>}},
      {"pmin", {"x y", call_pairwise_extreme<true>}},
      {"poly", {"x degree raw", call_poly, true}},
      {"relevel", {"x ref", call_relevel}},
      {"round", {"x digits", call_round}},
      {"scale", {"x center scale", call_scale, true}},
      {"sd", {"x na.rm", call_aggregate, true}},
      {"sign", {"x", call_elementwise<compute_sign>}},
      {"sin", {"x", call_elementwise<sin>}},
      {"sqrt", {"x", call_elementwise<sqrt>}}};
  return entries;
}

}  // namespace

data::Column call_function(const Expression& call, const data::Table& table) {
  const auto function = get_functions().find(call.text);
  if (function == get_functions().end())
    throw call.make_error(fmt::format("the function `{}` is not supported", call.text),
                          format_suggestion(call.text, get_keys(get_functions())));
  // To R a second value is more data, and not an option.
  if (function->second.apply == call_aggregate && call.operands.size() > 1 &&
      call.operands[1].argument_name.empty())
    throw call.make_error(fmt::format("`{}` takes one column", call.text),
                          "use pmin or pmax to compare rows");
  return function->second.apply(Call(call, table, function->second.signature));
}

bool depends_on_all_rows(const Expression& expression) {
  const auto function = expression.kind == Expression::Kind::call ? get_functions().find(expression.text)
                                                                  : get_functions().end();
  const bool is_raw = std::ranges::any_of(expression.operands, [](const Expression& element) {
    return element.argument_name == "raw" && element.text.starts_with('T');
  });
  return (function != get_functions().end() && function->second.uses_all_rows && !is_raw) ||
         std::ranges::any_of(expression.operands, depends_on_all_rows);
}

data::Column recode_levels(const data::Column& factor, std::vector<std::string> levels) {
  std::map<std::string_view, double> codes_by_level;
  for (const auto& level : levels) codes_by_level.emplace(level, &level - levels.data());
  std::vector<double> codes;
  codes.reserve(factor.levels.size());
  for (const auto& level : factor.levels)
    codes.push_back(codes_by_level.try_emplace(level, data::kMissing).first->second);
  data::Column column = map_rows(ColumnKind::factor, {&factor}, [&](std::size_t row) {
    return std::isnan(factor.at(row)) ? data::kMissing : codes[static_cast<std::size_t>(factor.at(row))];
  });
  column.levels = std::move(levels);
  return column;
}

}  // namespace referee::languages
