// Generated studies in many table styles, aligned unchanged and with one digit changed.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "audit/alignment/read_output.hpp"
#include "core/base/text.hpp"
#include "scanned_paper.hpp"

namespace referee::audit {
namespace {

enum class TableStyle : std::uint8_t {
  stacked,
  inline_errors,
  intervals,
  separate_columns,
  model_per_row,
  times_100,
  odds_ratios,
  transposed
};
enum class RunStyle : std::uint8_t { models, csv, latex, aligned_text };

struct GeneratedTerm {
  std::string name;
  std::string label;
  double estimate = 0;
  double std_error = 0;
};

struct GeneratedModel {
  std::string outcome;
  std::vector<GeneratedTerm> terms;
  int row_count = 0;
  double r_squared = 0;
};

class StudyGenerator {
 public:
  // The standard distributions differ between libraries, so only the engine is used.
  explicit StudyGenerator(unsigned seed) : engine_(seed), decimals_(2 + static_cast<int>(draw_index(2))) {
    const std::array<std::pair<const char*, const char*>, 6> names = {{{"educ", "Education"},
                                                                       {"exper", "Experience"},
                                                                       {"x7", "Union member"},
                                                                       {"tenure", "Tenure"},
                                                                       {"hh_inc", "Household income"},
                                                                       {"(Intercept)", "Constant"}}};
    const int row_count = 200 + static_cast<int>(draw_index(5000));
    // The paper reports only the first three models.
    for (const char* outcome : {"wage", "score", "hours", "visits", "debt", "savings"}) {
      GeneratedModel& model =
          models_.emplace_back(outcome, std::vector<GeneratedTerm>(), row_count, draw_uniform(0.1, 0.8));
      for (const auto& [name, label] : names)
        model.terms.push_back({name, label, draw_uniform(-2, 2), draw_uniform(0.05, 0.6)});
    }
    printed_terms_ = {0, 1, 2, 3, 4, 5};
    if (draw_index(2) == 0) printed_terms_.erase(printed_terms_.begin() + 3);
    if (draw_index(2) == 0) std::swap(printed_terms_[0], printed_terms_[1]);
  }

  std::size_t draw_index(std::size_t count) { return engine_() % count; }

  [[nodiscard]] std::string write_paper(TableStyle style) const {
    std::string text = style == TableStyle::odds_ratios ? "Table 1. Odds ratios\n\n" : "Table 1. Results\n\n";
    if (style == TableStyle::separate_columns)
      text += write_separate_columns();
    else if (style == TableStyle::model_per_row)
      text += write_model_rows();
    else if (style == TableStyle::transposed)
      text += write_transposed();
    else
      text += write_model_columns(style);
    return text + (style == TableStyle::times_100 ? "\nNote: Coefficients are multiplied by 100.\n" : "");
  }

  [[nodiscard]] std::vector<ComputedTable> write_run(RunStyle style) const {
    if (style == RunStyle::csv) return read_computed_tables("results.csv", write_csv());
    if (style == RunStyle::latex) return read_computed_tables("table.tex", write_latex());
    if (style == RunStyle::aligned_text) return read_computed_tables("stdout", write_aligned_text());
    std::vector<ComputedTable> tables;
    for (const GeneratedModel& model : models_) {
      ComputedTable& table = tables.emplace_back(
          ComputedTable{.kind = ComputedKind::model, .columns = {"estimate", "std_error"}});
      for (const GeneratedTerm& term : model.terms)
        table.rows.push_back({term.name, {term.estimate, term.std_error}});
      table.model = {.outcome = model.outcome,
                     .statistics = {{{"n", model.row_count}, {"r_squared", model.r_squared}}}};
    }
    return tables;
  }

 private:
  double draw_uniform(double low, double high) {
    return low + ((high - low) * static_cast<double>(engine_()) / std::mt19937::max());
  }
  [[nodiscard]] std::string format_number(double value) const {
    return fmt::format("{:.{}f}", value, decimals_);
  }
  [[nodiscard]] std::span<const GeneratedModel> get_printed_models() const {
    return std::span(models_).first(3);
  }

  [[nodiscard]] std::string format_cell(const GeneratedTerm& term, TableStyle style) const {
    const double margin = 1.959964 * term.std_error;
    if (style == TableStyle::intervals)
      return fmt::format("{} [{}, {}]", format_number(term.estimate), format_number(term.estimate - margin),
                         format_number(term.estimate + margin));
    if (style == TableStyle::odds_ratios)
      return fmt::format("{} ({}, {})", format_number(std::exp(term.estimate)),
                         format_number(std::exp(term.estimate - margin)),
                         format_number(std::exp(term.estimate + margin)));
    if (style == TableStyle::times_100)
      return fmt::format("{:.1f} ({:.1f})", 100 * term.estimate, 100 * term.std_error);
    return format_number(term.estimate) +
           (style == TableStyle::stacked ? "" : " (" + format_number(term.std_error) + ")");
  }

  [[nodiscard]] std::string write_model_columns(TableStyle style) const {
    const auto write_row = [&](const std::string& label, const auto& format_value) {
      std::string row = "| " + label + " |";
      for (const GeneratedModel& model : get_printed_models()) row += " " + format_value(model) + " |";
      return row + "\n";
    };
    std::string text = "| | (1) | (2) | (3) |\n|---|---|---|---|\n";
    for (const std::size_t term : printed_terms_) {
      text += write_row(models_[0].terms[term].label,
                        [&](const auto& model) { return format_cell(model.terms[term], style); });
      if (style == TableStyle::stacked)
        text += write_row(
            "", [&](const auto& model) { return "(" + format_number(model.terms[term].std_error) + ")"; });
    }
    return text +
           write_row("Observations", [](const auto& model) { return std::to_string(model.row_count); }) +
           write_row("R2", [](const auto& model) { return fmt::format("{:.3f}", model.r_squared); });
  }

  [[nodiscard]] std::string write_separate_columns() const {
    std::string text = "| Predictor | b | SE | t |\n|---|---|---|---|\n";
    for (const std::size_t index : printed_terms_) {
      const GeneratedTerm& term = models_[1].terms[index];
      text += fmt::format("| {} | {} | {} | {:.2f} |\n", term.label, format_number(term.estimate),
                          format_number(term.std_error), term.estimate / term.std_error);
    }
    return text;
  }

  [[nodiscard]] std::string write_model_rows() const {
    std::string text = "| Outcome | Estimate | SE | t |\n|---|---|---|---|\n";
    for (const GeneratedModel& model : std::span(models_).first(5)) {
      const GeneratedTerm& term = model.terms[1];
      text += fmt::format("| {} | {} | {} | {:.2f} |\n", model.outcome, format_number(term.estimate),
                          format_number(term.std_error), term.estimate / term.std_error);
    }
    return text;
  }

  [[nodiscard]] std::string write_transposed() const {
    std::string text =
        "| Outcome | Education | Experience | Union member | Tenure |\n|---|---|---|---|---|\n";
    for (const GeneratedModel& model : get_printed_models()) {
      text += "| " + model.outcome + " |";
      for (const GeneratedTerm& term : std::span(model.terms).first(4))
        text += " " + format_cell(term, TableStyle::inline_errors) + " |";
      text += "\n";
    }
    return text;
  }

  [[nodiscard]] std::string write_csv() const {
    std::string text = "outcome,term,estimate,std.error,statistic,conf.low,conf.high\n";
    for (const GeneratedModel& model : models_) {
      for (const auto& [name, label, estimate, error] : model.terms)
        text += fmt::format("{},{},{},{},{},{},{}\n", model.outcome, name, estimate, error, estimate / error,
                            estimate - (1.959964 * error), estimate + (1.959964 * error));
    }
    return text;
  }

  [[nodiscard]] std::string write_latex() const {
    std::string text = "\\begin{tabular}{lcccccc}\n & (1) & (2) & (3) & (4) & (5) & (6) \\\\\n";
    for (std::size_t term = 0; term < models_[0].terms.size(); ++term) {
      text += replace_all(models_[0].terms[term].name, "_", "\\_");
      for (const GeneratedModel& model : models_)
        text += fmt::format(" & {:.4f}", model.terms[term].estimate);
      text += " \\\\\n";
      for (const GeneratedModel& model : models_)
        text += fmt::format(" & ({:.4f})", model.terms[term].std_error);
      text += " \\\\\n";
    }
    return text + "\\end{tabular}\n";
  }

  [[nodiscard]] std::string write_aligned_text() const {
    std::string text;
    for (const GeneratedModel& model : models_) {
      text += "Coefficients:\n             Estimate Std. Error  t value\n";
      for (const GeneratedTerm& term : model.terms)
        text += fmt::format("{:<11} {:9.5f} {:10.5f} {:8.3f}\n", term.name, term.estimate, term.std_error,
                            term.estimate / term.std_error);
      text += "\n\n";
    }
    return text;
  }

  std::mt19937 engine_;
  int decimals_;
  std::vector<GeneratedModel> models_;
  std::vector<std::size_t> printed_terms_;
};

struct StudyStyle {
  TableStyle table;
  RunStyle run;
};

constexpr auto kStudyStyles = [] {
  using enum TableStyle;
  using enum RunStyle;
  return std::to_array<StudyStyle>({{stacked, models},
                                    {inline_errors, models},
                                    {intervals, models},
                                    {separate_columns, models},
                                    {model_per_row, models},
                                    {times_100, models},
                                    {odds_ratios, models},
                                    {transposed, models},
                                    {stacked, csv},
                                    {intervals, csv},
                                    {separate_columns, csv},
                                    {model_per_row, csv},
                                    {odds_ratios, csv},
                                    {stacked, latex},
                                    {times_100, latex},
                                    {transposed, latex},
                                    {inline_errors, aligned_text},
                                    {separate_columns, aligned_text}});
}();
constexpr unsigned kStudyCount = 4 * kStudyStyles.size();
constexpr int kMutationsPerStudy = 3;

// Changes a digit of `value`. The last digit changes by at least two, since rounding may explain a change by
// one.
void change_digit(std::string& value, StudyGenerator& generator) {
  std::size_t offset = generator.draw_index(value.size());
  while (!is_digit(value[offset])) offset = generator.draw_index(value.size());
  const std::size_t step =
      offset + 1 == value.size() ? 2 + generator.draw_index(7) : 1 + generator.draw_index(9);
  value[offset] = static_cast<char>('0' + ((static_cast<std::size_t>(value[offset] - '0') + step) % 10));
}

// Only the models have the sample size and R2.
bool is_computed(const paper::InventoryEntry& number, RunStyle style) {
  return number.cell && (style == RunStyle::models ||
                         (number.location.row != "Observations" && number.location.row != "R2"));
}

TEST(AlignmentMutation, RegeneratesEveryComputedCellOfAnUnchangedStudy) {
  for (unsigned seed = 0; seed < kStudyCount; ++seed) {
    const StudyStyle style = kStudyStyles.at(seed % kStudyStyles.size());
    const StudyGenerator generator(seed);
    const ScannedPaper paper(generator.write_paper(style.table));
    ASSERT_GE(paper.numbers.size(), 15U) << "seed " << seed;
    const Alignment alignment = paper.align_with(generator.write_run(style.run));
    for (std::size_t i = 0; i < paper.numbers.size(); ++i) {
      const auto expected = is_computed(paper.numbers[i], style.run) ? AlignmentStatus::regenerated
                                                                     : AlignmentStatus::unchecked;
      EXPECT_TRUE(alignment.numbers[i].get_status() == expected)
          << "seed " << seed << ": " << paper.numbers[i].text << " is "
          << get_enum_name(alignment.numbers[i].reason);
    }
  }
}

TEST(AlignmentMutation, DecidesNothingAgainstOtherStudiesWithTheSameLabels) {
  for (const RunStyle style : {RunStyle::models, RunStyle::csv}) {
    std::vector<ComputedTable> run;
    for (unsigned seed = 1000; seed < 1030; ++seed) run.append_range(StudyGenerator(seed).write_run(style));
    for (unsigned seed = 0; seed < 8; ++seed) {
      const ScannedPaper paper(StudyGenerator(seed).write_paper(kStudyStyles.at(seed).table));
      const Alignment alignment = paper.align_with(run);
      for (std::size_t i = 0; i < paper.numbers.size(); ++i) {
        EXPECT_TRUE(alignment.numbers[i].get_status() == AlignmentStatus::unchecked)
            << "seed " << seed << ": " << paper.numbers[i].text << " is "
            << get_enum_name(alignment.numbers[i].reason);
      }
    }
  }
}

TEST(AlignmentMutation, ContradictsOnlyTheCellWithAChangedDigit) {
  int mutation_count = 0;
  int contradicted_count = 0;
  std::string undetected;
  for (unsigned seed = 0; seed < kStudyCount; ++seed) {
    const StudyStyle style = kStudyStyles.at(seed % kStudyStyles.size());
    StudyGenerator generator(seed);
    ScannedPaper paper(generator.write_paper(style.table));
    const std::vector<ComputedTable> run = generator.write_run(style.run);
    for (int mutation = 0; mutation < kMutationsPerStudy; ++mutation) {
      const std::size_t changed = generator.draw_index(paper.numbers.size());
      paper::InventoryEntry& number = paper.numbers[changed];
      if (!is_computed(number, style.run)) continue;
      const std::string original = number.value;
      change_digit(number.value, generator);
      const Alignment alignment = paper.align_with(run);
      const std::string description = fmt::format("seed {}: {} for {} is {}\n", seed, number.value, original,
                                                  get_enum_name(alignment.numbers[changed].reason));
      for (std::size_t i = 0; i < paper.numbers.size(); ++i) {
        const auto excluded = i == changed ? AlignmentStatus::regenerated : AlignmentStatus::contradicted;
        EXPECT_TRUE(alignment.numbers[i].get_status() != excluded)
            << paper.numbers[i].text << ", with " << description;
      }
      ++mutation_count;
      if (alignment.numbers[changed].get_status() == AlignmentStatus::contradicted)
        ++contradicted_count;
      else
        undetected += description;
      number.value = original;
    }
  }
  EXPECT_GE(100 * contradicted_count, 95 * mutation_count) << undetected;
}

}  // namespace
}  // namespace referee::audit
