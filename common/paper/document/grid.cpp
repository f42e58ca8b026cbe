#include "paper/document/grid.hpp"

#include "core/base/text.hpp"
#include "paper/document/sparse_record.hpp"

namespace referee::paper {

Json CellNumber::to_json() const { return write_sparse_record(*this, {"start", "end", "text", "value"}); }

CellNumber CellNumber::from_json(const Json& json, const JsonPath& path) {
  return read_sparse_record<CellNumber>(json, path);
}

std::string Grid::format_heading(const GridRow& row, std::size_t column) const {
  return join(panels.at(row.panel).headings.at(column), " ");
}

}  // namespace referee::paper
