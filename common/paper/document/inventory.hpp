// The inventory of a paper's result numbers, which `scan` prints as `numbers[]`.
#pragma once

#include "paper/document/grid.hpp"

namespace referee::paper {

// Zero-based indexes into the paper's tables, that table's rows, that row's cells and that cell's numbers.
struct GridPosition {
  std::size_t table = 0;
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t number = 0;
  REFEREE_RECORD(JsonField("table", table), JsonField("row", row), JsonField("column", column),
                 JsonField("number", number))
};

// Stored as the fields of `source` and the other members in one object, without those that are null or empty.
struct NumberLocation {
  SourceLocation source;
  std::optional<std::string> table;  // set for a number in a cell, heading, caption or note of a table
  std::optional<std::string> row;
  std::optional<std::size_t> column;  // one-based
  std::optional<std::string> heading;

  [[nodiscard]] Json to_json() const;
  static NumberLocation from_json(const Json& json, const JsonPath& path);
};

// `cell` is in a table's body. `statistic` is elsewhere, and is part of a result or has the form
// `name = number` for a statistical name. `prose` is any other number that may be a result.
enum class NumberKind : std::uint8_t { cell, statistic, prose };
REFEREE_ENUM(NumberKind, "cell", "statistic", "prose")

struct InventoryEntry {
  std::string text;   // as printed
  std::string value;  // as from `normalize_number`; empty if `defect` is set
  std::string relation;
  std::optional<NumberDefect> defect;
  bool is_ocr = false;
  NumberKind kind = NumberKind::prose;
  NumberLocation location;
  std::optional<GridPosition> cell;
  std::optional<std::size_t> result;  // the index of the result that it is part of
  std::optional<std::string> role;    // see `Statistic::roles_by_offset`
  REFEREE_RECORD(JsonField("text", text), JsonField("value", value), JsonField("relation", relation),
                 JsonField("unreadable", defect), JsonField("ocr", is_ocr), JsonField("kind", kind),
                 JsonField("where", location), JsonField("cell", cell), JsonField("result", result),
                 JsonField("role", role))

  // The stored form omits the members that have their default value, except `value` and `kind`.
  [[nodiscard]] Json to_json() const;
  static InventoryEntry from_json(const Json& json, const JsonPath& path);
};

}  // namespace referee::paper
