#include "review/load_rubric.hpp"

#include "review/palomar/rubric.hpp"

namespace referee::review {
namespace {

Rubric parse_native_rubric(const Json& document, std::string_view origin) {
  // The version is checked first, since another version may have another shape.
  if (const Json& version = document["schema_version"]; version != Rubric::kVersion) {
    throw make_rubric_error(origin, fmt::format("`schema_version` must be {}, got {}", Rubric::kVersion,
                                                write_json(version, JsonLayout::line)));
  }
  return from_json<Rubric>(document, origin);
}

}  // namespace

Rubric load_rubric(const Json& document, std::string_view origin) {
  Rubric rubric = is_palomar_rubric(document) ? parse_palomar_rubric(document, origin)
                                              : parse_native_rubric(document, origin);
  validate_rubric(rubric, origin);
  return rubric;
}

}  // namespace referee::review
