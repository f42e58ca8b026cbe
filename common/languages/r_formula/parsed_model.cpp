#include "languages/r_formula/parsed_model.hpp"

#include <algorithm>

#include "languages/r_formula/evaluate.hpp"
#include "languages/r_formula/evaluate_precisely.hpp"
#include "stats/design/frame_builder.hpp"

namespace referee::languages {
namespace {

// Returns `function()`. If that throws an error in an expression, the message is prefixed with `key`.
template <class Function>
auto run_with_key(std::string_view key, const Function& function) {
  try {
    return function();
  } catch (Error& error) {
    if (error.code == "formula.mistake") error.summary = fmt::format("in `{}` {}", key, error.summary);
    throw;
  }
}

std::optional<Expression> parse_optional(std::string_view key, const std::optional<std::string>& text) {
  return text.transform([&](const std::string& present) {
    return run_with_key(key, [&] { return parse_expression(present); });
  });
}

void convert_trial_counts(ParsedModel& model) {
  auto& response = model.formula.response;
  if (!response || !response->is_call_of("cbind") || response->operands.size() != 2) return;
  const std::string successes = "(" + response->operands[0].to_string() + ")";
  const std::string trials = fmt::format("({} + ({}))", successes, response->operands[1].to_string());
  model.weights =
      parse_expression(model.weights ? fmt::format("{} * ({})", trials, model.weights->to_string()) : trials);
  response = parse_expression(successes + "/" + trials);
}

std::string format_grouping(const Grouping& grouping) {
  std::string name;
  for (const Expression& variable : grouping) name += (name.empty() ? "" : "^") + variable.to_string();
  return name;
}

// Evaluates a model's expressions, and passes each result through a ModelFrameBuilder.
class FrameEvaluator {
 public:
  explicit FrameEvaluator(const data::Table& table) : table_(table), builder_(table) {}

  std::vector<stats::ModelFrame> build_frames(const ParsedModel& model) {
    if (model.subset) builder_.restrict_rows(evaluate_subset(*model.subset));
    stats::ModelData data = evaluate_variables(model);
    const auto by = model.by.transform(
        [&](const Expression& expression) { return stats::to_factor(add_column("by", expression)); });
    builder_.require_finite_values();
    if (model.rejects_missing) builder_.require_complete_rows();
    return builder_.build_frames(std::move(data), by);
  }

 private:
  stats::ModelData evaluate_variables(const ParsedModel& model) {
    const Formula& formula = model.formula;
    stats::ModelData data;
    if (formula.response) data.responses.push_back(add_column("formula", *formula.response));
    for (const Expression& variable : formula.variables)
      data.variables.push_back(add_column("formula", variable));
    data.offset = add_offsets(formula.offsets);
    if (const auto& weights = model.weights)
      data.weights =
          builder_.add_weights(run_with_key("weights", [&] { return evaluate_expression(*weights, table_); }),
                               weights->to_string());
    for (const Grouping& grouping : formula.absorbed)
      data.absorbed_effects.push_back(add_groups("formula", grouping));
    for (const Grouping& grouping : model.clusters) data.clusters.push_back(add_groups("cluster", grouping));
    if (!model.clusters.empty()) {
      for (const Expression& variable : model.clusters.front())
        data.first_cluster_columns.push_back(evaluate_expression(variable, table_));
    }
    const auto shared_formula = std::make_shared<const Formula>(formula);
    data.evaluate_precise_variable = [shared_formula](const stats::ModelFrame& frame, std::size_t variable) {
      return evaluate_precisely(shared_formula->variables[variable], frame);
    };
    data.evaluate_precise_response = [shared_formula](const stats::ModelFrame& frame) {
      return evaluate_response_precisely(*shared_formula, frame);
    };
    return data;
  }

  [[nodiscard]] data::Column evaluate_subset(const Expression& subset) const {
    return run_with_key("subset", [&] {
      data::Column column = evaluate_expression(subset, table_);
      if (column.kind != data::Column::Kind::logical)
        throw subset.make_error(fmt::format("`{}` is not a condition", subset.to_string()),
                                "write it like year == 1995");
      return column;
    });
  }

  data::Column add_column(std::string_view key, const Expression& expression,
                          decltype(evaluate_expression) evaluate = evaluate_expression) {
    return builder_.add_column(run_with_key(key, [&] { return evaluate(expression, table_); }),
                               expression.to_string());
  }

  data::SharedNumbers add_offsets(std::span<const Expression> offsets) {
    data::Column sum;
    for (const Expression& offset : offsets) {
      const data::Column next = add_column("formula", offset, evaluate_number);
      const auto add_row = [&](std::size_t row) { return sum.at(row) + next.at(row); };
      sum = sum.values ? map_rows(data::Column::Kind::number, {&next}, add_row) : next;
    }
    return sum.values;
  }

  // A grouping that is both absorbed and clustered is computed once.
  stats::SharedGroups add_groups(std::string_view key, const Grouping& grouping) {
    stats::SharedGroups& groups = groups_by_name_[format_grouping(grouping)];
    if (groups) return groups;
    for (const Expression& variable : grouping) {
      const data::Column column = add_column(key, variable);
      stats::Groups next =
          stats::group_values(*(column.exact_categories ? column.exact_categories->values : column.values));
      groups = std::make_shared<const stats::Groups>(groups ? stats::cross_groups(*groups, next)
                                                            : std::move(next));
    }
    return groups;
  }

  const data::Table& table_;
  stats::ModelFrameBuilder builder_;
  std::map<std::string, stats::SharedGroups> groups_by_name_;
};

}  // namespace

ParsedModel::ParsedModel(const ModelText& text, std::span<const std::string> column_names)
    : subset(parse_optional("subset", text.subset)),
      weights(parse_optional("weights", text.weights)),
      by(parse_optional("by", text.by)),
      rejects_missing(text.rejects_missing) {
  run_with_key("formula", [&] {
    const Expression expression = parse_expression(text.formula);
    formula = expand_formula(expression, text.accepts_instruments, column_names);
    std::set<std::string> names;
    expression.collect_names(names);
    uses_all_columns = names.contains(".");
  });
  if (const auto list = parse_optional("cluster", text.cluster))
    clusters = run_with_key("cluster", [&] { return parse_groupings(*list); });
  if (text.accepts_trial_counts) convert_trial_counts(*this);
}

void ParsedModel::collect_names(std::set<std::string>& names) const {
  const auto collect_all = [&](std::span<const Expression> expressions) {
    for (const Expression& expression : expressions) expression.collect_names(names);
  };
  collect_all(formula.variables);
  collect_all(formula.offsets);
  std::ranges::for_each(formula.absorbed, collect_all);
  std::ranges::for_each(clusters, collect_all);
  for (const auto* part : {&formula.response, &subset, &weights, &by}) {
    if (*part) (*part)->collect_names(names);
  }
  if (uses_all_columns) names.emplace(data::ColumnSelection::kAllColumns);
  for (const auto* constant : {"TRUE", "FALSE"}) names.erase(constant);
}

stats::ModelSpec ParsedModel::make_spec() const {
  stats::ModelSpec spec{.regressors = formula.terms,
                        .has_intercept = formula.has_intercept,
                        .instruments = formula.instruments,
                        .has_offset = !formula.offsets.empty(),
                        .weight_kind = weights ? stats::WeightKind::analytic : stats::WeightKind::none};
  if (formula.response) spec.responses.push_back(formula.response->to_string());
  for (const Expression& variable : formula.variables) spec.variables.push_back(variable.to_string());
  for (const Grouping& grouping : formula.absorbed)
    spec.absorbed_effects.push_back(format_grouping(grouping));
  return spec;
}

std::vector<stats::ModelFrame> ParsedModel::build_frames(const data::Table& table) const {
  return FrameEvaluator(table).build_frames(*this);
}

}  // namespace referee::languages
