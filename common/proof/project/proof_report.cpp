#include "proof/project/proof_report.hpp"

namespace referee::proof {

std::vector<std::string> Comparator::list_targets() const {
  std::vector<std::string> names = theorem_names;
  names.append_range(definition_names);
  return names;
}

std::vector<std::string> split_lean_name(std::string_view name) {
  std::vector<std::string> components(1);
  bool is_quoted = false;
  while (!name.empty()) {
    if (const std::string_view guillemet = is_quoted ? "»" : "«"; name.starts_with(guillemet)) {
      is_quoted = !is_quoted;
      name.remove_prefix(guillemet.size());
      continue;
    }
    if (name.front() == '.' && !is_quoted) {
      components.emplace_back();
    } else {
      components.back() += name.front();
    }
    name.remove_prefix(1);
  }
  return components;
}

}  // namespace referee::proof
