#include "audit/verdict/derive_ledger.hpp"

#include <algorithm>
#include <set>

#include "audit/schema/request.hpp"
#include "audit/verdict/account.hpp"
#include "audit/verdict/collect_evidence.hpp"
#include "audit/verdict/decide.hpp"
#include "audit/verdict/exhibits.hpp"
#include "audit/verdict/fixes.hpp"
#include "audit/verdict/number_evidence.hpp"
#include "audit/verdict/summary.hpp"
#include "core/hash/sha256.hpp"

namespace referee::audit {
namespace {

SourceSummary summarize_source(const Inventory& source, const Claims& claims) {
  constexpr std::size_t kMaxSkippedEntries = 100;
  SourceSummary summary{.tree_sha256 = source.tree_sha256,
                        .file_count = source.files.size(),
                        .byte_count = source.get_total_bytes(),
                        .skipped = source.skipped,
                        .claims = claims.declared_in,
                        .paper = claims.paper,
                        .are_claims_outdated = claims.is_outdated};
  summary.skipped.resize(std::min(summary.skipped.size(), kMaxSkippedEntries));
  std::set<std::string> paths;
  for (const auto& claim : claims.claims) paths.insert(claim.model.data.str());
  for (const auto& path : paths) {
    if (const FileRecord* file = source.find(path))
      summary.data.push_back({.name = path, .sha256 = file->sha256});
  }
  return summary;
}

Environment describe_environment(const Platform& platform, const std::optional<Run>& run) {
  // The recomputation ignores locale and time zone; a run has those that the sandbox gave it.
  auto variables = run ? run->variables : std::map<std::string, std::string>{};
  variables.insert({{"LC_ALL", "C"}, {"TZ", "UTC"}});
  Environment environment{
      .platform = fmt::format("{}, {}, {}", platform.system, platform.kernel, platform.architecture),
      .locale = variables["LC_ALL"],
      .time_zone = variables["TZ"],
      .lockfiles = platform.lockfiles};
  if (run) environment.runtimes = run->runtimes;
  environment.runtimes["referee"] = platform.referee;
  return environment;
}

// Returns the paper's reading with the proposed results appended, and records both in `ledger`.
paper::PaperReading add_paper_findings(Ledger& ledger, provenance::Packet& packet) {
  const bool has_paper = packet.contains(paper::PaperReading::kFile);
  auto reading = has_paper ? packet.load<paper::PaperReading>() : paper::PaperReading();
  const auto proposed =
      packet.contains(ProposedResults::kFile) ? packet.load<ProposedResults>() : ProposedResults();
  reading.results.append_range(proposed.results);
  if (!has_paper) return reading;
  ledger.paper = {reading.paper, reading.results, proposed.rejection_reasons};
  if (proposed.call) ledger.llm_calls["propose-claims"] = *proposed.call;
  return reading;
}

void add_run(Ledger& ledger, provenance::Packet& packet, const RunOutput& first) {
  ledger.run = first.run;
  for (const auto& model : first.captures.models) ledger.captured_calls.push_back(model.call);
  if (packet.contains(CanaryPlan::kFile)) ledger.canary_changes = packet.load<CanaryPlan>().changes;
  if (packet.contains(kCanaryRun.get_record_path()))
    ledger.canary_changes.append_range(packet.load<Run>(kCanaryRun.get_record_path()).read_changes);
  const auto proposal = packet.load<Proposal>();
  if (proposal.call) ledger.llm_calls["investigate"] = *proposal.call;
  ledger.plan = {proposal.plan, proposal.reason, proposal.data, packet.load<Approval>().reason};
  if (packet.contains(kSuppliedBundleFile))
    ledger.source.bundle_sha256 = compute_sha256(packet.read_file(kSuppliedBundleFile));
}

std::map<std::string, std::uint64_t> count_verdicts(std::span<const JudgedClaim> claims) {
  std::map<std::string, std::uint64_t> counts;
  for (const auto& name : list_enum_names<Verdict>()) counts[name] = 0;
  for (const auto& claim : claims) ++counts[std::string(get_enum_name(claim.verdict))];
  return counts;
}

void record_timeline(Ledger& ledger, const provenance::Packet& packet) {
  // Each stage is identified by a file that it writes. The order is the pipeline's.
  const std::array outputs{Platform::kFile,
                           Claims::kFile,
                           ProposedResults::kFile,
                           Proposal::kFile,
                           Approval::kFile,
                           std::string_view("environment.lock.json"),
                           BuiltEnvironment::kFile,
                           Run::kFile,
                           Matches::kFile,
                           AlignedNumbers::kFile,
                           Recomputations::kFile,
                           CanaryPlan::kFile,
                           std::string_view("repeat.json"),
                           std::string_view("reseeded.json"),
                           std::string_view("canary.json"),
                           CanaryPlan::kPredictionFile,
                           std::string_view("fresh.json"),
                           std::string_view("all-columns.json"),
                           PackageInspection::kFile};
  for (const auto output : outputs) {
    const provenance::Receipt* receipt = packet.find_producer(output);
    if (receipt == nullptr) continue;
    ledger.performed_by[receipt->name] = "rules";
    ledger.timeline.append_range(receipt->events);
  }
  for (const auto& [stage, call] : ledger.llm_calls)
    ledger.performed_by[stage] = get_enum_name(call.performed_by);
  Instant last_time;
  for (const auto& event : ledger.timeline) last_time = std::max(last_time, event.time);
  ledger.performed_by["judge"] = "rules";
  ledger.timeline.push_back(
      {.time = last_time,
       .stage = "judge",
       .status = is_passing(ledger.verdict) ? provenance::EventStatus::done : provenance::EventStatus::failed,
       .title = fmt::format("Verdict: {}", get_enum_name(ledger.verdict)),
       .detail = ledger.summary});
}

}  // namespace

Ledger derive_ledger(provenance::Packet& packet) {
  const auto request = packet.load<AuditRequest>();
  const auto claims = packet.load<Claims>();

  Ledger ledger{.mode = request.mode,
                .title = claims.title,
                .source = summarize_source(packet.open_tree("source").get_inventory(), claims)};

  std::optional<RunOutput> first;
  if (request.mode == Mode::audit) first.emplace(packet, kFirstRun);
  auto claim_evidence = collect_evidence(packet, first ? &*first : nullptr);
  if (first) {
    add_rerun_evidence(packet, *first, claim_evidence);
    add_run(ledger, packet, *first);
  }
  ledger.environment = describe_environment(packet.load<Platform>(), ledger.run);
  if (packet.contains(BuiltEnvironment::kFile))
    ledger.environment.libraries = {packet.load<BuiltEnvironment>().libraries};
  if (packet.contains(provenance::BuildRecord::kFile))
    ledger.build = packet.load<provenance::BuildRecord>().build;
  const paper::PaperReading reading = add_paper_findings(ledger, packet);
  add_paper_evidence(reading, claim_evidence);
  const auto alignments =
      first ? collect_alignment_evidence(packet, first->run, reading) : AlignmentEvidenceMap();
  add_alignment_evidence(alignments, claim_evidence);

  paper::Paper paper;
  if (packet.contains(paper::Paper::kTextFile)) paper.text = packet.read_file(paper::Paper::kTextFile);
  account_for_numbers(paper, reading, claim_evidence, alignments, packet.contains(Matches::kFile), ledger);
  if (packet.contains(AlignedNumbers::kFile))
    add_deposited_comparisons(packet.load<AlignedNumbers>().deposited, ledger);
  ledger.verdict = decide_audit_verdict(ledger.claims, ledger.run);
  ledger.verdict_counts = count_verdicts(ledger.claims);
  ledger.summary = summarize_audit(ledger);
  auto inspection =
      packet.contains(PackageInspection::kFile) ? packet.load<PackageInspection>() : PackageInspection();
  ledger.exhibits = {list_exhibits(ledger, inspection)};
  ledger.package_checks = {std::move(inspection.checks)};
  add_actions(ledger);
  record_timeline(ledger, packet);
  return ledger;
}

}  // namespace referee::audit
