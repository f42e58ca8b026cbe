#include "audit/recompute/remarks.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "stats/design/design.hpp"

namespace referee::audit {

std::string describe_variable_coding(const stats::FittedModel& model, std::size_t term_index) {
  const stats::FitDetails& details = model.get_fit().details;
  if (const auto* groups = std::get_if<stats::TwoGroupDetails>(&details))
    return fmt::format(" The difference is `{}` minus `{}`.", groups->group_names[0], groups->group_names[1]);
  if (const auto* glm = std::get_if<stats::GlmDetails>(&details); glm != nullptr && glm->event_level)
    return fmt::format(" The event is `{}`.", *glm->event_level);
  if (!std::holds_alternative<stats::AnovaDetails>(details)) return "";
  std::string text;
  for (const std::size_t variable : model.spec.regressors[term_index]) {
    if (model.frame.data->variables[variable].kind == data::Column::Kind::number)
      text += fmt::format(" `{0}` is taken as a number; factor({0}) makes it groups.",
                          model.spec.variables[variable]);
  }
  return text;
}

std::string describe_omissions_and_baselines(const stats::ModelFrame& frame, const stats::ModelSpec& spec,
                                             std::string_view coefficient_name) {
  std::string text;
  if (!frame.omitted_rows.empty())
    text = fmt::format(" The fit leaves out {} with a missing value.",
                       format_count(frame.omitted_rows.size(), "row"));
  if (coefficient_name.empty()) return text;
  const stats::Design design(frame, spec, spec.regressors);
  const auto column = std::ranges::find(design.columns, coefficient_name, &stats::DesignColumn::name);
  if (column == design.columns.end()) return text;
  // The intercept belongs to no term, and depends on every baseline.
  const std::optional<std::size_t> term_index = column->term_index;
  for (std::size_t i = 0; i < spec.variables.size(); ++i) {
    const data::Column& variable = frame.data->variables[i];
    if (variable.kind != data::Column::Kind::factor ||
        (term_index && !std::ranges::contains(spec.regressors[*term_index], i)))
      continue;
    text += fmt::format(" The baseline of `{}` is `{}`.", spec.variables[i],
                        variable.levels[(*frame.levels)[i].front()]);
  }
  return text;
}

}  // namespace referee::audit
