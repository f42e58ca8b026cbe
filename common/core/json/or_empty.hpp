#pragma once

#include "core/json/record.hpp"

namespace referee::inline core {

// A vector or map field of a record that is empty if its key is absent, as in a document from an earlier
// release.
template <class Container>
struct OrEmpty : Container {
  [[nodiscard]] Json to_json() const { return referee::to_json<Container>(*this); }
  static OrEmpty from_json(const Json& json, const JsonPath& location) {
    OrEmpty container;
    if (!json.is_null()) read_value<Container>(json, container, location);
    return container;
  }
};

}  // namespace referee::inline core
