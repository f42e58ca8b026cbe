// The ledger's account of every result number that the paper prints.
#pragma once

#include "audit/schema/reason_code.hpp"
#include "paper/document/inventory.hpp"

namespace referee::audit {

// Ordered from worst to best. A number that several claims report has the minimum of their statuses.
enum class NumberStatus : std::uint8_t { contradicted, unchecked, regenerated, recomputed };
REFEREE_ENUM(NumberStatus, "contradicted", "unchecked", "regenerated", "recomputed")

// What a number was compared with: a fit, or a line of the run's output.
struct NumberSource {
  std::optional<std::string> fit;   // the run's call, or a declared claim's method and formula
  std::optional<std::string> term;  // or the label of an output's row
  std::optional<std::string> column;
  std::optional<std::string> file;  // the script of a fit, or an output
  std::optional<std::uint64_t> line;
  double value = 0;                           // on the scale on which the paper prints it
  std::optional<std::string> transformation;  // to that scale, such as "times 100"
  REFEREE_RECORD(JsonField("fit", fit), JsonField("term", term), JsonField("column", column),
                 JsonField("file", file), JsonField("line", line), JsonField("value", value),
                 JsonField("transformation", transformation))
};

// A number's counterpart in an output that came with the package.
struct DepositedValue {
  bool agrees = false;
  NumberSource source;
  REFEREE_RECORD(JsonField("agrees", agrees), JsonField("source", source))
};

struct DepositedCounts {
  std::uint64_t agreeing = 0;
  std::uint64_t differing = 0;
  REFEREE_RECORD(JsonField("agreeing", agreeing), JsonField("differing", differing))
};

struct JudgedNumber {
  std::string text;  // as printed
  paper::NumberKind kind = paper::NumberKind::prose;
  paper::NumberLocation location;
  NumberStatus status = NumberStatus::unchecked;
  ReasonCode reason = ReasonCode::not_interpreted;
  std::optional<std::string> claim_id;
  std::optional<NumberSource> source;
  std::optional<std::string> detail;  // a clause that names the conflicting label, the script or the files
  std::optional<DepositedValue> deposited;
  REFEREE_RECORD(JsonField("text", text), JsonField("kind", kind), JsonField("where", location),
                 JsonField("status", status), JsonField("reason", reason), JsonField("claim", claim_id),
                 JsonField("source", source), JsonField("detail", detail), JsonField("deposited", deposited))

  // Whether it is a table cell or a statistic. Any other number affects no verdict.
  [[nodiscard]] bool is_result() const { return kind != paper::NumberKind::prose; }
};

// Counts of numbers, by status.
struct Coverage {
  std::uint64_t total = 0;
  std::uint64_t recomputed = 0;
  std::uint64_t regenerated = 0;
  std::uint64_t contradicted = 0;
  std::uint64_t unchecked = 0;
  REFEREE_RECORD(JsonField("total", total), JsonField("recomputed", recomputed),
                 JsonField("regenerated", regenerated), JsonField("contradicted", contradicted),
                 JsonField("unchecked", unchecked))

  void add_number(NumberStatus status);
};

// The numbers in one table's cells, headings, caption and notes.
struct TableCoverage : Coverage {
  std::string name;
  std::string caption;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it lists its base's fields too
  REFEREE_RECORD(JsonField("name", name), JsonField("caption", caption), JsonField("total", total),
                 JsonField("recomputed", recomputed), JsonField("regenerated", regenerated),
                 JsonField("contradicted", contradicted), JsonField("unchecked", unchecked))
};

// Returns the coverage of those `numbers` that are table cells or statistics.
Coverage count_result_coverage(std::span<const JudgedNumber> numbers);

// Returns text like "Table 2, column 1, Age", or else the page or line.
std::string describe_number_location(const paper::NumberLocation& location);

}  // namespace referee::audit
