#include "paper/document/inventory.hpp"

#include "paper/document/sparse_record.hpp"

namespace referee::paper {

Json NumberLocation::to_json() const {
  Json json = write_sparse_record(source, {"file", "start"});
  if (table) json.set("table", *table);
  if (row) json.set("row", *row);
  if (column) json.set("column", *column);
  if (heading) json.set("heading", *heading);
  return json;
}

NumberLocation NumberLocation::from_json(const Json& json, const JsonPath& path) {
  NumberLocation location{.source = read_sparse_record<SourceLocation>(json, path)};
  read_value(json["table"], location.table, {&path, "table"});
  read_value(json["row"], location.row, {&path, "row"});
  read_value(json["column"], location.column, {&path, "column"});
  read_value(json["heading"], location.heading, {&path, "heading"});
  return location;
}

Json InventoryEntry::to_json() const { return write_sparse_record(*this, {"value", "kind"}); }

InventoryEntry InventoryEntry::from_json(const Json& json, const JsonPath& path) {
  return read_sparse_record<InventoryEntry>(json, path);
}

}  // namespace referee::paper
