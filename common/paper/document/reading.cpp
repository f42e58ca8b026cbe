#include "paper/document/reading.hpp"

#include <algorithm>

namespace referee::paper {

bool Statistic::has_unknown_sign(std::string_view key) const {
  return std::ranges::contains(unknown_signs, key);
}

std::map<std::string, std::string> Statistic::to_reported_fields() const {
  std::map<std::string, std::string> fields;
  const auto add_field = [&](Field field, const Text& text, const Text& relation = std::nullopt) {
    if (text)
      fields[std::string(get_enum_name(field))] =
          (relation.value_or("=") == "=" ? "" : relation.value_or("")) + *text;
  };
  add_field(Field::estimate, estimate);
  add_field(Field::std_error, std_error);
  if (!has_unknown_sign("statistic"))
    add_field(test == Test::r || test == Test::rho ? Field::estimate : Field::statistic, statistic,
              statistic_relation);
  add_field(Field::p, p, p_relation);
  add_field(Field::n, n);
  // Without an estimate, the interval may be that of an effect size.
  if (estimate) {
    add_field(Field::ci_low, ci_low);
    add_field(Field::ci_high, ci_high);
  }
  add_field(parse_enum<Field>(get_enum_name(test)).value_or(Field::r_squared), r_squared);
  if (df) add_field(Field::df, df->size() == 2 ? df->front() + ", " + df->back() : df->at(0));
  for (const std::string& key : unknown_signs) fields.erase(key);
  return fields;
}

std::string Statistic::format_as_printed() const {
  const std::string bracket = table ? table->bracket.value_or("") : "";
  return !location.excerpt.contains(bracket) ? location.excerpt + " " + bracket : location.excerpt;
}

// Null and empty members are omitted, because most are null in any one result.
Json Statistic::to_json() const {
  Json::Object members;
  const auto add_member = [&](std::string_view key, Json value) {
    const bool is_empty =
        value.is_null() || (value.get_if<Json::Array>() != nullptr && value.get_items().empty());
    if (!is_empty || key == "consistent") members.emplace_back(key, std::move(value));
  };
  visit_fields([&](const auto&... field) { (add_member(field.key, referee::to_json(field.member)), ...); });
  return members;
}

}  // namespace referee::paper
