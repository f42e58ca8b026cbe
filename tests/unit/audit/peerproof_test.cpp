#include "../support.hpp"
#include "audit/peerproof/artifact.hpp"
#include "audit/peerproof/manifest.hpp"
#include "core/base/text.hpp"

namespace referee::audit::peerproof {
namespace {

using testing::Optional;
using testing::VariantWith;

constexpr std::string_view kArtifact = R"({"schemaVersion": "lighthouse.author-result.v1", "n": 10,
  "coefficient": 2.5, "standardError": 0.5, "pValue": 0.01})";

constexpr std::string_view kManifest = R"({"schemaVersion": "peerproof.evidence-package.v1",
  "dataset": "data.csv", "outcome": "y", "predictors": ["x", "two words"], "artifact": "stdout-json",
  "claimMapping": {"outcome": {"column": "y"}, "predictor": {"column": "x", "paperTerm": "Dose"}}})";

std::optional<ArtifactFault> check_artifact(std::string_view text, double estimate = 2.5) {
  StatisticValues recomputed;
  recomputed.values[paper::Field::estimate] = estimate;
  return find_artifact_fault(text, recomputed);
}

TEST(FindArtifactFault, AcceptsACoefficientWithinTheTolerance) {
  EXPECT_FALSE(check_artifact(kArtifact, 2.500001));
}

TEST(FindArtifactFault, ReportsACoefficientOutsideTheTolerance) {
  EXPECT_THAT(
      check_artifact(kArtifact, 2.500002),
      Optional(VariantWith<ArtifactMismatch>(testing::FieldsAre(paper::Field::estimate, 2.5, 2.500002))));
}

TEST(FindArtifactFault, ReportsAMalformedArtifact) {
  for (const auto& [before, after] : {std::pair("{", "log {"),
                                      {"{", R"({"extra": 1, )"},
                                      {".v1", ".v2"},
                                      {"10", "2"},
                                      {"0.5", "0"},
                                      {"0.01", "1.01"}}) {
    EXPECT_THAT(check_artifact(replace_all(kArtifact, before, after)),
                Optional(VariantWith<MalformedArtifact>(testing::_)))
        << after;
  }
}

TEST(ParseEvidenceManifest, GivesAModelRelativeToTheManifest) {
  const auto manifest = parse_evidence_manifest(kManifest, RelativePath("study/peerproof.evidence.json"));
  EXPECT_EQ(manifest.model.data.str(), "study/data.csv");
  EXPECT_EQ(manifest.model.formula, "y ~ x + `two words`");
  EXPECT_TRUE(manifest.model.prints_artifact);
  EXPECT_EQ(manifest.paper_term, "Dose");
}

TEST(ParseEvidenceManifest, NamesAnUnknownKey) {
  const std::string text = replace_all(kManifest, "dataset", "datset");
  EXPECT_THAT(get_error_message([&] { parse_evidence_manifest(text, RelativePath("evidence.json")); }),
              HasSubstr("claims.invalid: evidence.json has the unknown key `datset`"));
}

}  // namespace
}  // namespace referee::audit::peerproof
