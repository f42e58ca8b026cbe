// Links the numbers in the paper's inventory to the claims that report them.
#pragma once

#include "audit/tracing/traced_claim.hpp"
#include "paper/document/reading.hpp"

namespace referee::audit {

// A number of the paper that belongs to a claim's result.
struct LinkedNumber {
  std::size_t number_index = 0;       // into the paper's inventory
  std::optional<paper::Field> field;  // nullopt if no field has its role, as for an effect size
  bool is_reported = false;           // the claim's `reported` has this number as `field`
};

class NumberLinker {
 public:
  // `reading` must outlive this object.
  explicit NumberLinker(const paper::PaperReading& reading);

  // `anchor` is where the paper prints the claim. A declared claim without one has no numbers.
  [[nodiscard]] std::vector<LinkedNumber> link_numbers(const TracedClaim& traced,
                                                       const std::optional<paper::Anchor>& anchor) const;

 private:
  using Indexes = std::vector<std::size_t>;

  [[nodiscard]] Indexes list_numbers_in_span(std::size_t start, std::size_t end) const;
  [[nodiscard]] Indexes list_adjacent_numbers(std::size_t number_index,
                                              const paper::SourceLocation& anchor) const;
  [[nodiscard]] std::optional<std::size_t> find_number(const paper::ReportedValue& reported,
                                                       std::span<const std::size_t> candidates) const;
  [[nodiscard]] std::vector<LinkedNumber> link_reported_values(std::span<const paper::ReportedValue> values,
                                                               Indexes candidates) const;
  [[nodiscard]] std::vector<LinkedNumber> link_result(std::span<const paper::ReportedValue> values,
                                                      std::size_t result_index) const;

  std::span<const paper::Statistic> results_;
  std::span<const paper::InventoryEntry> numbers_;
  std::map<std::size_t, Indexes> by_result_;
  std::map<std::pair<std::size_t, std::size_t>, Indexes> by_grid_column_;
  std::map<std::pair<std::size_t, std::size_t>, Indexes> fit_statistics_by_model_;  // by block and column
  std::map<std::string, Indexes> sample_sizes_by_table_;                            // in captions and notes
};

// Returns `entry` with its relation and precision, or nullopt if it is unreadable.
std::optional<paper::PrintedNumber> parse_inventory_entry(const paper::InventoryEntry& entry);

}  // namespace referee::audit
