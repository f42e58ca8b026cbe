#include "languages/scripts/policy.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::languages {

RunPolicy RunPolicy::load_default() {
  const Path path = get_product_root() / "policies/runners.json";
  return parse_record<RunPolicy>(read_file(path, kMaxDocumentBytes), path.native());
}

const Runner* RunPolicy::find_runner_by_name(std::string_view name) const {
  const auto found = std::ranges::find_if(runners, [&](const Runner& runner) {
    return runner.program == name || std::ranges::contains(runner.alternative_names, name);
  });
  return found == runners.end() ? nullptr : &*found;
}

const Runner* RunPolicy::find_runner_for_script(std::string_view script) const {
  if (to_lower(get_base_name(script)) == "makefile") return find_runner_by_name("make");
  if (get_base_name(script) == kRProfile) return find_runner_by_name("Rscript");
  const std::string extension = get_lowercase_extension(script);
  const auto found = std::ranges::find_if(
      runners, [&](const Runner& runner) { return std::ranges::contains(runner.extensions, extension); });
  return found == runners.end() ? nullptr : &*found;
}

}  // namespace referee::languages
