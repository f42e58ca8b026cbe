// The in-memory, column-oriented form of a data file. Only the selected columns are loaded.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "core/base/error.hpp"
#include "data/numbers.hpp"

namespace referee::data {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct Column {
  enum class Kind : std::uint8_t { number, logical, factor };
  // The order of a factor's `levels`: sorted bytewise, as the file declares it, or that of R's ordered
  // factor. The last is for an R factor, ordered or not, that carries a contrast matrix.
  enum class Order : std::uint8_t { lexicographic, declared, ordinal, custom_contrasts };

  [[nodiscard]] bool may_be_ordinal() const { return order >= Order::ordinal; }

  Kind kind = Kind::number;
  // NaN is missing. A logical is 0 or 1, and a factor an index into `levels`. An array of size 1 is broadcast
  // to all rows.
  SharedNumbers values;
  std::vector<std::string> levels;
  Order order = Order::lexicographic;
  // Set on a column that could not be typed safely, such as numbers mixed with text. Code that uses the
  // column without an explicit conversion must throw it.
  std::optional<Error> deferred_error;
  // The rows of a text column whose cell is blank, and so read as missing; null if there are none.
  std::shared_ptr<const Indexes> blank_rows;
  bool is_all_finite = false;  // if false, values may or may not be missing
  // The same column as a factor, if it has values of at least 2^53, which a double cannot distinguish
  // exactly.
  std::shared_ptr<const Column> exact_categories;
  std::map<double, std::string> value_labels;
  std::vector<SharedNumbers> higher_degrees;  // the columns of degree 2 and up, if this is a polynomial term

  [[nodiscard]] double at(std::size_t row) const { return (*values)[values->size() == 1 ? 0 : row]; }
};

Column make_column(Column::Kind kind, Numbers values, std::vector<std::string> levels = {});

// A table's column names, indexed for lookup.
class Header {
 public:
  Header() = default;
  explicit Header(std::vector<std::string> names);

  [[nodiscard]] const std::vector<std::string>& get_names() const { return names_; }
  // Returns the indexes of the columns named exactly `name`. If there are none, returns those whose names
  // differ only in letter case, or in the punctuation that R converts to dots.
  [[nodiscard]] std::vector<std::size_t> find_indexes(const std::string& name) const;

 private:
  std::vector<std::string> names_;
  std::multimap<std::string, std::size_t> indexes_by_key_;
};

// The columns, and optionally the table, to read from a file.
struct ColumnSelection {
  // In `column_names`, selects every named column.
  static constexpr std::string_view kAllColumns = ".";

  std::set<std::string> column_names;
  std::optional<std::string> table_name;  // a worksheet, or an object in an R file

  // Returns the ascending indexes of the selected columns in `header`.
  [[nodiscard]] std::vector<std::size_t> find_indexes(const Header& header) const;
  // Returns how many of `column_names` occur in `header`.
  [[nodiscard]] std::size_t count_matches(const Header& header) const;
  // Returns the index in `table_names` of `table_name`, or, if that is unset, of the table whose header
  // matches the most columns. Throws if there is no such table or the best match is not unique.
  [[nodiscard]] std::size_t select_table(std::string_view file_name, std::span<const std::string> table_names,
                                         const std::function<Header(std::size_t)>& read_header) const;
};

// A row's line number and row name, for messages.
struct RowLocation {
  std::uint64_t line = 0;  // 0 in a file that has no lines
  std::optional<std::string> label;
};

struct Table {
  std::string name;
  Header header;
  std::size_t row_count = 0;
  std::map<std::size_t, Column> columns;  // by index in `header`
  std::function<RowLocation(std::size_t)> locate_row = [](std::size_t /*row*/) { return RowLocation(); };
  bool is_parsed_from_text = false;  // so values have decimal-to-binary rounding error

  // Returns "line 7 of data.csv", or "row 6 of data.dta", for the zero-based `row`.
  [[nodiscard]] std::string describe_row(std::size_t row) const;
};

}  // namespace referee::data
