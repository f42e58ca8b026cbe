#include "audit/schema/recomputed.hpp"

namespace referee::audit {

Json FieldValues::to_json() const {
  Json object = Json::make_object();
  for (const paper::Field field : paper::kFields) {
    const Json value = referee::to_json((*this)[field]);
    const auto integer = paper::is_count(field) ? value.get_integer() : std::nullopt;
    if (field > paper::Field::r_squared && value.is_null()) continue;
    object.set(get_enum_name(field), integer ? Json(*integer) : value);
  }
  return object;
}

Json SparseFieldValues::to_json() const {
  Json object = Json::make_object();
  for (const paper::Field field : paper::kFields) {
    if (const auto value = (*this)[field]) object.set(get_enum_name(field), *value);
  }
  return object;
}

paper::Agreement StatisticValues::compare(const paper::ReportedValue& reported,
                                          paper::Rounding rounding) const {
  const paper::Field field = reported.field;
  const auto value = values[field];
  if (!value) return paper::Agreement::unresolved;
  const bool is_integer = field == paper::Field::n || field == paper::Field::stars;
  return reported.printed.compare(*value, uncertainty[field].value_or(0),
                                  is_integer ? paper::Rounding::nearest : rounding, residue[field]);
}

std::size_t StatisticValues::count_agreement(paper::Agreement agreement,
                                             std::span<const paper::ReportedValue> reported,
                                             paper::Rounding rounding) const {
  std::size_t count = 0;
  for (const auto& number : reported) count += compare(number, rounding) == agreement ? 1 : 0;
  return count;
}

FieldValues FieldValues::from_json(const Json& json, const JsonPath& path) {
  FieldValues values;
  for (const paper::Field field : paper::kFields)
    read_value(json[get_enum_name(field)], values[field], {&path, get_enum_name(field)});
  return values;
}

}  // namespace referee::audit
