#include "languages/r_formula/formula.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace referee::languages {
namespace {

// Distinct terms, in the order that they were added.
class TermSet {
 public:
  void add(const Term& term) {
    if (!members_.insert(term).second) return;
    if (list.size() == stats::kMaxModelColumns) throw stats::make_too_many_columns_error();
    list.push_back(term);
  }
  void add(const TermSet& other) {
    for (const auto& term : other.list) add(term);
  }
  void remove(const TermSet& other) {
    for (const auto& term : other.list) members_.erase(term);
    std::erase_if(list, [&](const Term& term) { return !members_.contains(term); });
  }

  std::vector<Term> list;

 private:
  std::set<Term> members_;
};

class TermExpander {
 public:
  TermExpander(Formula& formula, std::span<const std::string> columns)
      : formula_(formula), columns_(columns) {}

  // `is_added` is false under a minus sign, where `1` and `0` trade meanings.
  TermSet expand(const Expression& node, bool is_added) {
    if (node.kind == Expression::Kind::group) return expand(node.operands[0], is_added);
    if (node.kind == Expression::Kind::unary && node.text == "+") return expand(node.operands[0], is_added);
    if (node.kind == Expression::Kind::unary && node.text == "-") {
      expand(node.operands[0], !is_added);
      return {};
    }
    if (node.kind == Expression::Kind::number) {
      if (node.text != "0" && node.text != "1")
        throw node.make_error(fmt::format("the number {} is not a term", node.text),
                              "put arithmetic inside I()");
      formula_.has_intercept = (node.text == "1") == is_added;
      return {};
    }
    if (node.kind == Expression::Kind::name && node.text == ".") return expand_dot(node);
    if (node.is_call_of("offset") && node.operands.size() == 1) {
      if (!is_added)
        throw node.make_error("an offset is subtracted, which R would add all the same",
                              "write + offset(x) or + offset(-x)");
      // As in R, one that is written twice counts once.
      if (offsets_.insert(node.to_string()).second) formula_.offsets.push_back(node.operands[0]);
      return {};
    }
    if (node.kind != Expression::Kind::chain || !is_model_operator(node.operators[0]))
      return add_variable(node);
    TermSet result = expand(node.operands[0], is_added);
    for (std::size_t i = 0; i < node.operators.size(); ++i)
      apply_operator(result, node.operators[i], node.operands[i + 1], is_added);
    return result;
  }

 private:
  static bool is_model_operator(const std::string& symbol) {
    return symbol == "%in%" || (symbol.size() == 1 && std::string_view("+-*/:^|~").contains(symbol));
  }

  TermSet add_variable(const Expression& node) {
    const auto [entry, is_new] = indexes_.try_emplace(node.to_string(), indexes_.size());
    if (is_new) formula_.variables.push_back(node);
    TermSet single;
    single.add(Term{entry->second});
    return single;
  }

  TermSet expand_dot(const Expression& dot) {
    std::set<std::string> used{""};
    if (formula_.response) formula_.response->collect_names(used);
    TermSet combined;
    for (const auto& name : columns_) {
      if (!used.contains(name)) combined.add(add_variable({.text = name, .position = dot.position}));
    }
    return combined;
  }

  // Products may repeat one another, so the limit on columns does not bound this work.
  Term merge_terms(const Term& a, const Term& b) {
    constexpr std::size_t kMaxMergedVariables = 30'000'000;
    merged_variable_count_ += a.size() + b.size();
    if (merged_variable_count_ > kMaxMergedVariables)
      throw make_input_error(
          "model.too_wide",
          fmt::format("the formula has too many interactions: expanding them takes more than {} steps",
                      kMaxMergedVariables),
          "write each of them once");
    Term merged;
    std::ranges::set_union(a, b, std::back_inserter(merged));
    return merged;
  }

  TermSet make_interactions(const TermSet& left, const TermSet& right) {
    TermSet products;
    for (const auto& a : left.list) {
      for (const auto& b : right.list) products.add(merge_terms(a, b));
    }
    return products;
  }

  void raise_to_degree(TermSet& base, const Expression& power) {
    const long degree =
        power.kind == Expression::Kind::number ? std::strtol(power.text.c_str(), nullptr, 10) : 0;
    if (degree < 1)
      throw power.make_error(
          fmt::format("the degree of an interaction must be a positive integer, not `{}`", power.to_string()),
          "put arithmetic inside I()");
    const TermSet original = base;
    for (long i = 1; i < std::min(degree, static_cast<long>(original.list.size())); ++i)
      base = make_interactions(original, base);
  }

  void apply_operator(TermSet& left, const std::string& symbol, const Expression& right_node, bool is_added) {
    if (symbol == "^") return raise_to_degree(left, right_node);
    if (symbol == "|" || symbol == "~" || symbol.starts_with("%%") || symbol == "%/%")
      throw right_node.make_error(fmt::format("`{}` is out of place", symbol), "remove it");
    const TermSet right = expand(right_node, (symbol == "-") != is_added);
    if (symbol != "+" && symbol != "-" && (left.list.empty() || right.list.empty()))
      throw right_node.make_error(fmt::format("`{}` joins an offset or the intercept", symbol),
                                  "add that with + instead");
    const auto merge_all = [&](const TermSet& terms) {
      Term combined;
      for (const auto& term : terms.list) combined = merge_terms(combined, term);
      TermSet single;
      single.add(combined);
      return single;
    };
    if (symbol == "+") {
      left.add(right);
    } else if (symbol == "-") {
      left.remove(right);
    } else if (symbol == "*") {
      const TermSet products = make_interactions(left, right);
      left.add(right);
      left.add(products);
    } else if (symbol == "/") {
      left.add(make_interactions(merge_all(left), right));
    } else {
      left = make_interactions(left, symbol == ":" ? right : merge_all(right));
    }
  }

  Formula& formula_;
  std::span<const std::string> columns_;
  std::map<std::string, std::size_t> indexes_;
  std::set<std::string> offsets_;
  std::size_t merged_variable_count_ = 0;
};

// y ~ regressors | absorbed | endogenous ~ instruments
struct FormulaParts {
  FormulaParts(const Expression& formula, bool accepts_instruments) {
    const bool is_two_sided = formula.is_chain_of("~");
    if (!is_two_sided && (formula.kind != Expression::Kind::unary || formula.text != "~"))
      throw formula.make_error("there is no `~`", "write the model like y ~ x + z");
    const Expression& right = formula.operands[is_two_sided ? 1 : 0];
    auto parts = right.is_chain_of("|") ? std::span(right.operands) : std::span(&right, 1);
    const auto pop_last_part = [&] { return &std::exchange(parts, parts.first(parts.size() - 1)).back(); };
    const Expression& last = parts.back();
    if (formula.operands.size() == 3 && parts.size() > 1) {
      instruments = &formula.operands[2];
      endogenous = pop_last_part();
    } else if (parts.size() > 1 && last.kind == Expression::Kind::group &&
               last.operands[0].is_chain_of("~")) {
      instruments = &last.operands[0].operands.back();
      endogenous = pop_last_part()->operands[0].operands.data();
    } else if (formula.operands.size() > 2) {
      throw formula.operands[2].make_error("this `~` is out of place",
                                           "write instruments like y ~ x | endogenous ~ z");
    } else if (accepts_instruments && parts.size() > 1) {
      instruments = pop_last_part();
      if (parts.size() > 1) endogenous = pop_last_part();
    }
    if (parts.size() > 2)
      throw parts[2].make_error("there are too many parts after `|`",
                                "write it like y ~ x | effects | endogenous ~ z");
    regressors = parts.data();
    if (parts.size() == 2 && parts[1].to_string() != "0") absorbed = &parts[1];
  }

  const Expression* regressors = nullptr;
  const Expression* absorbed = nullptr;
  const Expression* endogenous = nullptr;
  const Expression* instruments = nullptr;
};

std::vector<Term> sort_terms(const Formula& formula, const TermSet& terms) {
  std::vector<Term> list = terms.list;
  // As in R, a response that is also among the regressors is dropped from them.
  std::erase_if(list, [&](const Term& term) {
    return formula.response && formula.format_term(term) == formula.response->to_string();
  });
  std::ranges::stable_sort(list, {}, &Term::size);
  return list;
}

}  // namespace

std::string Formula::format_term(const Term& term) const {
  std::string name;
  for (const std::size_t variable : term) name += (name.empty() ? "" : ":") + variables[variable].to_string();
  return name;
}

std::vector<Grouping> parse_groupings(const Expression& list) {
  if (list.is_chain_of("^") || list.is_chain_of(":")) {
    Grouping combined;
    for (const auto& operand : list.operands)
      std::ranges::copy(parse_groupings(operand).front(), std::back_inserter(combined));
    return {combined};
  }
  if (list.kind == Expression::Kind::unary && list.text == "~") return parse_groupings(list.operands[0]);
  if (list.kind != Expression::Kind::chain) return {{list}};
  if (std::ranges::count(list.operators, "+") != std::ssize(list.operators))
    throw list.make_error(fmt::format("`{}` is not a list of groups", list.to_string()),
                          "write them like state + year, or state^year");
  std::vector<Grouping> groupings;
  groupings.reserve(list.operands.size());
  for (const auto& operand : list.operands) groupings.push_back(parse_groupings(operand).front());
  return groupings;
}

Formula expand_formula(const Expression& formula, bool accepts_instruments,
                       std::span<const std::string> columns) {
  const FormulaParts parts(formula, accepts_instruments);
  Formula result;
  if (formula.is_chain_of("~")) result.response = formula.operands[0];
  if (parts.absorbed != nullptr) result.absorbed = parse_groupings(*parts.absorbed);
  TermExpander expander(result, columns);
  TermSet regressors = expander.expand(*parts.regressors, true);
  if (parts.instruments != nullptr) {
    const bool intercept = result.has_intercept;
    TermSet exogenous = parts.endogenous != nullptr ? regressors : TermSet();
    if (parts.endogenous != nullptr) {
      const TermSet endogenous = expander.expand(*parts.endogenous, true);
      exogenous.remove(endogenous);
      regressors.add(endogenous);
    }
    exogenous.add(expander.expand(*parts.instruments, true));
    if (result.has_intercept != intercept)
      throw parts.instruments->make_error("the intercept is removed here alone",
                                          "remove it from the regressors");
    result.instruments = sort_terms(result, exogenous);
  }
  result.terms = sort_terms(result, regressors);
  return result;
}

}  // namespace referee::languages
