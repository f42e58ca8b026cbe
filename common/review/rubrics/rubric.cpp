#include "review/rubrics/rubric.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"

namespace referee::review {
namespace {

class RubricValidator {
 public:
  RubricValidator(const Rubric& rubric, std::string_view origin) : rubric_(rubric), origin_(origin) {}

  void validate() const {
    require(rubric_.minimum_score >= 1 && rubric_.minimum_score <= 5,
            fmt::format("`minimum_score` must be from 1 to 5, got {}", rubric_.minimum_score));
    require(
        rubric_.steps.size() > 1 && rubric_.steps.back().is_synthesis() && rubric_.steps.back().required,
        fmt::format(
            "`steps` must have at least 2 steps and end with a required `synthesis`, got {}",
            format_count(rubric_.steps.size(), "step") +
                (rubric_.steps.empty() ? "" : fmt::format(" ending with `{}`", rubric_.steps.back().id))));
    std::set<std::string> ids;
    for (const auto& step : rubric_.steps) {
      require(ids.insert(step.id.str()).second, fmt::format("it has two steps called `{}`", step.id));
      check_inputs(step);
    }
    check_scores();
  }

 private:
  void require(bool is_valid, std::string_view reason) const {
    if (!is_valid) throw make_rubric_error(origin_, reason);
  }

  void check_inputs(const RubricStep& step) const {
    for (const auto& input : step.inputs) {
      const bool is_policy = input.starts_with(kPolicyInputPrefix) &&
                             RelativePath::parse(input.substr(kPolicyInputPrefix.size()));
      require(is_policy || std::ranges::contains(kRecordInputs, input) || rubric_.evidence.contains(input),
              fmt::format("the step `{}` has the unknown input `{}`", step.id, input));
    }
    if (step.required) return;
    const auto condition = rubric_.conditions.find(step.id.str());
    require(condition != rubric_.conditions.end(),
            fmt::format("the optional step `{}` has no condition", step.id));
    for (const auto& input : condition->second.inputs) {
      require(rubric_.evidence.contains(input),
              fmt::format("the condition of `{}` has the unknown input `{}`", step.id, input));
    }
  }

  void check_scores() const {
    std::map<std::string, const RubricStep*> owners;
    for (const auto& step : rubric_.steps) {
      require(!step.is_synthesis() || step.get_score_keys().empty(),
              "`score_keys` of the synthesis must be empty, got: " + join(step.get_score_keys(), ", "));
      for (const auto& score : step.get_score_keys()) {
        require(owners.emplace(score, &step).second, fmt::format("the score `{}` has two owners", score));
        require(std::ranges::contains(rubric_.list_score_names(), score),
                fmt::format("the step `{}` owns the unknown score `{}`", step.id, score));
      }
    }
    for (const auto& score : rubric_.registry_scores) {
      require(owners.contains(score) && owners.at(score)->required,
              fmt::format("no required step owns the registry score `{}`", score));
    }
    for (const auto& score : rubric_.mandatory_reject_below_minimum) {
      require(std::ranges::contains(rubric_.registry_scores, score),
              fmt::format("the mandatory score `{}` is not a registry score", score));
    }
  }

  const Rubric& rubric_;
  std::string_view origin_;
};

std::vector<std::string> list_coverage_names(const std::vector<CoverageList>& lists, const Json& report) {
  std::vector<std::string> names;
  for (const auto& list : lists) {
    const Json& items = report.resolve_pointer(list.pointer);
    if (items.get_if<Json::Array>() == nullptr) {
      throw make_setup_error(
          "rubric.wrong_kind",
          fmt::format("the rubric requires coverage of {}, which is not an array in the mechanical report",
                      list.pointer),
          "use a rubric for this kind of result");
    }
    for (const auto& item : items.get_items())
      names.push_back(list.prefix.value_or("") +
                      (list.key ? item[list.key.value_or("")] : item).get_string());
  }
  return names;
}

}  // namespace

const RubricStep* Rubric::find_step(std::string_view id) const {
  const auto match = std::ranges::find_if(steps, [&](const RubricStep& step) { return step.id.str() == id; });
  return match == steps.end() ? nullptr : &*match;
}

std::vector<std::string> Rubric::list_score_names() const {
  if (scores) return *scores;
  std::vector<std::string> names;
  for (const auto& step : steps) names.append_range(step.get_score_keys());
  return names;
}

Error make_rubric_error(std::string_view origin, std::string_view reason) {
  return make_setup_error("rubric.invalid", fmt::format("{} cannot be used: {}", origin, reason),
                          "correct it in the policy repository");
}

void validate_rubric(const Rubric& rubric, std::string_view origin) {
  RubricValidator(rubric, origin).validate();
}

Coverage get_required_coverage(const Rubric& rubric, const Json& mechanical_report) {
  return {.declarations = list_coverage_names(rubric.declarations, mechanical_report),
          .codes = list_coverage_names(rubric.codes, mechanical_report)};
}

}  // namespace referee::review
