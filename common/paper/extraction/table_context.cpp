#include "paper/extraction/table_context.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/checks/caveats.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

// Limits for the search of a program's output around its table of coefficients.
constexpr std::size_t kMaxOutputLineCount = 16;
constexpr std::size_t kMaxOutputBytes = 2000;

template <class Predicate>
bool has_result_column(std::span<const TablePanel> panels, Predicate predicate) {
  return std::ranges::any_of(
      panels, [&](const TablePanel& panel) { return std::ranges::any_of(panel.columns, predicate); });
}

template <class Predicate>
bool has_result_row(std::span<const TablePanel> panels, Predicate predicate) {
  return std::ranges::any_of(
      panels, [&](const TablePanel& panel) { return std::ranges::any_of(panel.rows, predicate); });
}

bool has_r_squared_column(const ResultColumn& column) {
  return std::ranges::any_of(column.companions, [](const CompanionColumn& companion) {
    return is_fit_statistic(companion.quantity) && companion.quantity != Quantity::n;
  });
}

void add_labelled_numbers(const Paper& paper, TextSpan span, std::vector<LabelledNumber>& numbers) {
  static const auto labelled_number = Regex::compile_jit(
      R"((?m)(?:(?:^|[,;(]|\.\s|\s\s|\t)\s*+((?:[A-Za-z][\w.^-]*+ ?){1,3}?)\s*+[:=]|\b([Nn]) ?=)\s*+()" +
      kUnsignedNumberPattern + R"()( ?(?:[-–]|to) ?\d)?)");
  for (const RegexMatch& match : labelled_number.find_all(paper[span])) {
    std::string_view label = trim(match[match.has_group(1) ? 1 : 2]);
    if (label.ends_with(" N") || label.ends_with(" n")) label.remove_prefix(label.size() - 1);
    const Quantity quantity = parse_label(label).primary;
    if (!is_fit_statistic(quantity)) continue;
    const TextSpan number = paper.get_span(match[3]);
    // A range, as in "N = 90-120", has no single value.
    const std::string value = match.has_group(4)
                                  ? ""
                                  : normalize_number(match[3], quantity == Quantity::n ? CommaRole::thousands
                                                                                       : CommaRole::decimals);
    numbers.push_back(
        {quantity,
         std::string(label),
         {.start = number.start, .end = number.end, .text = std::string(match[3]), .value = value},
         {paper.get_span(label).start, number.end}});
  }
}

// Returns the lines before or after `offset` that belong to the same output of a statistics program.
TextSpan find_output_lines(const Paper& paper, std::size_t offset, bool is_forward) {
  static const auto output_start = Regex::compile_jit(
      R"(^\s*+(?:Call:|R?> |\. \w|#+ |(?:Figure|Table) \w?\d|[\w ]+Regression Results|(?:[A-Za-z,]++ ){8}))");
  const std::size_t start = is_forward ? offset : offset - std::min(offset, kMaxOutputBytes);
  auto lines =
      split(std::string_view(paper.text).substr(start, is_forward ? kMaxOutputBytes : offset - start), '\n');
  if (!is_forward) std::ranges::reverse(lines);
  TextSpan span{offset, offset};
  for (std::size_t index = 1; index < std::min(lines.size(), kMaxOutputLineCount); ++index) {
    if (lines[index].empty()) continue;
    if (output_start.match(lines[index]) || (is_forward && lines[index].starts_with("Dep. Variable"))) break;
    const TextSpan line = paper.get_span(lines[index]);
    span = {std::min(span.start, line.start), std::max(span.end, line.end)};
  }
  return span;
}

// Removes duplicates from `numbers`, and each quantity that has several values.
void remove_ambiguous_numbers(std::vector<LabelledNumber>& numbers) {
  std::map<Quantity, std::set<std::string>> values;
  for (const LabelledNumber& number : numbers) values[number.quantity].insert(number.number.value);
  std::erase_if(numbers, [&](const LabelledNumber& number) {
    return std::exchange(values[number.quantity], {}).size() != 1 || number.number.value.empty();
  });
}

// Reads the fit statistics of `grid`. If it is a program's output, also appends the lines after it to
// `context.text`, since they have the legend.
void read_surrounding_text(const Paper& paper, const Grid& grid, std::span<const TablePanel> panels,
                           TableContext& context) {
  for (const auto* spans : {&grid.caption_spans, &grid.note_spans}) {
    for (const TextSpan span : *spans) add_labelled_numbers(paper, span, context.fit_statistics);
  }
  const bool is_program_output = has_result_column(panels, [](const ResultColumn& column) {
    const CompanionColumn* p = column.find_companion(Quantity::p);
    return p != nullptr && p->name.contains('>');
  });
  if (is_program_output) {
    const TextSpan footer = find_output_lines(paper, grid.rows.back().end, true);
    context.text += paper[footer];
    add_labelled_numbers(paper, footer, context.fit_statistics);
    // statsmodels and Stata print the fit statistics above the coefficients.
    if (context.fit_statistics.empty() && !paper[footer].contains("Signif. codes"))
      add_labelled_numbers(paper, find_output_lines(paper, grid.rows[0].start, false),
                           context.fit_statistics);
  }
  remove_ambiguous_numbers(context.fit_statistics);
}

std::optional<double> find_ci_level(const std::string& text) {
  static const auto stated_level =
      Regex::compile_jit(R"((?i)\b(\d\d)[ -]?(?:%|percent) ?(?:C\.?I|conf)|\[0\.025|\b97\.5 ?%)");
  std::set<double> levels;
  for (const RegexMatch& match : stated_level.find_all(text))
    levels.insert(match.has_group(1) ? parse_normalized_number(std::string(match[1])) / 100 : 0.95);
  return levels.size() == 1 ? std::optional(*levels.begin()) : std::nullopt;
}

bool is_correlation_matrix(const Grid& grid, const TableContext& context, bool has_single_brackets) {
  static const auto caption = Regex::compile_jit(R"((?i)correlation)");
  if (has_single_brackets && context.find_bracket_quantity("(") != Quantity::p) return false;
  if (caption.match(grid.caption)) return true;
  // The rows are numbered or named like the columns.
  const auto is_first_variable = [&](const std::vector<std::string>& levels) {
    return !levels.empty() && (levels.back() == grid.rows[0].label ||
                               (levels.back() == "1" && grid.rows[0].label.starts_with("1.")));
  };
  return grid.rows.size() > 2 && context.has_stars && std::ranges::any_of(grid.headings, is_first_variable);
}

// Returns whether a column compares the others, as "Difference" and "p" do after "Treated" and "Control".
bool has_comparison_column(const Grid& grid) {
  static const auto comparison =
      Regex::compile_jit(R"((?i)^(?:diff(?:erence|\.)?|p(?:[- ]?val(?:ue|\.)?)?)(?: ?\^\w)?$)");
  return grid.headings.size() > 2 && std::ranges::any_of(grid.headings.back(), [](const std::string& level) {
           return static_cast<bool>(comparison.match(level));
         });
}

// Returns whether the labels, the caption or the notes of a table show that its cells describe a sample.
bool has_descriptive_evidence(const Grid& grid, std::span<const TablePanel> panels,
                              const TableContext& context, bool names_model) {
  static const auto descriptive_word = Regex::compile_jit(
      R"((?i)descriptive|summary (?:stat|of)|characteristics|\bmeans\b|\bbalance|demographic|description of|standard deviations)");
  static const auto effect_word =
      Regex::compile_jit(R"((?i)\b(?:effects? (?:of|on|by)|impacts?\b|relation))");
  if (!context.notes.descriptive_formats.empty() || is_descriptive(parse_label(grid.label_heading).primary))
    return true;
  if (names_model) return false;
  const auto has_counts = [](const ResultRow& row) {
    return row.format.primary == Quantity::count && row.format.secondary == Quantity::percent;
  };
  const auto has_unnamed_plus_minus = [](const ResultColumn& column) {
    return column.profile.plus_minus_count > 0 && column.format.primary == Quantity::unknown;
  };
  const bool has_group_columns = has_result_column(panels, [](const ResultColumn& column) {
    return column.format.primary == Quantity::unknown && column.profile.secondary_count > 0;
  });
  return has_result_row(panels, has_counts) || has_result_column(panels, has_unnamed_plus_minus) ||
         (!effect_word.match(grid.caption) &&
          (descriptive_word.match(grid.caption) || (has_group_columns && has_comparison_column(grid))));
}

TableKind classify_table(const Grid& grid, std::span<const TablePanel> panels, const TableContext& context,
                         std::string_view headings) {
  static const auto model_word = Regex::compile_jit(
      R"((?i)\b(?:regress|estimat(?:es?|ions?|ors?)\b|estimated (?:effect|impact)|models?\b|(?:pro|lo|to)bit|logistic|coefficient|OLS|2SLS|GMM|determinants|predict|dependent var))");
  const bool has_r_squared = has_result_row(panels, [](const ResultRow& row) {
    return is_fit_statistic(row.format.primary) && row.format.primary != Quantity::n;
  });
  const bool has_single_brackets = has_result_column(panels, [](const ResultColumn& column) {
    return 2 * column.profile.secondary_count > column.profile.numeric_count &&
           column.format.primary == Quantity::unknown;
  });
  if (context.find_bracket_quantity("(") == Quantity::sd) return TableKind::descriptive;
  if (context.has_constant || has_r_squared) return TableKind::regression;
  if (is_correlation_matrix(grid, context, has_single_brackets)) return TableKind::correlation;
  const bool names_model = model_word.match(grid.caption) || model_word.match(headings);
  if (has_descriptive_evidence(grid, panels, context, names_model)) return TableKind::descriptive;
  if (!context.has_brackets)
    return context.has_stars && names_model ? TableKind::regression : TableKind::unknown;
  const bool states_inference = std::ranges::any_of(context.notes.quantity_by_bracket, [](const auto& entry) {
    return entry.second != Quantity::sd && entry.second != Quantity::range &&
           entry.second != Quantity::percent;
  });
  const bool has_numbered_columns =
      parse_column_number(headings) && has_result_column(panels, [](const ResultColumn& column) {
        return column.profile.secondary_count > 0;
      });
  // Means are rarely negative, and their brackets are usually beside them.
  const bool has_regression_form = has_result_column(panels, [](const ResultColumn& column) {
    return column.profile.stacked_count > 0 ||
           (column.profile.negative_count > 0 &&
            column.profile.secondary_count + column.profile.interval_count > 0);
  });
  const int evidence_count = (context.has_stars ? 1 : 0) + (states_inference ? 1 : 0) +
                             (has_regression_form ? 1 : 0) +
                             (to_lower(grid.caption).contains("effect") ? 1 : 0);
  return names_model || context.notes.has_ratios || has_numbered_columns ||
                 (evidence_count > 1 && (states_inference || has_regression_form))
             ? TableKind::regression
             : TableKind::unknown;
}

bool has_model_per_row(const Grid& grid, std::span<const TablePanel> panels) {
  static const auto model_heading =
      Regex::compile_jit(R"((?i)\b(?:model|spec|outcome|dependent var|response|sample|DV\b))");
  static const auto term_heading =
      Regex::compile_jit(R"((?i)predictor|\bterm|parameter|covariate|independent|effect|factor)");
  return has_result_column(panels, has_r_squared_column) ||
         (model_heading.match(grid.label_heading) && !term_heading.match(grid.label_heading) &&
          !has_result_row(panels, [](const ResultRow& row) { return is_fit_statistic(row.format.primary); }));
}

// Returns whether the estimates of `column`, whose heading does not name their scale, are ratios.
bool has_ratio_scale(const TableContext& context, const ResultColumn& column, std::string_view heading) {
  static const auto linear_scale =
      Regex::compile_jit(R"(\b(?:OLS|2SLS|IV|LPM)\b|(?i)linear|probit|tobit|marginal|difference)");
  if (column.profile.negative_count > 0) return false;
  static const auto skewed_measure = Regex::compile_jit(
      R"((?i)(?<!\d|\d )%|\b(?:rates?|prevalence|incidence|proportion|share|median|mean)\b)");
  if (column.profile.log_symmetry_score > 1 && !skewed_measure.match(heading)) return true;
  if (!context.notes.has_ratios || linear_scale.match(heading)) return false;
  const auto number = parse_column_number(heading);
  return !number || context.notes.ratio_columns.empty() || context.notes.ratio_columns.contains(*number);
}

}  // namespace

Quantity TableContext::find_bracket_quantity(std::string_view bracket) const {
  const auto entry = notes.quantity_by_bracket.find(bracket.empty() ? '\0' : bracket[0]);
  return entry == notes.quantity_by_bracket.end() ? Quantity::unknown : entry->second;
}

const LabelledNumber* TableContext::find_sample_size() const {
  const auto number = std::ranges::find(fit_statistics, Quantity::n, &LabelledNumber::quantity);
  return number == fit_statistics.end() ? nullptr : &*number;
}

TableContext read_table_context(const Paper& paper, const Grid& grid, std::span<const TablePanel> panels) {
  TableContext context{.text = grid.caption + ". " + grid.notes};
  read_surrounding_text(paper, grid, panels, context);
  context.notes = TableNotes::parse_notes(context.text);
  // British usage calls parentheses "brackets", so a single stated quantity applies to the only kind in use.
  std::set<char> brackets;
  for (const GridRow& row : grid.rows) {
    for (const GridCell& cell : row.cells) {
      context.fragment_count += !cell.numbers.empty() && split_cell(paper, cell).empty() ? 1 : 0;
      for (const CellNumber& number : cell.numbers) {
        if (!number.bracket.empty()) brackets.insert(number.bracket[0]);
      }
    }
  }
  if (auto& stated = context.notes.quantity_by_bracket; stated.size() == 1 && brackets.size() == 1)
    stated.emplace(*brackets.begin(), stated.begin()->second);
  context.has_brackets = has_result_column(panels, [](const ResultColumn& column) {
    return column.profile.secondary_count + column.profile.interval_count > 0;
  });
  context.has_stars =
      has_result_column(panels, [](const ResultColumn& column) { return column.profile.starred_count > 0; });
  context.has_constant =
      has_result_row(panels, [](const ResultRow& row) { return is_constant_label(row.row->label); });
  context.has_model_per_row = !context.has_constant && has_model_per_row(grid, panels);
  std::string headings;
  for (const auto& levels : grid.headings) headings += join(levels, " ") + " ; ";
  context.kind = classify_table(grid, panels, context, headings);
  static const auto interval_word = Regex::compile_jit(R"(\bC\.?r?I|(?i:confidence|credible|interval))");
  context.mentions_interval = interval_word.match(headings) || interval_word.match(context.text);
  context.mentions_other_hypothesis = has_other_hypothesis(headings);
  context.ci_level = find_ci_level(headings + context.text);
  return context;
}

Quantity resolve_column_quantity(const TableContext& context, const ResultColumn& column,
                                 std::string_view heading) {
  using enum Quantity;
  const Quantity quantity = column.format.primary;
  const ColumnProfile& profile = column.profile;
  const auto has_companion = [&](Quantity companion) { return column.find_companion(companion) != nullptr; };
  // A negative ratio is its logarithm.
  if (quantity == ratio && profile.negative_count > 0) return coefficient;
  const bool is_starred_estimate =
      profile.starred_count > 0 && context.find_bracket_quantity("(") == std_error;
  // An outcome may have a name such as "Mean at follow-up".
  if (quantity == mean && is_starred_estimate && context.kind == TableKind::regression &&
      column.format.secondary == unknown)
    return coefficient;
  if (quantity != unknown && quantity != difference) return quantity;
  if (column.format.secondary == sd || has_companion(sd)) return mean;
  if (column.format.secondary == percent && quantity == unknown && context.kind != TableKind::regression)
    return descriptive;
  const Quantity estimate = has_ratio_scale(context, column, heading) ? ratio : coefficient;
  const bool has_test = has_companion(t) || has_companion(z) || has_companion(statistic);
  if (quantity == difference || has_test) return estimate;
  const bool has_error = has_companion(std_error) || has_companion(interval) || has_companion(ci_low) ||
                         column.format.secondary == std_error || column.format.secondary == interval;
  switch (context.kind) {
    case TableKind::regression: return estimate;
    case TableKind::correlation:
      if (profile.above_one_count > 0) return unknown;
      return to_lower(context.text).contains("spearman") ? rho : r;
    case TableKind::descriptive:
      return is_starred_estimate && context.notes.descriptive_formats.empty() ? estimate : descriptive;
    case TableKind::unknown: break;
  }
  if (!has_error) {
    const bool has_stated_brackets =
        profile.secondary_count + profile.interval_count > 0 &&
        (context.find_bracket_quantity("(") == std_error || context.find_bracket_quantity("(") == interval);
    return has_stated_brackets ? difference : descriptive;
  }
  return profile.negative_count > 0 || estimate == ratio || (has_companion(p) && has_companion(std_error))
             ? estimate
             : difference;
}

std::optional<std::size_t> parse_column_number(std::string_view heading) {
  static const auto column_number = Regex::compile_jit(R"((?<!\S)\((\d\d?)\)(?!\S))");
  const RegexMatch match = column_number.match(heading);
  return match ? std::optional(std::stoul(std::string(match[1]))) : std::nullopt;
}

}  // namespace referee::paper
