// Reads the JSON files that release e038650 wrote into their record types, and writes them again.
// plots.json is converted to bins when it is read, and tests/e2e/packet/released.test.sh covers it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ranges>
#include <set>

#include "audit/schema/canary.hpp"
#include "audit/schema/capture.hpp"
#include "audit/schema/ledger.hpp"
#include "audit/schema/llm_query.hpp"
#include "audit/schema/request.hpp"
#include "core/archives/archive.hpp"
#include "core/regex/regex.hpp"
#include "proof/project/proof_report.hpp"
#include "proof/project/request.hpp"
#include "provenance/manifest/admission.hpp"
#include "provenance/packet/packet.hpp"
#include "registry/entry/database.hpp"
#include "registry/state/reservation.hpp"
#include "registry/submission/submission.hpp"
#include "review/answers.hpp"
#include "review/calls.hpp"
#include "review/inputs.hpp"

namespace referee {
namespace {

template <class Record>
Json rewrite_record(const Json& stored) {
  return to_json(from_json<Record>(stored, "the fixture"));
}

Json rewrite_request(const Json& stored) {
  return stored["mode"].is_null() ? rewrite_record<review::ReviewRequest>(stored)
                                  : rewrite_record<audit::AuditRequest>(stored);
}

Json rewrite_pass(const Json& stored) {
  return stored["step"].is_null() ? rewrite_record<review::Synthesis>(stored)
                                  : rewrite_record<review::StepResult>(stored);
}

Json rewrite_state(const Json& stored) {
  const auto submission = registry::Submission::from_document(stored, "the fixture");
  Json::Object members = to_json(submission).get_members();
  const Json details = to_json<registry::SubmissionDetails>(submission);
  members.append_range(details.get_members());
  return members;
}

struct RecordType {
  std::string_view name;
  std::string_view path_pattern;
  Json (*rewrite)(const Json&);
  // Keys that the type does not read. They remain in the stored file.
  std::set<std::string> unread_keys;
};

void PrintTo(const RecordType& type, std::ostream* stream) { *stream << type.path_pattern; }

const std::vector<RecordType> kRecordTypes{

    {"Approval", "approval", rewrite_record<audit::Approval>},
    {"BuildRecord", "build", rewrite_record<provenance::BuildRecord>},
    {"CanaryPlan", "canary-plan", rewrite_record<audit::CanaryPlan>, {".changes.value", ".unchanged_data"}},
    {"Captures", "[a-z]+/models", rewrite_record<audit::Captures>},
    {"Claims", "claims", rewrite_record<audit::Claims>},
    {"ExcludedOutputRanges", "[a-z]+/echoes", rewrite_record<audit::ExcludedOutputRanges>},
    {"EngineCall", "calls/.*", rewrite_record<review::EngineCall>},
    {"IdentifierLock", "locks/.*", rewrite_record<registry::IdentifierLock>},
    {"Inventory", ".*[.]inventory", rewrite_record<Inventory>},
    {"Ledger", "ledger", rewrite_record<audit::Ledger>, {".canary_changes.value"}},
    {"LlmAnswer", "model/.*", rewrite_record<audit::LlmAnswer>},
    {"Matches", "matched", rewrite_record<audit::Matches>},
    {"PacketMarker", "referee-packet", rewrite_record<provenance::PacketMarker>},
    {"PaperReading", "reading", rewrite_record<paper::PaperReading>},
    {"Pass", "passes/.*", rewrite_pass},
    {"Platform", "platform", rewrite_record<audit::Platform>},
    {"ProofReport", "proof", rewrite_record<proof::ProofReport>},
    {"ProofRequest", "proof-request", rewrite_record<proof::ProofRequest>},
    {"Proposal", "plan", rewrite_record<audit::Proposal>},
    {"ProposedResults", "proposed", rewrite_record<audit::ProposedResults>},
    {"Recomputations", "recomputed|canary-predicted", rewrite_record<audit::Recomputations>},
    {"RenderFailure", "render-failure", rewrite_record<registry::RenderFailure>},
    {"RenderReceipt", "render", rewrite_record<review::RenderReceipt>},
    {"Request", "request", rewrite_request},
    {"ResultIndex",
     "(database/)?registrations/results/.*",
     rewrite_record<registry::ResultIndex>,
     {".schema_version"}},
    {"Review", "(submissions/.*/)?review", rewrite_record<review::Review>, {".scores"}},
    {"Run", "run|repeat|canary", rewrite_record<audit::Run>},
    {"Submission",
     "(submissions/.*/)?state",
     rewrite_state,
     {".abandoned_attempts.replacement_audit", ".from_elsewhere", ".registration_attempt.replacement_audit"}},
    {"SubmissionSummary", "submission", rewrite_record<review::SubmissionSummary>},
};

// Adds the path of each value of `stored`, other than null, that `rewritten` lacks or has modified.
void find_lost_keys(const Json& stored, const Json& rewritten, const std::string& path,
                    std::set<std::string>& lost_keys) {
  if (stored.is_null() || stored == rewritten) return;
  if (stored.get_if<Json::Object>() != nullptr && rewritten.get_if<Json::Object>() != nullptr) {
    for (const auto& [key, value] : stored.get_members())
      find_lost_keys(value, rewritten[key], fmt::format("{}.{}", path, key), lost_keys);
  } else if (!stored.get_items().empty() && stored.get_items().size() == rewritten.get_items().size()) {
    for (const auto& [before, after] : std::views::zip(stored.get_items(), rewritten.get_items()))
      find_lost_keys(before, after, path, lost_keys);
  } else {
    lost_keys.insert(path);
  }
}

// Returns each JSON file's path in its packet or repository, without the extension, and its contents.
std::vector<std::pair<std::string, Json>> read_released_documents() {
  const char* checkout = getenv("TEST_CHECKOUT");
  if (checkout == nullptr) throw std::runtime_error("TEST_CHECKOUT is not set; use tests/run");
  const TemporaryDirectory temporary_directory(std::filesystem::temp_directory_path());
  const Directory directory(temporary_directory.get_path());
  extract_archive(Path(checkout) / "tests/fixtures/e038650/samples.tar.xz", directory, {});
  const Regex record_path(R"(^samples/\w+/\d+/(?!source/|receipts/)(.*)\.json$)");
  std::vector<std::pair<std::string, Json>> documents;
  directory.walk([&](const DirectoryEntry& entry) {
    if (const RegexMatch match = record_path.match(entry.path)) {
      const std::string text = read_file(directory.get_path() / entry.path, kMaxDocumentBytes);
      documents.emplace_back(match[1], parse_json(text, entry.path));
    }
    return true;
  });
  return documents;
}

class ReleasedRecord : public testing::TestWithParam<RecordType> {};

TEST_P(ReleasedRecord, KeepsEveryStoredValue) {
  static const auto documents = read_released_documents();
  const Regex path_pattern(fmt::format("^({})$", GetParam().path_pattern));
  std::set<std::string> lost_keys;
  int document_count = 0;
  for (const auto& [path, stored] : documents) {
    if (!path_pattern.match(path)) continue;
    ++document_count;
    find_lost_keys(stored, GetParam().rewrite(stored), "", lost_keys);
  }
  EXPECT_GT(document_count, 0);
  EXPECT_THAT(lost_keys, testing::ContainerEq(GetParam().unread_keys));
}

INSTANTIATE_TEST_SUITE_P(e038650, ReleasedRecord, testing::ValuesIn(kRecordTypes),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace referee
