// What a run computed, as labelled matrices: a fitted model, a test, a table that it printed or wrote, or the
// numbers in its running text. Like every record of a run, these are untrusted.
#pragma once

#include "core/json/record.hpp"

namespace referee::audit {

struct ComputedRow {
  std::string label;  // a model's term as the library names it, or a table's row label
  std::vector<std::optional<double>> values;  // by column; missing trailing values are null
  // Set if the values are rounded: each one's digits as from `normalize_number`, after any `<` or `>`. An
  // empty string marks a value at full precision.
  std::optional<std::vector<std::string>> printed;
  std::optional<std::size_t> line;  // one-based, in `ComputedTable::file`
  REFEREE_RECORD(JsonField("label", label), JsonField("values", values), JsonField("printed", printed),
                 JsonField("line", line))
};

// The description of a fitted model or test. A null member is unknown, and an empty one means "none".
struct ComputedModel {
  using Names = std::optional<std::vector<std::string>>;

  std::string class_name;  // such as "lmerMod", "htest" or "OLSResults"
  // For a model: ols, iv, logit, probit, poisson, negative_binomial, glm, mixed, cox, quantile, gls or
  // another name. For a test: its title, such as "Welch Two Sample t-test".
  std::optional<std::string> estimator;
  std::optional<std::string> outcome;  // for a test, the description of its data
  // Any scalars. These names are recognized: n, df_residual, r_squared, adj_r_squared, within_r_squared,
  // pseudo_r_squared, f, f_df, f_df2, sigma, rmse, log_likelihood, aic, bic, deviance, outcome_mean,
  // outcome_sd, events, and "n_NAME" for the number of groups, clusters or levels of NAME.
  std::optional<std::map<std::string, std::optional<double>>> statistics;
  Names fixed_effects;                        // absorbed
  Names clusters;                             // of this table's standard errors
  std::optional<std::string> weights;         // the expression
  std::optional<std::string> subset;          // the expression that selects the rows, such as "female == 1"
  Names data_columns;                         // every column of the data frame, used or not
  std::optional<std::size_t> captured_index;  // into `Captures::models`, if the model is also there
  REFEREE_RECORD(JsonField("class", class_name), JsonField("estimator", estimator),
                 JsonField("outcome", outcome), JsonField("statistics", statistics),
                 JsonField("fixed_effects", fixed_effects), JsonField("clusters", clusters),
                 JsonField("weights", weights), JsonField("subset", subset),
                 JsonField("data_columns", data_columns), JsonField("captured", captured_index))
};

// A `model` has a row for each term, and each further set of standard errors is another table. A `test` has
// one row, or one for each effect or contrast. A `text` has one column and a row for each number, whose label
// is the text since the previous number; the value is null if the number was copied from the run's source
// code.
enum class ComputedKind : std::uint8_t { table, model, test, text };
REFEREE_ENUM(ComputedKind, "table", "model", "test", "text")

struct ComputedTable {
  ComputedKind kind = ComputedKind::table;
  std::string name;                 // the call, or the table's caption; may be empty
  std::string file;                 // the script of a model or test, or else the output file or "stdout"
  std::optional<std::size_t> line;  // one-based
  // Any labels. These are recognized, as are the usual headings for them: estimate, std_error, t, z, F, chi2,
  // statistic (of another kind), r, rho, df, df2, p, ci_low and ci_high (at 95%), sum_sq, mean_sq, d, and
  // term_sd (the standard deviation of the regressor).
  std::vector<std::string> columns;
  std::vector<ComputedRow> rows;
  std::optional<ComputedModel> model;  // for `model` and `test`
  REFEREE_RECORD(JsonField("kind", kind), JsonField("name", name), JsonField("file", file),
                 JsonField("line", line), JsonField("columns", columns), JsonField("rows", rows),
                 JsonField("model", model))
};

// The tables that the hooks of one run recorded. A `model` or `test` was computed by that run: the summary of
// a model that it only loaded is a `table`.
struct CapturedResults {
  std::vector<ComputedTable> tables;
  REFEREE_RECORD(JsonField("tables", tables))
};

}  // namespace referee::audit
