#include "audit/schema/capture.hpp"

#include <cmath>

namespace referee::audit {

FieldValues CapturedModel::get_term_values(std::size_t term, const CapturedErrors& errors_set) const {
  const auto get_value = [&](const CapturedValues& values) {
    return term < values.size() ? values[term] : std::nullopt;
  };
  FieldValues values;
  values[paper::Field::estimate] = get_value(estimate);
  values[paper::Field::std_error] = get_value(errors_set.std_error);
  values[paper::Field::statistic] = get_value(errors_set.statistic);
  values[paper::Field::p] = get_value(errors_set.p);
  values[paper::Field::df] = get_value(errors_set.df);
  values[paper::Field::df2] = get_value(errors_set.df2);
  values[paper::Field::n] = n;
  return values;
}

CaptureComparison Inference::compare_with_capture(const std::map<std::string, std::string>& reported,
                                                  bool is_ratio) const {
  CaptureComparison result;
  if (errors_index.value_or(0) >= captured_values.size()) return result;
  for (const auto& [field, text, printed] : paper::parse_reported_values(reported)) {
    const auto captured = captured_values[errors_index.value_or(0)][field];
    if (!captured || (is_ratio && field == paper::Field::std_error)) {
      result.not_captured.push_back(field);
      continue;
    }
    double value = is_ratio && field == paper::Field::estimate ? std::exp(*captured) : *captured;
    if (field == paper::Field::statistic || (is_reversed && field == paper::Field::estimate))
      value = std::copysign(value, static_cast<double>(printed.value));
    if (printed.compare(value, 0, paper::Rounding::nearest) == paper::Agreement::match ||
        printed.compare(value, 0, paper::Rounding::truncate) == paper::Agreement::match) {
      result.agreeing.push_back(field);
    } else {
      result.differing[field] = value;
    }
  }
  return result;
}

}  // namespace referee::audit
