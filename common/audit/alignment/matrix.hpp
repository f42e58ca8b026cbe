// A sparse labelled matrix: the common form of a paper's table and of what a run computed.
#pragma once

#include <limits>
#include <span>

#include "audit/alignment/label.hpp"
#include "audit/alignment/value.hpp"

namespace referee::audit::alignment {

inline constexpr std::size_t kNoIndex = std::numeric_limits<std::size_t>::max();
inline constexpr std::size_t kRowAxis = 0;
inline constexpr std::size_t kColumnAxis = 1;
// Most fits of a run share their sample size, so its agreement says little about which fit it is.
inline constexpr double kSampleSizeDigits = 1.5;

// The part of its cell that a number is, if the cell has several, as "0.42 (0.05)" does.
enum class CellPart : std::uint8_t { unknown, first, later };

struct MatrixEntry {
  std::array<std::size_t, 2> position{};  // by axis
  Value value;
  std::size_t origin = 0;      // an index into the paper's inventory, or into the computed tables
  std::size_t origin_row = 0;  // of a computed table; kNoIndex for a model's scalar
  double digits = 0;           // an agreement gives the smaller of the two entries' digits
  TransformationSet allowed;   // of a paper's number
  bool is_derived = false;     // computed here, by a formula that the author may not have used
  CellPart part = CellPart::unknown;
};

// A row or a column.
struct MatrixLine {
  const Label* label = nullptr;
  const Label* outcome = nullptr;     // of a model's term, in a matrix of several models
  Quantity hint = Quantity::unknown;  // the probable quantity, if the label names none
  std::size_t section = 0;            // consecutive lines are neighbours only within a section
  std::size_t parent = 0;             // shared by the lines of one printed row or column
  bool is_secondary = false;          // it holds the second or a later number of its cells
  std::array<std::size_t, 2> peers{kNoIndex, kNoIndex};  // the same term in the previous and the next model
  std::size_t label_count = 1;                           // of the lines on this axis with the same label
  std::size_t level_count = 1;  // for a term that is one level of a large factor, the levels of that factor
  double choice_count = 1;      // of the lines on this axis, with each other factor counted once
  std::vector<std::size_t> entries;  // sorted by position on the other axis
};

struct Matrix {
  std::vector<MatrixEntry> entries;
  std::array<std::vector<MatrixLine>, 2> lines;  // by axis
  std::vector<std::size_t> entries_by_value;     // without bounds

  // Removes empty lines, and fills `entries_by_value` and each line's `entries`, `label_count` and
  // `choice_count`.
  void build_index();
  // Returns the entry of `line` on `axis` at `cross_line` on the other axis, or null.
  [[nodiscard]] const MatrixEntry* find_entry(std::size_t axis, std::size_t line,
                                              std::size_t cross_line) const;
  // Returns whether any entry is in the rounding interval of `printed`.
  [[nodiscard]] bool has_value_near(const MatrixEntry& printed) const;
  // Returns the entries that agree with `printed`, or none if there are more than `max_count` candidates.
  [[nodiscard]] std::vector<std::size_t> find_agreeing_entries(const MatrixEntry& printed,
                                                               std::size_t max_count) const;
};

// Returns the interval of computed values that `transformation` may map to `printed`.
std::pair<double, double> get_search_interval(const Value& printed, Transformation transformation);

}  // namespace referee::audit::alignment
