#include "registry/state/registry.hpp"

#include "core/base/parallel.hpp"
#include "core/fs/cache.hpp"
#include "core/hash/sha256.hpp"
#include "registry/github_forge/github_forge.hpp"
#include "registry/palomar/entry_format.hpp"
#include "registry/state/alerts.hpp"

namespace referee::registry {
namespace {

constexpr int kMaxCommitAttempts = 50;

RelativePath get_state_path(const SubmissionId& id) {
  return RelativePath(fmt::format("submissions/{}/state.json", id));
}

std::optional<StoredJson> parse_stored_file(const std::optional<StoredFile>& file, const RelativePath& path) {
  return file ? std::optional(StoredJson{parse_json(file->bytes, path.str()), file->revision}) : std::nullopt;
}

std::optional<StoredFile> read_stored_file(const system::GitRepository& repository, const CommitId& commit,
                                           const RelativePath& path) {
  const auto blob = repository.find_blob(commit, path);
  return blob ? std::optional(StoredFile{repository.read_blob(*blob), *blob}) : std::nullopt;
}

Submission parse_submission(std::optional<StoredJson> stored, const SubmissionId& id) {
  if (!stored)
    throw make_setup_error("submission.unknown", fmt::format("the registry has no submission {}", id),
                           "check the id that `submit` printed");
  const std::string path = get_state_path(id).str();
  auto submission = Submission::from_document(std::move(stored->document), path);
  if (submission.id != id)
    throw make_setup_error("registry.damaged",
                           fmt::format("{} is the record of submission {}", path, submission.id),
                           "restore it");

  submission.revision = stored->revision;
  return submission;
}

}  // namespace

RelativePath get_review_path(const SubmissionId& id) {
  return RelativePath(fmt::format("submissions/{}/review.json", id));
}

std::vector<std::optional<StoredFile>> StateSnapshot::read_files_at(
    std::span<const RelativePath> paths) const {
  if (forge_ != nullptr) forge_->fetch_state_blobs(repository_, commit_, paths);
  std::vector<std::optional<StoredFile>> files;
  for (const auto& path : paths) files.push_back(read_stored_file(repository_, commit_, path));
  return files;
}

void StateSnapshot::read_submissions(std::span<const std::string> names,
                                     const std::function<void(std::size_t, Submission)>& on_success,
                                     const std::function<void(std::size_t, const Error&)>& on_error) const {
  std::vector<RelativePath> paths;
  for (const auto& name : names) {
    if (const auto id = SubmissionId::parse(name)) paths.push_back(get_state_path(*id));
  }
  if (forge_ != nullptr) forge_->fetch_state_blobs(repository_, commit_, paths);
  parallel_for(names.size(), [&](std::size_t i) {
    try {
      const SubmissionId id(names[i]);
      const RelativePath path = get_state_path(id);
      on_success(i,
                 parse_submission(parse_stored_file(read_stored_file(repository_, commit_, path), path), id));
    } catch (const Error& error) {
      on_error(i, error);
    }
  });
}

Registry::Registry(const Args& args, const std::optional<std::string>& fallback)
    : profile_(load_profile(find_profile(args.get_registry_path(fallback)))),
      cache_directory_(profile_.forge == ForgeKind::github ? core::get_cache_directory("git")
                                                           : absolute(args.get_work_directory() / ".cache")),
      forge_(profile_.forge == ForgeKind::github ? open_github_forge(profile_, cache_directory_)
                                                 : open_local_forge(profile_)) {}

CommitId Registry::resolve_main(Repo repo) const {
  if (const auto commit = forge_->resolve_ref(repo, get_branch_ref(kMainBranch))) return *commit;
  throw make_setup_error("registry.damaged",
                         fmt::format("{} has no main branch", forge_->get_remote(repo).url),
                         "restore it from a backup");
}

StateSnapshot Registry::take_snapshot(bool prefetch_all) const {
  return {*forge_, resolve_main(Repo::state), prefetch_all};
}

const EntryFormat& Registry::get_entry_format() const {
  return profile_.format == FormatKind::palomar ? get_palomar_format() : get_native_format();
}

Database Registry::open_database() const {
  const CommitId commit = resolve_main(Repo::database);
  return {commit, get_entry_format(), [this, commit](const RelativePath& path) {
            auto file = forge_->read_file_at(Repo::database, commit.str(), path);
            return file ? std::optional(std::move(file->bytes)) : std::nullopt;
          }};
}

std::optional<StoredJson> Registry::read_document(Repo repo, const RelativePath& path,
                                                  std::string_view ref) const {
  return parse_stored_file(forge_->read_file_at(repo, ref, path), path);
}

bool Registry::has_submission(const SubmissionId& id) const {
  return forge_->read_file_at(Repo::state, kMainBranch, get_state_path(id)).has_value();
}

Submission Registry::load_submission(const SubmissionId& id) const {
  return parse_submission(read_document(Repo::state, get_state_path(id)), id);
}

ReviewDocument Registry::load_delivered_review(const Submission& submission) const {
  if (!submission.review_sha256) {
    throw make_setup_error(
        "review.not_delivered",
        fmt::format("submission {} is {} and has no delivered review", submission.id, submission.status),
        fmt::format("review it with `referee run --submission {}`, then deliver with --apply",
                    submission.id));
  }
  const auto stored = read_document(Repo::state, get_review_path(submission.id));
  if (stored && compute_document_digest(stored->document) == submission.review_sha256)
    return ReviewDocument(stored->document);
  if (this->load_submission(submission.id).revision != submission.revision) {
    throw make_retryable_error(
        "registry.contended",
        fmt::format("submission {} changed while its review was being read", submission.id),
        "run the command again");
  }
  throw make_setup_error(
      "review.digest_mismatch",
      fmt::format("{} is not the review that was delivered", get_review_path(submission.id)),
      "deliver the review again");
}

CommitId Registry::resolve_policy(const std::string& ref) const {
  if (const auto commit = forge_->resolve_ref(Repo::policy, ref)) return *commit;
  throw make_setup_error("policy.unknown_ref", fmt::format("the policy repository has no `{}`", ref),
                         "give a branch, tag or commit with --policy-ref");
}

RelativePath Registry::get_rubric_path(const Submission& submission, llm::EngineKind engine) const {
  const std::string kind = submission.kind.value_or("proof");
  if (const auto rubrics = profile_.rubrics.find(kind); rubrics != profile_.rubrics.end()) {
    const auto& [checklist, model] = rubrics->second;
    if (checklist && (engine == llm::EngineKind::checklist || !model)) return *checklist;
    if (model) return *model;
  }
  throw make_setup_error("rubric.none", fmt::format("the registry has no rubric for a {}", kind),
                         "name one with --rubric, or add it to the profile");
}

void Registry::add_submission(const SubmissionId& id, const StateChange& change) const {
  profile_.require_writes_allowed();
  StateChange complete_change = change;
  complete_change.write_document(get_state_path(id), change.get_state(), std::nullopt);
  for (int attempt = 0; attempt < kMaxCommitAttempts; ++attempt) {
    if (forge_->write_state(complete_change.writes, "Submit " + id.str()) || has_submission(id)) return;
  }
  throw make_retryable_error(
      "registry.contended",
      fmt::format("adding submission {} conflicted with another write {} times", id, kMaxCommitAttempts),
      "run the command again");
}

Submission Registry::update_submission(
    const SubmissionId& id, std::string_view action,
    const std::function<void(const Submission&, StateChange&)>& decide) const {
  for (int attempt = 0; attempt < kMaxCommitAttempts; ++attempt) {
    Submission current = load_submission(id);
    StateChange change(current.document, profile_.get_current_time());
    decide(current, change);
    if (profile_.zulip) raise_alert_if_blocked(current, change);
    if (change.writes.empty() && change.get_state() == current.document) return current;
    profile_.require_writes_allowed();
    if (change.get_state() != current.document)
      change.write_document(get_state_path(id), change.get_state(), StoredJson{.revision = current.revision});
    if (forge_->write_state(change.writes, fmt::format("{} {}", action, id)))
      return parse_submission(StoredJson{change.get_state()}, id);
  }
  throw make_retryable_error(
      "registry.contended",
      fmt::format("updating submission {} conflicted with another write {} times", id, kMaxCommitAttempts),
      "run the command again");
}

}  // namespace referee::registry
