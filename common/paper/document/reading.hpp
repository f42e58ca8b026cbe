// The stored records of a paper's statistics and their locations. docs/papers.md describes each field.
#pragma once

#include "core/json/or_empty.hpp"
#include "paper/document/field.hpp"
#include "paper/document/grid.hpp"
#include "paper/document/inventory.hpp"

namespace referee::paper {

struct TableCell {
  std::string name;
  std::string row;
  std::size_t column = 0;  // one-based, among the columns of estimates
  std::string heading;
  std::size_t block = 0;                     // cells with the same block and column belong to one model
  std::optional<std::string> bracket;        // the bracketed number, as printed
  std::optional<std::string> bracket_field;  // the field that `bracket` was parsed as
  bool is_bracket_field_stated = false;      // false if `bracket_field` was assumed
  std::map<std::string, double> legend;      // the significance level of each symbol
  // The type of standard errors that the notes state: "clustered", "robust" or an estimator's name.
  std::optional<std::string> stated_error_type;
  REFEREE_RECORD(JsonField("name", name), JsonField("row", row), JsonField("column", column),
                 JsonField("heading", heading), JsonField("block", block), JsonField("bracket", bracket),
                 JsonField("bracket_is", bracket_field), JsonField("bracket_stated", is_bracket_field_stated),
                 JsonField("legend", legend), JsonField("errors_are", stated_error_type))

  [[nodiscard]] std::string describe() const { return fmt::format("{}, column {}, {}", name, column, row); }
};

enum class ExtractionMethod : std::uint8_t { rules, live, recorded };
REFEREE_ENUM(ExtractionMethod, "rules", "live", "recorded")

// An effect size or another statistic that accompanies a result, such as `d = 0.42, 95% CI [0.10, 0.74]`.
struct EffectSize {
  std::string name;  // as printed
  std::string value;
  std::optional<std::string> relation;  // set for a bound
  std::optional<std::string> ci_low, ci_high;
  REFEREE_RECORD(JsonField("name", name), JsonField("value", value), JsonField("relation", relation),
                 JsonField("ci_low", ci_low), JsonField("ci_high", ci_high))
};

// One reported result. Its numbers retain their printed digits, normalized to an ASCII minus sign, a decimal
// point and e notation.
struct Statistic {
  enum class Test : std::uint8_t {
    t,
    f,
    r,
    rho,
    chi2,
    z,
    coefficient,
    ratio,
    mean,
    n,
    r_squared,
    adj_r_squared,
    within_r_squared,
    pseudo_r_squared,
    median,       // in `estimate`
    count,        // `count` or `percent` or both, out of `n`
    effect_size,  // only `effect_sizes`, and perhaps `p`
    estimate,     // in `estimate`; nothing identifies it as a coefficient, a ratio or a mean
    p             // only `p`
  };
  using Text = std::optional<std::string>;

  Test test = Test::t;
  std::optional<std::vector<std::string>> df;
  Text n, statistic_relation, statistic, p_relation, p, estimate, std_error, sd, ci_low, ci_high, stars;
  Text r_squared;
  Text count, percent;
  Text range_low, range_high;      // the quartiles or the extremes of the observations
  std::optional<double> ci_level;  // as a fraction, if the paper states it
  OrEmpty<std::vector<EffectSize>> effect_sizes;
  // The JSON keys of the members whose sign is unreadable. Such a member contains the absolute value.
  OrEmpty<std::vector<std::string>> unknown_signs;
  std::optional<bool> is_ocr;  // set by `scan_paper` if any of its numbers was recognized in an image
  std::optional<int> tails;
  std::optional<double> p_min, p_max;
  std::optional<bool> consistent;  // unset if too few numbers are reported to check
  std::optional<bool> changes_significance;
  Text explanation;
  std::optional<TableCell> table;
  SourceLocation location;
  ExtractionMethod found_by = ExtractionMethod::rules;
  // The role of each printed number of this result, by the number's offset in the paper's text. A role is the
  // JSON key of the member that contains the number, or a name such as `effect_size`. It is not stored,
  // because `InventoryEntry` has it.
  std::map<std::size_t, std::string> roles_by_offset;
  REFEREE_RECORD(JsonField("test", test), JsonField("df", df), JsonField("n", n),
                 JsonField("statistic_relation", statistic_relation), JsonField("statistic", statistic),
                 JsonField("p_relation", p_relation), JsonField("p", p), JsonField("estimate", estimate),
                 JsonField("std_error", std_error), JsonField("sd", sd), JsonField("ci_low", ci_low),
                 JsonField("ci_high", ci_high), JsonField("stars", stars), JsonField("r_squared", r_squared),
                 JsonField("count", count), JsonField("percent", percent), JsonField("range_low", range_low),
                 JsonField("range_high", range_high), JsonField("ci_level", ci_level),
                 JsonField("effect_sizes", effect_sizes), JsonField("unknown_signs", unknown_signs),
                 JsonField("ocr", is_ocr), JsonField("tails", tails), JsonField("p_min", p_min),
                 JsonField("p_max", p_max), JsonField("consistent", consistent),
                 JsonField("changes_significance", changes_significance),
                 JsonField("explanation", explanation), JsonField("table", table),
                 JsonField("where", location), JsonField("found_by", found_by))

  // Returns whether `test` names a statistic that has a reference distribution.
  [[nodiscard]] bool is_hypothesis_test() const { return test <= Test::z; }
  // Returns whether `test` is of a kind that the terms or the fit statistics of a model can have.
  [[nodiscard]] bool is_model_result() const { return test <= Test::pseudo_r_squared; }
  [[nodiscard]] bool has_unknown_sign(std::string_view key) const;
  // Returns the numbers by field name, in the form of a claim's `reported`. Omits those of `unknown_signs`.
  [[nodiscard]] std::map<std::string, std::string> to_reported_fields() const;
  // Returns the excerpt, followed by the cell's bracketed number if that is on another row.
  [[nodiscard]] std::string format_as_printed() const;
  [[nodiscard]] std::string_view get_consistency_label() const {
    return !consistent ? "not checked" : *consistent ? "consistent" : "inconsistent";
  }
  [[nodiscard]] Json to_json() const;
};
REFEREE_ENUM(Statistic::Test, "t", "F", "r", "rho", "chi2", "z", "coefficient", "ratio", "mean", "n",
             "r_squared", "adj_r_squared", "within_r_squared", "pseudo_r_squared", "median", "count",
             "effect_size", "estimate", "p")

// Whether and where the paper prints the quote and numbers of a claim or a proposal.
struct Anchor {
  enum class Status : std::uint8_t { anchored, unanchored, transcription };

  Status status = Status::transcription;
  std::string explanation;
  std::vector<Field> not_printed;
  std::optional<SourceLocation> location;
  std::optional<TableCell> table;
  REFEREE_RECORD(JsonField("status", status), JsonField("explanation", explanation),
                 JsonField("not_printed", not_printed), JsonField("where", location),
                 JsonField("table", table))
};
REFEREE_ENUM(Anchor::Status, "anchored", "unanchored", "transcription")

struct PaperSummary {
  std::string name;
  std::optional<std::string> unreadable_reason;  // set if no text could be read
  std::vector<std::string> gaps;                 // describes each unread part of an otherwise readable paper
  std::optional<std::size_t> pages;
  std::vector<Document> files;
  REFEREE_RECORD(JsonField("name", name), JsonField("unread", unreadable_reason), JsonField("gaps", gaps),
                 JsonField("pages", pages), JsonField("files", files))
};

struct PaperReading {
  static constexpr std::string_view kFile = "reading.json";

  PaperSummary paper;
  std::vector<Statistic> results;
  std::vector<Anchor> anchors;  // one for each declared claim
  // These two are absent from the packets of release 0.1.0.
  std::optional<std::vector<Grid>> tables;
  std::optional<std::vector<InventoryEntry>> numbers;
  REFEREE_RECORD(JsonField("paper", paper), JsonField("results", results), JsonField("anchors", anchors),
                 JsonField("tables", tables), JsonField("numbers", numbers))
};

}  // namespace referee::paper
