// Where other programs read the data, or select its rows, differently from referee.
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "audit/recompute/caveat.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "languages/r_formula/functions.hpp"

namespace referee::audit {
namespace {

// Returns the indexes of the text columns that `model` uses.
std::vector<std::size_t> list_text_columns(const data::Table& table, const Model& model) {
  data::ColumnSelection selection;
  parse_model(model, table.header.get_names()).collect_names(selection.column_names);
  auto indexes = selection.find_indexes(table.header);
  std::erase_if(indexes, [&](std::size_t index) {
    return !table.columns.contains(index) || table.columns.at(index).kind != data::Column::Kind::factor;
  });
  return indexes;
}

std::string normalize_label(const std::string& label) {
  const std::string text = collapse_whitespace(to_utf8(label));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), &std::free);
  if (!folded) throw std::bad_alloc();
  return reinterpret_cast<const char*>(folded.get());
}

// Replaces each label by one of its spellings: the one at `spelling_index`, or the last if it has fewer.
void merge_label_spellings(data::Column& column, std::size_t spelling_index) {
  std::map<std::string, std::vector<std::string>> spellings;
  for (const std::string& label : column.levels) spellings[normalize_label(label)].push_back(label);
  std::vector<std::string> levels;
  for (std::string& label : column.levels) {
    const auto& candidates = spellings.at(normalize_label(label));
    const std::string& chosen = candidates[std::min(spelling_index, candidates.size() - 1)];
    if (chosen == label) levels.push_back(label);
    label = chosen;
  }
  const data::Column::Order order = column.order;
  column = languages::recode_levels(column, std::move(levels));
  column.order = order;
}

void add_blank_level(data::Column& column) {
  if (!column.blank_rows) return;
  data::Numbers codes = *column.values;
  for (double& code : codes) ++code;
  for (const std::uint32_t row : *column.blank_rows) codes[row] = 0;
  column.values = std::make_shared<const data::Numbers>(std::move(codes));
  column.levels.emplace(column.levels.begin());
}

std::optional<Caveat> find_blank_cell_caveat(const data::Table& table, std::vector<std::size_t> indexes) {
  std::erase_if(indexes, [&](std::size_t index) { return !table.columns.at(index).blank_rows; });
  if (indexes.empty()) return std::nullopt;
  return Caveat{fmt::format("`{}` has blank cells. referee leaves their rows out, but R's read.csv makes the "
                            "blank a category; write NA or a name in them to say which is meant.",
                            table.header.get_names()[indexes.front()]),
                {{.edit_data = [indexes](data::Table& copy, languages::ParsedModel& /*model*/) {
                  for (const std::size_t index : indexes) add_blank_level(copy.columns.at(index));
                }}}};
}

// As in R's English locales, where case only breaks ties, with lower case first.
std::vector<std::string> sort_ignoring_case(std::vector<std::string> levels) {
  std::ranges::sort(levels, std::greater());
  std::ranges::stable_sort(levels, {}, to_lower);
  return levels;
}

std::optional<Caveat> find_collation_caveat(const data::Table& table,
                                            std::span<const std::size_t> text_columns) {
  std::vector<std::size_t> indexes;
  std::vector<std::string> sentences;
  for (const std::size_t index : text_columns) {
    const data::Column& column = table.columns.at(index);
    if (column.order != data::Column::Order::lexicographic) continue;
    const auto sorted = sort_ignoring_case(column.levels);
    const auto [by_bytes, by_locale] = std::ranges::mismatch(column.levels, sorted);
    if (by_locale == sorted.end()) continue;
    indexes.push_back(index);
    sentences.push_back(fmt::format(
        "The {} of `{}` is `{}` here, but `{}` where capitals do not sort first.",
        by_locale == sorted.begin() ? "baseline"
                                    : fmt::format("level at position {}", by_locale - sorted.begin() + 1),
        table.header.get_names()[index], truncate_utf8(*by_bytes, 40), truncate_utf8(*by_locale, 40)));
  }
  if (indexes.empty()) return std::nullopt;
  return Caveat{join(sentences, " "),
                {{.edit_data = [indexes](data::Table& copy, languages::ParsedModel& /*model*/) {
                  for (const std::size_t index : indexes) {
                    data::Column& column = copy.columns.at(index);
                    column = languages::recode_levels(column, sort_ignoring_case(column.levels));
                  }
                }}}};
}

void select_column_rows(data::Column& column, std::span<const std::uint32_t> rows) {
  data::Numbers values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](std::uint32_t row) { return column.at(row); });
  column.values = std::make_shared<const data::Numbers>(std::move(values));
  column.blank_rows = nullptr;
  if (!column.exact_categories) return;
  auto categories = std::make_shared<data::Column>(*column.exact_categories);
  select_column_rows(*categories, rows);
  column.exact_categories = std::move(categories);
}

// A script may apply the subset before it evaluates the formula, and may also drop the incomplete rows.
std::optional<Caveat> find_scaling_caveat(const stats::ModelFrame& frame, const languages::Formula& formula) {
  if (frame.uses_all_rows ||
      (std::ranges::none_of(formula.variables, languages::depends_on_all_rows) &&
       !languages::depends_on_all_rows(formula.response.value_or(languages::Expression()))))
    return std::nullopt;
  Caveat caveat{
      "The formula centres or scales by all the file's rows, as R's lm() does; a script that drops "
      "rows first gets other numbers."};
  for (const bool keeps_incomplete_rows : {false, true}) {
    if (keeps_incomplete_rows && frame.omitted_rows.empty()) break;
    caveat.interpretations.push_back(
        {.edit_data = [&frame, keeps_incomplete_rows](data::Table& copy, languages::ParsedModel& model) {
          data::Indexes rows = frame.rows;
          if (keeps_incomplete_rows) rows.append_range(frame.omitted_rows);
          std::ranges::sort(rows);
          for (auto& [index, column] : copy.columns) select_column_rows(column, rows);
          copy.row_count = rows.size();
          model.subset.reset();
        }});
  }
  return caveat;
}

std::optional<Caveat> find_total_row_caveat(const stats::ModelFrame& frame) {
  const data::Table& table = *frame.data->table;
  const std::size_t last_row = frame.get_table_row(frame.size() - 1);
  const auto label = to_lower(table.locate_row(last_row).label.value_or(""));
  if (!label.starts_with("total") && label != "sum" && label != "mean" && label != "average")
    return std::nullopt;
  return Caveat{
      fmt::format("The fit includes {}, which may be a total of the others; leave it out with `subset`.",
                  table.describe_row(last_row)),
      {{.edit_frame = [](stats::ModelFrame& copy) {
        copy = copy.exclude_rows(std::array{static_cast<std::uint32_t>(copy.size() - 1)});
      }}}};
}

// The file's own contrast matrix is not read. All that sum to zero, as R's polynomials do, give the same
// coefficients for the other terms, so one of them is tried. With a custom matrix, the other baselines
// show which terms depend on it.
std::optional<Caveat> find_contrast_caveat(const stats::ModelFrame& frame,
                                           const languages::Formula& formula) {
  constexpr std::size_t kMaxBaselines = 20;
  const auto& variables = frame.data->variables;
  std::map<std::size_t, stats::Contrast> sum_contrasts;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].kind == data::Column::Kind::factor && variables[i].may_be_ordinal())
      sum_contrasts[i] = {.reference_index = SIZE_MAX, .sums_to_zero = true, .is_numbered = true};
  }
  if (sum_contrasts.empty()) return std::nullopt;
  Caveat caveat{fmt::format("`{}` is ordered or has contrasts of its own, which R uses and referee does not.",
                            formula.variables[sum_contrasts.begin()->first].to_string()),
                {{.edit_spec = [sum_contrasts](stats::ModelSpec& spec) { spec.contrasts = sum_contrasts; }}}};
  caveat.is_unbounded =
      std::ranges::contains(variables, data::Column::Order::custom_contrasts, &data::Column::order);
  if (!caveat.is_unbounded) return caveat;
  for (const auto& entry : sum_contrasts) {
    const std::size_t variable = entry.first;
    for (std::size_t level = 1; level < std::min((*frame.levels)[variable].size(), kMaxBaselines); ++level)
      caveat.interpretations.push_back({.edit_spec = [variable, level](stats::ModelSpec& spec) {
        spec.contrasts[variable] = {.reference_index = level};
      }});
  }
  return caveat;
}

// Returns the rows that are alone in a level of a fixed effect, or become so once others are removed.
data::Indexes find_singleton_rows(const stats::ModelFrame& frame) {
  std::vector<stats::SharedGroups> effects;
  for (const auto& absorbed : frame.data->absorbed_effects) effects.push_back(frame.select_rows(absorbed));
  data::Indexes singletons;
  std::vector<bool> is_removed(effects.empty() ? 0 : frame.size());
  for (std::size_t previous_count = SIZE_MAX; previous_count != singletons.size();) {
    previous_count = singletons.size();
    for (const stats::SharedGroups& effect : effects) {
      std::vector<std::size_t> level_sizes(effect->count);
      for (std::size_t i = 0; i < is_removed.size(); ++i)
        level_sizes[effect->codes[i]] += is_removed[i] ? 0 : 1;
      for (std::uint32_t i = 0; i < is_removed.size(); ++i) {
        if (is_removed[i] || level_sizes[effect->codes[i]] != 1) continue;
        is_removed[i] = true;
        singletons.push_back(i);
      }
    }
  }
  return singletons;
}

std::optional<Caveat> find_singleton_caveat(const stats::ModelFrame& frame) {
  const std::size_t count = find_singleton_rows(frame).size();
  if (count == 0) return std::nullopt;
  return Caveat{
      fmt::format("referee keeps the {} of the fixed effects, which fixest and reghdfe drop; leave them "
                  "out with `subset`.",
                  format_count(count, "singleton")),
      {{.edit_frame = [](stats::ModelFrame& copy) { copy = copy.exclude_rows(find_singleton_rows(copy)); }}}};
}

}  // namespace

std::optional<Caveat> find_label_spelling_caveat(const data::Table& table, const Model& model) {
  std::vector<std::size_t> indexes;
  Caveat caveat;
  for (const std::size_t index : list_text_columns(table, model)) {
    std::map<std::string, std::string_view> first_spellings;
    for (const std::string& label : table.columns.at(index).levels) {
      const auto [first, is_new] = first_spellings.emplace(normalize_label(label), label);
      if (is_new) continue;
      if (indexes.empty())
        caveat.message = fmt::format(
            "In `{}`, `{}` and `{}` differ only in case, spacing or Unicode form, and count as two groups. "
            "If they are one, spell them alike.",
            table.header.get_names()[index], truncate_utf8(first->second, 40), truncate_utf8(label, 40));
      indexes.push_back(index);
      break;
    }
  }
  if (indexes.empty()) return std::nullopt;
  // The term's name, the baseline and the subset depend on which spelling remains.
  for (const std::size_t spelling_index : {0, 1, 2}) {
    caveat.interpretations.push_back(
        {.edit_data = [indexes, spelling_index](data::Table& copy, languages::ParsedModel& /*model*/) {
          for (const std::size_t index : indexes)
            merge_label_spellings(copy.columns.at(index), spelling_index);
        }});
  }
  return caveat;
}

std::vector<Caveat> list_data_caveats(const stats::ModelFrame& frame, const Model& model) {
  const data::Table& table = *frame.data->table;
  const languages::Formula formula = parse_model(model, table.header.get_names()).formula;
  const auto text_columns = list_text_columns(table, model);
  std::vector<Caveat> caveats;
  // A pair is applied in this order, and blank rows are indexed before any row is removed.
  for (const auto& caveat :
       {find_blank_cell_caveat(table, text_columns), find_label_spelling_caveat(table, model),
        find_collation_caveat(table, text_columns), find_scaling_caveat(frame, formula),
        find_total_row_caveat(frame), find_contrast_caveat(frame, formula), find_singleton_caveat(frame)}) {
    if (caveat) caveats.push_back(*caveat);
  }
  return caveats;
}

}  // namespace referee::audit
