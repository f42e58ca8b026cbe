#include "registry/state/queue.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "registry/state/alerts.hpp"

namespace referee::registry {
namespace {

constexpr std::string_view kIndexPath = "index/open.json";
constexpr std::int64_t kRebuildSeconds = std::int64_t{7} * 24 * 3600;
constexpr auto kFinalStatuses = std::to_array<std::string_view>(
    {status::kChangesRequired, status::kPreflightFailed, status::kVerificationFailed,
     status::kVerificationError, status::kReviewFailed, status::kPaused, status::kWithdrawn,
     "dispatch-lost"});

struct QueueIndexFields {
  Json schema_version;
  std::optional<Instant> rebuilt_at;
  std::optional<Instant> rebuild_after;
  std::vector<std::string> ids;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("rebuilt_at", rebuilt_at),
                 JsonField("rebuild_after", rebuild_after), JsonField("open", ids))
};

struct QueueIndex {
  // A missing or malformed `file` gives an empty index that is due for a rebuild.
  explicit QueueIndex(const std::optional<StoredFile>& file) {
    document.set(&QueueIndexFields::schema_version, 1);
    if (!file) return;
    stored = StoredJson{.revision = file->revision};
    try {
      JsonDocument<QueueIndexFields> parsed(parse_json(file->bytes, kIndexPath));
      from_json<OpenSubmissions>(parsed.get_json(), kIndexPath);
      const std::set<std::string> unique_ids(parsed->ids.begin(), parsed->ids.end());
      if (parsed->schema_version == 1 && unique_ids.size() == parsed->ids.size())
        document = std::move(parsed);
    } catch (const Error& error) {
      log_message("the queue's index is damaged, so all the records are read: " + error.summary);
    }
  }

  [[nodiscard]] bool is_rebuild_due(Instant now) const {
    return document->rebuild_after.value_or(now) <= now;
  }

  std::optional<StoredJson> stored;
  JsonDocument<QueueIndexFields> document;
};

QueueIndex read_live_index(const Registry& registry) {
  return QueueIndex(registry.get_forge().read_file_at(Repo::state, kMainBranch, RelativePath(kIndexPath)));
}

bool is_finished(const Profile& profile, const Submission& submission) {
  if (!list_unsent_alerts(submission).empty()) return false;
  if (!submission.registered_entry) return std::ranges::contains(kFinalStatuses, submission.status);
  return submission.is_stored() || !profile.github.archive_owner || submission.source_star;
}

struct QueueScan {
  Queue queue;
  std::vector<std::string> retained_ids;
  std::vector<std::string> dropped_ids;
};

QueueScan scan_submissions(const Registry& registry, const StateSnapshot& state,
                           std::span<const std::string> names, bool include_finished = false) {
  std::vector<std::unique_ptr<Submission>> open(names.size());
  std::vector<std::unique_ptr<Error>> errors(names.size());
  state.read_submissions(
      names,
      [&](std::size_t i, Submission submission) {
        if (include_finished || !is_finished(registry.get_profile(), submission))
          open[i] = std::make_unique<Submission>(std::move(submission));
      },
      [&](std::size_t i, const Error& error) { errors[i] = std::make_unique<Error>(error); });
  QueueScan result;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (open[i]) result.queue.open.push_back(std::move(*open[i]));
    if (errors[i]) result.queue.errors.push_back(*errors[i]);
    if (SubmissionId::parse(names[i]))
      (open[i] || errors[i] ? result.retained_ids : result.dropped_ids).push_back(names[i]);
  }
  std::ranges::sort(result.queue.open, {}, [](const Submission& submission) {
    return std::tie(submission.created_at, submission.id.str());
  });
  return result;
}

// The index and the states are read from one commit, so store_index() fails if a submission was queued since.
class QueueSnapshot {
 public:
  QueueSnapshot(const Registry& registry, bool rebuild)
      : registry_(registry),
        state_(registry.take_snapshot(rebuild)),
        index_(state_.read_files_at(std::array{RelativePath(kIndexPath)}).front()),
        now_(registry.get_profile().get_current_time()),
        is_full_scan_(rebuild || index_.is_rebuild_due(now_)),
        scan(scan_submissions(registry, state_,
                              is_full_scan_ ? state_.list_directory("submissions") : index_.document->ids)) {}

  [[nodiscard]] bool store_index() const {
    if (!is_full_scan_ && scan.dropped_ids.empty()) return true;
    auto document = index_.document;
    if (is_full_scan_) {
      document.set(&QueueIndexFields::rebuilt_at, now_);
      document.set(&QueueIndexFields::rebuild_after,
                   Instant::from_unix_seconds(now_.to_unix_seconds() + kRebuildSeconds));
    }
    document.set(&QueueIndexFields::ids, scan.retained_ids);
    StateChange change({}, now_);
    change.write_document(RelativePath(kIndexPath), document.get_json(), index_.stored);
    if (!registry_.get_forge().write_state(change.writes,
                                           is_full_scan_ ? "Rebuild the queue" : "Prune the queue"))
      return false;

    // A submission that was retried since the snapshot was still listed, so its retry did not write the
    // index.
    const std::set<std::string> listed(index_.document->ids.begin(), index_.document->ids.end());
    std::vector<std::string> removed = scan.dropped_ids;
    std::erase_if(removed, [&](const std::string& id) { return !listed.contains(id); });
    if (!removed.empty())
      ensure_queued(registry_, scan_submissions(registry_, registry_.take_snapshot(), removed).retained_ids);
    return true;
  }

 private:
  const Registry& registry_;
  StateSnapshot state_;
  QueueIndex index_;
  Instant now_;
  bool is_full_scan_;

 public:
  QueueScan scan;
};

}  // namespace

Queue read_queue(const Registry& registry) { return std::move(QueueSnapshot(registry, false).scan.queue); }

Queue refresh_queue(const Registry& registry) {
  QueueSnapshot snapshot(registry, false);
  if (!snapshot.store_index())
    log_message("the queue's index changed meanwhile, and is left for the next pass");
  return std::move(snapshot.scan.queue);
}

Queue rebuild_queue(const Registry& registry) {
  QueueSnapshot snapshot(registry, true);
  if (!snapshot.store_index())
    throw make_retryable_error(
        "queue.stale",
        fmt::format("{} changed while it was being rebuilt, and was not overwritten", kIndexPath),
        "run the command again");
  if (read_live_index(registry).is_rebuild_due(registry.get_profile().get_current_time()))
    throw make_retryable_error(
        "queue.lost",
        fmt::format("{} in the state repository is missing or outdated after it was rebuilt", kIndexPath),
        "run the command again");
  return std::move(snapshot.scan.queue);
}

Queue read_all_submissions(const Registry& registry) {
  const StateSnapshot state = registry.take_snapshot(true);
  return std::move(scan_submissions(registry, state, state.list_directory("submissions"), true).queue);
}

ExitCode for_each_submission(const Queue& queue, std::string_view tool,
                             const std::function<void(const Submission&)>& step) {
  bool failed = !queue.errors.empty();
  for (const auto& error : queue.errors) report_error(tool, error, false);
  for (const auto& submission : queue.open) {
    try {
      step(submission);
    } catch (const Error& error) {
      report_error(fmt::format("{} {}", tool, submission.id), error, false);
      failed = true;
    }
  }
  return failed ? ExitCode::negative : ExitCode::ok;
}

void add_to_queue_index(const Registry& registry, std::span<const std::string> ids, StateChange& change) {
  QueueIndex index = read_live_index(registry);
  auto queued_ids = index.document->ids;
  for (const auto& id : ids) {
    if (!std::ranges::contains(queued_ids, id)) queued_ids.push_back(id);
  }
  if (queued_ids.size() == index.document->ids.size()) return;
  index.document.set(&QueueIndexFields::ids, queued_ids);
  change.write_document(RelativePath(kIndexPath), index.document.get_json(), index.stored);
}

void ensure_queued(const Registry& registry, std::span<const std::string> ids) {
  constexpr int kMaxWriteAttempts = 50;
  if (ids.empty()) return;
  for (int attempt = 0; attempt < kMaxWriteAttempts; ++attempt) {
    StateChange change({}, registry.get_profile().get_current_time());
    add_to_queue_index(registry, ids, change);
    if (change.writes.empty() ||
        registry.get_forge().write_state(change.writes, "Queue " + format_truncated_list(ids)))
      return;
  }
  throw make_retryable_error(
      "registry.contended",
      fmt::format("writing {} conflicted with another write {} times", kIndexPath, kMaxWriteAttempts),
      "referee rebuild-queue");
}

}  // namespace referee::registry
