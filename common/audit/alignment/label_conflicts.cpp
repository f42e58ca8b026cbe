#include "audit/alignment/label_conflicts.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit::alignment {
namespace {

constexpr std::size_t kMaxSwapDistance = 100;

bool are_quantities_exclusive(Quantity first, Quantity second) {
  const auto are_both_between = [&](Quantity low, Quantity high) {
    return std::min(first, second) >= low && std::max(first, second) <= high;
  };
  return first != second && (are_both_between(Quantity::mean, Quantity::max) ||
                             are_both_between(Quantity::r_squared, Quantity::adj_r_squared));
}

// Returns the key of `label` without digits, since a paper may number its columns anew.
std::string remove_digits(const Label& label) {
  std::string key = label.key;
  std::erase_if(key, is_digit);
  return key;
}

// Returns whether `printed_line` and the line that is mapped to `other_line` resemble only each other's
// counterparts.
bool are_labels_exchanged(const Block& block, std::size_t axis, std::size_t printed_line,
                          std::size_t other_line) {
  const auto& mapping = block.mapping.at(axis);
  const auto owner = static_cast<std::size_t>(std::ranges::find(mapping, other_line) - mapping.begin());
  const auto is_similar = [&](std::size_t printed, std::size_t computed) {
    return compare_labels(*block.pair.get_printed_lines(axis)[printed].label,
                          *block.pair.get_computed_lines(axis)[computed].label) != Similarity::none;
  };
  return owner < mapping.size() && !is_similar(printed_line, mapping[printed_line]) &&
         !is_similar(owner, other_line) && is_similar(owner, mapping[printed_line]);
}

// Returns another computed line that the label of `printed_line` names, or null.
const Label* find_swapped_label(const Block& block, std::size_t axis, std::size_t printed_line) {
  const auto& printed_lines = block.pair.get_printed_lines(axis);
  const auto& computed_lines = block.pair.get_computed_lines(axis);
  const auto& mapping = block.mapping.at(axis);
  const Label& label = *printed_lines[printed_line].label;
  const MatrixLine& mapped = computed_lines[mapping[printed_line]];
  const Similarity similarity = compare_labels(label, *mapped.label);
  if (similarity >= Similarity::equivalent || remove_digits(label) == remove_digits(*mapped.label))
    return nullptr;
  if (mapped.outcome != nullptr && compare_labels(label, *mapped.outcome) != Similarity::none) return nullptr;
  const std::size_t first = mapping[printed_line] - std::min(mapping[printed_line], kMaxSwapDistance);
  for (std::size_t line = first; line < std::min(computed_lines.size(), first + (2 * kMaxSwapDistance));
       ++line) {
    const MatrixLine& other = computed_lines[line];
    const bool is_other_model = other.outcome != nullptr && other.section != mapped.section;
    const Label& other_label = is_other_model ? *other.outcome : *other.label;
    const Similarity other_similarity = compare_labels(label, other_label);
    if (other_similarity == Similarity::none || remove_digits(label).size() < 2) continue;
    const auto owner = std::ranges::find(mapping, line);
    if (other_similarity < Similarity::equivalent) {
      if (!is_other_model && are_labels_exchanged(block, axis, printed_line, line)) return &other_label;
      continue;
    }

    if (owner == mapping.end()) {
      if (similarity == Similarity::none && other_similarity == Similarity::equal && !is_other_model &&
          (other.label_count == 1 || other.outcome != nullptr) && label.quantity <= Quantity::intercept)
        return &other_label;
      continue;
    }
    const Label& owner_label = *printed_lines[static_cast<std::size_t>(owner - mapping.begin())].label;
    if (compare_labels(owner_label, other_label) >= Similarity::equivalent) continue;
    const Label& own_label = is_other_model && mapped.outcome != nullptr ? *mapped.outcome : *mapped.label;
    if (compare_labels(owner_label, own_label) >= Similarity::close ||
        (similarity == Similarity::none && compare_labels(owner_label, other_label) == Similarity::none &&
         label.quantity <= Quantity::intercept))
      return &other_label;
  }
  return nullptr;
}

struct EstimatorName {
  std::string_view name;
  Regex pattern;
  std::string_view compatible_estimators;
};

// Returns the estimators that `text` names, or "" if it names none or `estimator` may be one of them.
std::string find_other_estimator(std::string_view text, const std::string& estimator) {
  static const std::array<EstimatorName, 9> names = {{
      {"OLS",
       Regex(
           R"(\b(?:OLS|LPM)\b|(?i:linear probability|least squares|linear regress|first.stage|reduced.form))"),
       " ols gls "},
      {"instrumental variables",
       Regex(R"(\b(?:2SLS|TSLS)\b|(?i:two.stage least|instrumental.variable)|^IV$)"), " iv "},
      {"logit", Regex(R"((?i)\blogit\b|\blogistic\b)"), " logit mixed "},
      {"probit", Regex(R"((?i)\bprobit\b)"), " probit mixed "},
      {"Poisson", Regex(R"((?i)\bpoisson\b|\bPPML\b)"), " poisson mixed "},
      {"negative binomial", Regex(R"((?i)\bneg(?:ative|\.)? ?bin)"), " negative_binomial mixed "},
      {"mixed model", Regex(R"((?i)\bmixed[- ](?:model|effect|linear)|linear mixed|\bmultilevel\b|^mixed$)"),
       " mixed "},
      {"Cox", Regex(R"(\bCox\b)"), " cox "},
      {"quantile regression", Regex(R"((?i)\bquantile regress)"), " quantile "},
  }};
  const std::string padded = " " + estimator + " ";
  if (!std::string_view(" ols iv logit probit poisson negative_binomial mixed cox quantile ")
           .contains(padded))
    return "";
  std::string other;
  for (const EstimatorName& name : names) {
    if (std::ranges::none_of(split(text, '\n'),
                             [&](std::string_view line) { return name.pattern.search(line).has_value(); }))
      continue;
    if (name.compatible_estimators.contains(padded)) return "";
    other = name.name;
  }
  return other;
}

// Returns the level of a dichotomy that `subset` selects, as in `Label::level_code`.
int find_subset_level(const std::string& subset) {
  static const Regex comparison(R"re(([A-Za-z][\w.]*)["'\] ]*(==|!=)\s*["']?(\w+))re");
  const auto matches = comparison.find_all(subset);
  if (matches.size() != 1) return 0;
  const std::string level = to_lower(matches[0][3]);
  int code = parse_label(level).level_code;
  if (level == "1" || level == "true") code = parse_label(matches[0][1]).level_code;
  if (level == "0" || level == "false") code = -parse_label(matches[0][1]).level_code;
  return matches[0][2] == "==" ? code : -code;
}

std::string find_heading_conflict(const std::string& heading, const ComputedModel& model,
                                  const std::set<std::string>& outcome_keys, const Label& all_headings) {
  const Label label = parse_label(heading);
  const Label outcome = parse_label(model.outcome.value_or(""));
  if (label.level_code != 0 && label.words.size() == 1 &&
      label.level_code == -find_subset_level(model.subset.value_or("")))
    return fmt::format("the column is headed `{}`, and the model's rows are `{}`", heading,
                       model.subset.value_or(""));
  if (label.key.size() > 2 && !outcome.key.empty() && outcome_keys.contains(label.key) &&
      !outcome.key.contains(label.key) && !mentions_label(all_headings, outcome))
    return fmt::format("the column is headed `{}`, and the model's outcome is `{}`", heading, outcome.text);
  return "";
}

bool has_similar_name(std::span<const std::string> names, const Label& label) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return mentions_label(parse_label(name), label) || mentions_label(label, parse_label(name));
  });
}

std::string find_fixed_effect_conflict(const paper::GridRow& row, const ColumnDescription& description,
                                       const ComputedTable& table,
                                       const std::vector<std::string>& fixed_effects) {
  static const Regex effects(R"((?i)^(.*?)\b(?:fixed.effects?|F\.?E\.?s?|dummies)\W*$)");
  static const Regex inclusion(R"((?i)^(?:yes|y|x|✓|✔)$)");
  const RegexMatch match = effects.match(row.label);
  if (!match) return "";
  const std::string& text = row.cells[description.column].text;
  const Label name = parse_label(match[1]);
  const auto is_named = [&](const std::string& effect) {
    return compare_labels(name, parse_label(effect)) == Similarity::equal;
  };
  if (to_lower(text) == "no" && std::ranges::any_of(fixed_effects, is_named))
    return fmt::format("the table has `{}: {}`, and the model has those fixed effects", row.label, text);
  const auto term_count = std::ranges::count_if(table.rows, [](const ComputedRow& term) {
    return parse_label(term.label).quantity != Quantity::intercept;
  });
  if (inclusion.search(text) && fixed_effects.empty() &&
      std::cmp_less_equal(term_count, description.term_count))
    return fmt::format("the table has `{}: {}`, and the model has no fixed effects", row.label, text);
  return "";
}

std::string find_cluster_conflict(const std::string& notes, const ComputedModel& model) {
  static const Regex statement(
      R"((?i)(?<!not )\bclustered\s+(?:standard errors\s+)?(?:by|at|on)\s+(?:the\s+)?([a-z]+))");
  const auto matches = statement.find_all(notes);
  if (matches.size() != 1 || !model.clusters) return "";
  const Label level = parse_label(matches[0][1]);
  if (model.clusters->empty())
    return fmt::format("the table says clustered by `{}`, and these standard errors are not clustered",
                       level.text);
  const auto is_level = [&](const std::string& column) { return parse_label(column).key == level.key; };
  if (!model.data_columns || std::ranges::none_of(*model.data_columns, is_level) ||
      has_similar_name(*model.clusters, level))
    return "";
  // An expression or a position, as opposed to a column, may be the same grouping.
  const auto is_column = [&](const std::string& name) {
    return std::ranges::contains(*model.data_columns, name);
  };
  if (!std::ranges::all_of(*model.clusters, is_column)) return "";
  return fmt::format("the table says clustered by `{}`, and the run clusters by `{}`", level.text,
                     join(*model.clusters, ", "));
}

}  // namespace

std::string find_line_conflict(const Block& block, std::size_t axis, std::size_t printed_line) {
  const MatrixLine& printed = block.pair.get_printed_lines(axis)[printed_line];
  const Label& computed = *block.pair.get_computed_lines(axis)[block.mapping.at(axis)[printed_line]].label;
  if (printed.is_secondary) return "";
  if (are_opposite_levels(*printed.label, computed) ||
      are_quantities_exclusive(printed.label->quantity, computed.quantity))
    return fmt::format("the paper's label is `{}`, and the values are those of `{}`", printed.label->text,
                       computed.text);
  const Label* swapped = find_swapped_label(block, axis, printed_line);
  if (swapped == nullptr) return "";
  const Label* outcome = block.pair.get_computed_lines(axis)[block.mapping.at(axis)[printed_line]].outcome;
  return fmt::format("the paper's label `{}` names `{}`, and the values are those of `{}`{}",
                     printed.label->text, swapped->text, computed.text,
                     outcome == nullptr ? "" : fmt::format(" in a model of `{}`", outcome->text));
}

ModelConflicts find_model_conflicts(const ColumnDescription& description, const ComputedTable& table,
                                    const std::set<std::string>& outcome_keys) {
  const paper::Grid& grid = *description.grid;
  if (table.kind != ComputedKind::model || !table.model || description.panel >= grid.panels.size()) return {};
  const ComputedModel& model = *table.model;
  const paper::GridPanel& panel = grid.panels[description.panel];
  std::vector<std::string> headings;
  if (description.column < panel.headings.size()) headings = panel.headings[description.column];
  ModelConflicts conflicts;
  const auto add_conflict = [&](std::string conflict) {
    if (conflicts.column.empty()) conflicts.column = std::move(conflict);
  };
  std::string column_text = join(headings, "\n") + "\n" + panel.title;
  const Label all_headings = parse_label(column_text);
  for (const std::string& heading : headings)
    add_conflict(find_heading_conflict(heading, model, outcome_keys, all_headings));
  for (const paper::GridRow& row : grid.rows) {
    if (description.column >= row.cells.size() || !row.cells[description.column].numbers.empty() ||
        row.panel != description.panel)
      continue;
    column_text += "\n" + row.cells[description.column].text;
    if (model.fixed_effects)
      add_conflict(find_fixed_effect_conflict(row, description, table, *model.fixed_effects));
  }
  const std::string estimator = model.estimator.value_or("");
  if (const std::string other = find_other_estimator(column_text, estimator); !other.empty())
    add_conflict(fmt::format("the column says {}, and the model's estimator is `{}`", other, estimator));
  if (const std::string other = find_other_estimator(grid.caption + "\n" + column_text, estimator);
      !other.empty())
    conflicts.caption_estimator =
        fmt::format("the caption says {}, and the model's estimator is `{}`", other, estimator);
  static const Regex weighting(
      R"((?i)\b(?:regressions?|estimates?|observations?|models?) (?:are|is) weighted|\bweighted (?:least squares|regression)|\bWLS\b)");
  const std::string notes = grid.caption + " " + grid.notes;
  if (model.weights == "" && weighting.search(notes))
    conflicts.weights = "the table says weighted, and the model has no weights";
  conflicts.clusters = find_cluster_conflict(notes, model);
  return conflicts;
}

}  // namespace referee::audit::alignment
