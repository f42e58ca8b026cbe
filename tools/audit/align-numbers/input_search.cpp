#include "input_search.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "audit/alignment/value.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::uint64_t kMaxSearchedFileBytes = std::uint64_t{128} << 20;
constexpr std::uint64_t kMaxSearchedTotalBytes = std::uint64_t{512} << 20;
constexpr std::size_t kMaxContainingInputs = 8;

struct SearchInterval {
  double low = 0;
  double high = 0;
};

struct InputQuery {
  AlignedNumber* number = nullptr;
  std::vector<SearchInterval> intervals;  // of absolute values
  bool is_distinctive = false;            // it has enough digits to count towards its table
  bool is_integer = false;
};

// Returns the absolute values of the numbers in `text`, sorted.
std::vector<float> list_text_values(std::string text) {
  // A table that semicolons separate has decimal commas.
  const std::string_view start = std::string_view(text).substr(0, 4096);
  if (std::ranges::count(start, ';') > std::ranges::count(start, '\n')) std::ranges::replace(text, ',', '.');
  std::vector<float> values;
  const char* const end = text.data() + text.size();
  for (const char* position = text.data(); position < end;) {
    float value = 0;
    const char* const next =
        is_digit(*position) || *position == '.' ? std::from_chars(position, end, value).ptr : position;
    if (next > position && (values.empty() || values.back() != value)) values.push_back(value);
    position = std::max(next, position + 1);
  }
  std::ranges::sort(values);
  return values;
}

// Returns half a unit of the last digit of the shortest decimal form of `value`.
double get_decimal_radius(double value) {
  const auto shortest = alignment::parse_value(fmt::format("{}", std::abs(value)), "");
  return shortest ? shortest->radius : 0;
}

// A script may have scaled or exponentiated a stored value.
InputQuery make_input_query(AlignedNumber& number, double computed, const alignment::Value& printed) {
  using enum alignment::Transformation;
  const double radius =
      std::max(1.1 * std::min(printed.radius, get_decimal_radius(computed)), 1e-6 * std::abs(computed));
  InputQuery query{.number = &number,
                   .is_distinctive = alignment::count_digits(printed) >= 1.5,
                   .is_integer = printed.radius >= 0.5};
  for (const auto transformation : {none, times_100, exp}) {
    const double first = std::abs(invert_transformation(transformation, std::abs(computed) - radius));
    const double second = std::abs(invert_transformation(transformation, std::abs(computed) + radius));
    if (std::isfinite(first) && (transformation == none || (query.is_distinctive && !query.is_integer)))
      query.intervals.push_back(
          {std::abs(computed) <= radius ? 0 : std::min(first, second), std::max(first, second)});
  }
  return query;
}

// A number is attributed to the input if the input has it, or has half of the numbers of its table. The
// others may then be derived from those. An integer is in most data by chance, so its table decides.
void attribute_to_input(const std::string& path, std::span<const float> values,
                        std::span<InputQuery> queries) {
  const auto is_found = [&](const SearchInterval& interval) {
    const auto next = std::ranges::lower_bound(values, interval.low);
    return next != values.end() && *next <= interval.high;
  };
  std::vector<bool> is_contained;
  is_contained.reserve(queries.size());
  std::map<std::size_t, int> balances;  // by computed table: the numbers found, less those not found
  for (const InputQuery& query : queries) {
    is_contained.push_back(std::ranges::any_of(query.intervals, is_found));
    if (query.is_distinctive) balances[query.number->table_index] += is_contained.back() ? 1 : -1;
  }
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const InputQuery& query = queries[index];
    const auto balance = balances.find(query.number->table_index);
    const bool is_attributed =
        balance == balances.end()
            ? bool{is_contained[index]}
            : balance->second >= 0 || (is_contained[index] && query.is_distinctive && !query.is_integer);
    if (is_attributed && query.number->containing_inputs.size() < kMaxContainingInputs)
      query.number->containing_inputs.push_back(path);
  }
}

}  // namespace

void search_inputs(const Tree& source, std::span<const std::string> inputs,
                   std::span<const paper::InventoryEntry> entries, AlignedNumbers& aligned) {
  std::vector<InputQuery> queries;
  for (AlignedNumber& number : aligned.numbers) {
    const auto printed = alignment::parse_value(entries[number.number_index].value, "");
    if (number.is_match() && !number.is_from_model && number.source && printed)
      queries.push_back(make_input_query(number, number.source->value, *printed));
  }
  if (queries.empty()) return;
  std::vector<const FileRecord*> files;
  files.reserve(inputs.size());
  for (const std::string& path : inputs) files.push_back(source.get_inventory().find(path));
  // Stored results are small, and so come first in each number's limited list.
  std::ranges::stable_sort(files, {}, &FileRecord::bytes);
  std::uint64_t total_bytes = 0;
  for (const FileRecord* file : files) {
    total_bytes += file->bytes;
    const bool is_too_large = file->bytes > kMaxSearchedFileBytes || total_bytes > kMaxSearchedTotalBytes;
    std::string text = is_too_large ? "" : source.read_file(*file);
    if (is_too_large || text.contains('\0') || text.starts_with("%PDF-"))
      aligned.unsearched_inputs.push_back(file->path.str());
    else
      attribute_to_input(file->path.str(), list_text_values(std::move(text)), queries);
  }
}

}  // namespace referee::audit
