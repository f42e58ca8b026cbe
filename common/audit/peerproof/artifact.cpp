#include "audit/peerproof/artifact.hpp"

#include <cmath>

#include "core/base/error.hpp"

namespace referee::audit::peerproof {
namespace {

struct ArtifactField {
  std::string_view key;
  paper::Field field;
  double resolution;  // the value of the last digit that PeerProof compares
};

constexpr auto kArtifactFields =
    std::to_array<ArtifactField>({{"n", paper::Field::n, 1e-3},
                                  {"coefficient", paper::Field::estimate, 1e-6},
                                  {"standardError", paper::Field::std_error, 1e-6},
                                  {"pValue", paper::Field::p, 1e-8}});

// Returns null if `text` is not JSON.
Json parse_artifact(std::string_view text) {
  try {
    return parse_json(text, "stdout");
  } catch (const Error&) {
    return nullptr;
  }
}

bool is_well_formed(const Json& artifact) {
  const double p = artifact["pValue"].get_number().value_or(-1);
  return artifact.get_members().size() == kArtifactFields.size() + 1 &&
         artifact["schemaVersion"] == "lighthouse.author-result.v1" &&
         artifact["n"].get_integer().value_or(0) >= 3 && artifact["coefficient"].get_number() &&
         artifact["standardError"].get_number().value_or(0) > 0 && p >= 0 && p <= 1;
}

}  // namespace

std::optional<ArtifactFault> find_artifact_fault(std::string_view stdout_text,
                                                 const StatisticValues& recomputed) {
  const Json artifact = parse_artifact(stdout_text);
  if (!is_well_formed(artifact))
    return MalformedArtifact{
        "The evidence manifest promises one JSON result on stdout, with exactly `schemaVersion`, `n`, "
        "`coefficient`, `standardError` and `pValue`"};
  for (const auto& [key, field, resolution] : kArtifactFields) {
    const double artifact_value = artifact[key].get_number().value_or(0);
    const double recomputed_value = recomputed.values[field].value_or(artifact_value);
    const double tolerance = (1.5 * resolution) + recomputed.uncertainty[field].value_or(0);
    if (std::abs(artifact_value - recomputed_value) > tolerance)
      return ArtifactMismatch{field, artifact_value, recomputed_value};
  }
  return std::nullopt;
}

}  // namespace referee::audit::peerproof
