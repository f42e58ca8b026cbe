#include "proof/kernel/kernel_policy.hpp"

#include "core/base/unicode.hpp"
#include "core/fs/file.hpp"
#include "core/json/record.hpp"
#include "core/regex/regex.hpp"

namespace referee::proof {
namespace {

constexpr const char* kMinimumVariable = "REFEREE_MIN_LEAN_VERSION";

struct KernelPolicyFile {
  std::optional<std::string> minimum_version;
  REFEREE_RECORD(JsonField("minimum_version", minimum_version))
};

using ReleaseNumber = std::array<int, 3>;

// Returns the newest release whose fixes `version` is certain to contain; 0.0.0 for an unknown format.
//
// A pre-release can be older than a patch release with a lower number: 4.34.0-rc1 precedes 4.33.1. The
// candidates of 4.N.0 follow the release of 4.(N-1).0, and its nightly builds follow that of 4.(N-2).0.
ReleaseNumber find_contained_release(std::string_view version) {
  static const Regex pattern(
      R"(^(?:leanprover/lean4:)?v?([0-9]{1,6})\.([0-9]{1,6})\.([0-9]{1,6})(?:(-rc[0-9]+)|(-pre|-nightly[-0-9a-z]*))?$)");
  const RegexMatch match = pattern.match(version);
  if (!match) return {};
  const auto parse_group = [&](int group) { return std::stoi(std::string(match[group])); };
  if (match.has_group(4)) return {parse_group(1), parse_group(2) - 1, 0};
  if (match.has_group(5)) return {parse_group(1), parse_group(2) - 2, 0};
  return {parse_group(1), parse_group(2), parse_group(3)};
}

std::string require_release_number(std::string value, std::string_view origin) {
  if (Regex(R"(^[0-9]{1,6}\.[0-9]{1,6}\.[0-9]{1,6}$)").search(value)) return value;
  throw make_setup_error("usage.bad_value", fmt::format("{} cannot be `{}`", origin, value),
                         "give a Lean release as MAJOR.MINOR.PATCH");
}

}  // namespace

std::string parse_lean_banner(std::string_view banner) {
  return std::string(Regex(R"(version \K[^,)]+)").search(banner).value_or(banner));
}

bool meets_lean_minimum(std::string_view version, std::string_view minimum_version) {
  return find_contained_release(version) >= find_contained_release(minimum_version);
}

KernelPolicy KernelPolicy::load() {
  const Path file = get_product_root() / "policies/lean/kernel.json";
  const auto policy = parse_record<KernelPolicyFile>(read_file(file, kMaxDocumentBytes), file.native());
  const std::string default_minimum =
      require_release_number(policy.minimum_version.value_or(""), "minimum_version in " + file.native());
  return {.minimum_version = require_release_number(
              get_environment_variable(kMinimumVariable).value_or(default_minimum), kMinimumVariable),
          .default_minimum_version = default_minimum};
}

bool KernelPolicy::accepts_version(std::string_view version) const {
  return meets_lean_minimum(version, minimum_version);
}

void KernelPolicy::require_accepted(std::string_view version) const {
  if (accepts_version(version)) return;
  throw make_setup_error(
      "lean.below_minimum",
      fmt::format("Lean `{}` is not known to have the kernel soundness fixes of the minimum version, {}; "
                  "a kernel without them can accept a proof of a false statement",
                  truncate_utf8(version, 100), minimum_version),
      fmt::format("install the release {} or a later one (`elan toolchain install leanprover/lean4:v{}`), "
                  "name it in lean-toolchain, and check or submit the proof again",
                  minimum_version, minimum_version));
}

void require_trusted_kernel(const Json& document) {
  const Json& version = document[document["lean_version"].is_null() ? "lean_toolchain" : "lean_version"];
  if (!version.is_null()) KernelPolicy::load().require_accepted(version.get_string());
}

}  // namespace referee::proof
