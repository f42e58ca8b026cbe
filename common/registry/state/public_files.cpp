#include "registry/state/public_files.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::registry {

std::optional<std::vector<std::string>> list_files_awaiting_consent(const Registry& registry,
                                                                    const Submission& submission) {
  constexpr std::array kOpenStatuses{status::kAwaitingReview, status::kReviewing, status::kReviewReady};
  if (!submission.is_stored() || submission.registration_consent.value_or(false) ||
      !std::ranges::contains(kOpenStatuses, submission.status))
    return std::nullopt;
  // The commit has no parent, so it adds every file.
  std::vector<std::string> paths;
  for (auto& file :
       registry.get_forge().fetch_state_trees(submission.commit).list_differences(submission.commit))
    paths.push_back(std::move(file.path));
  return paths;
}

std::vector<std::string> describe_public_files(std::span<const std::string> paths) {
  std::vector<std::string> lines{fmt::format("With consent, registration publishes {}, permanently:",
                                             format_count(paths.size(), "file"))};
  for (const auto& path : paths) lines.push_back("  " + escape_control_characters(path));
  return lines;
}

}  // namespace referee::registry
