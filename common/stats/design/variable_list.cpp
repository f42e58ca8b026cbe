#include "stats/design/variable_list.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"

namespace referee::stats {

data::SharedNumbers ListedVariable::select_numbers(const ModelFrame& frame) const {
  if (column->kind != data::Column::Kind::factor) return frame.select_rows(column->values);
  throw make_input_error(
      "model.text_response",
      fmt::format("`{}` holds text ({}), not numbers", name, format_truncated_list(column->levels, 3)),
      fmt::format("recode it, for example as I({} == \"yes\")", name));
}

std::vector<ListedVariable> list_variables(const ModelFrame& frame, const ModelSpec& spec) {
  std::vector<ListedVariable> variables;
  for (const auto& [column, name] : std::views::zip(frame.data->responses, spec.responses))
    variables.push_back({&column, name});
  for (const Term& term : spec.regressors)
    variables.push_back({&frame.data->variables[term.front()], spec.format_term(term)});
  return variables;
}

void require_variable_list(const ModelSpec& spec, std::size_t min_count, std::size_t max_count,
                           std::string_view example) {
  const std::size_t count = spec.responses.size() + spec.regressors.size();
  if (count >= min_count && count <= max_count && spec.variables.size() == spec.regressors.size() &&
      std::ranges::all_of(spec.regressors, [](const Term& term) { return term.size() == 1; }))
    return;
  std::vector<std::string> names = spec.responses;
  for (const Term& term : spec.regressors) names.push_back(spec.format_term(term));
  throw make_input_error("model.wrong_shape",
                         fmt::format("the method takes {}{} and no interaction, but the formula has {}",
                                     min_count == max_count ? "" : fmt::format("{} to ", min_count),
                                     format_count(max_count, "variable"),
                                     names.empty() ? "none" : format_truncated_list(names, 5)),
                         fmt::format("write it like {}, with any arithmetic inside I()", example));
}

}  // namespace referee::stats
