#include "admission.hpp"
#include "core/base/text.hpp"
#include "provenance/exclusion/policy.hpp"
#include "registry/entry/proof_source.hpp"
#include "registry/forge/sources.hpp"
#include "registry/state/registry.hpp"

namespace referee::audit {
namespace {

// For a commit in the submitter's own repository: deletes the excluded files from its checkout.
Inventory remove_excluded_files(provenance::Stage& stage, const Directory& checkout, Inventory inventory) {
  const Inventory admitted = provenance::list_admitted_files(checkout, {});
  if (admitted.skipped.empty()) return inventory;
  for (const SkippedEntry& entry : admitted.skipped) {
    remove_tree(checkout.get_path() / entry.path);
    stage.log_event("Left out " + entry.path, entry.reason, provenance::EventStatus::warning);
  }
  Inventory remaining = make_inventory(checkout);
  remaining.skipped = std::move(inventory.skipped);
  remaining.skipped.append_range(admitted.skipped);
  return remaining;
}

void pin_source(const registry::Registry& registry, provenance::Stage& stage) {
  const Json report = stage.load<Json>(review::MechanicalReport::kFile);
  const auto verified = from_json<review::MechanicalReport>(report, review::MechanicalReport::kFile).source;
  const registry::Source source{{verified.repository, verified.commit},
                                stage.load<Json>(review::VerificationRun::kFile)["forge"] == "local"};
  TemporaryDirectory contents = stage.make_temporary_directory();
  const Directory directory(contents.get_path());
  auto skipped = registry::fetch_source(registry.get_forge(), registry.get_profile(), source,
                                        registry.get_cache_directory(), registry::FetchDepth::shallow)
                     .check_out(verified.commit, directory, {});
  Inventory inventory = make_inventory(directory);
  inventory.skipped = std::move(skipped);
  if (verified.tree_sha256 && inventory.tree_sha256 != verified.tree_sha256) {
    throw make_setup_error(
        "source.not_verified",
        fmt::format("the files of commit {} are not those that were verified", verified.commit),
        "submit the source again");
  }
  if (source.is_stored) {
    provenance::require_publishable(directory);
  } else {
    inventory = remove_excluded_files(stage, directory, std::move(inventory));
  }
  if (report["ledger"].is_null())
    registry::check_proof_source(
        read_lenient<registry::ReportFields>(report),
        Tree(directory.get_path(), "source/", inventory, [](const auto&, const auto&) {}));
  stage.log_event(fmt::format("Pinned {} of {}@{:.12}", format_count(inventory.files.size(), "file"),
                              verified.repository, verified.commit.str()));
  stage.write_tree("source", inventory, std::move(contents));
}

void pin_policy(const registry::Registry& registry, const review::ReviewRequest& request,
                provenance::Stage& stage) {
  TemporaryDirectory contents = stage.make_temporary_directory();
  const Directory directory(contents.get_path());
  static_cast<void>(registry.get_forge()
                        .fetch_commit(registry::Repo::policy, request.policy_commit)
                        .check_out(request.policy_commit, directory, {}));
  stage.log_event(fmt::format("Pinned the policy at {:.12}", request.policy_commit.str()));
  stage.write_tree("policy", make_inventory(directory), std::move(contents));
}

}  // namespace

void admit_submission(const Args& args, provenance::Stage& stage) {
  const auto request = stage.load<review::ReviewRequest>();
  const registry::Registry registry(args, request.registry);
  pin_source(registry, stage);
  pin_policy(registry, request, stage);
}

}  // namespace referee::audit
