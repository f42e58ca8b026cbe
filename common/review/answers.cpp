#include "review/answers.hpp"

#include <algorithm>

namespace referee::review {
namespace {

void for_each_item(Json& parent, std::string_view key, const std::function<void(Json&)>& modify_item) {
  Json* list = parent.find(key);
  if (auto* items = list != nullptr ? list->get_if<Json::Array>() : nullptr)
    std::ranges::for_each(*items, modify_item);
}

}  // namespace

Json make_public_review(Json review) {
  review.erase("scores");
  review.erase("warnings");
  for_each_item(review, "checks", [](Json& check) {
    for (const auto* key : {"scores", "internal_notes", "description_coverage"}) check.erase(key);
    for_each_item(check, "findings", [](Json& finding) { finding.erase("severity"); });
  });
  return review;
}

}  // namespace referee::review
