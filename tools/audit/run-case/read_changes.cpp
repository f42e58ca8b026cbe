#include "read_changes.hpp"

#include <set>

#include "aliases.hpp"
#include "captured_results.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {

void request_read_changes(const ReadChangeRequest& request, system::SandboxJob& job) {
  std::string& files = job.files["/canary/files"];
  for (const std::string& path : request.files) files += fmt::format("{}/{}\n", kSandboxWorkDirectory, path);
  std::string& variables = job.files["/canary/variables"];
  for (const auto& names : request.variable_lists) variables += join(names, "\t") + "\n";
  std::string& ranges = job.files["/canary/protected"];
  for (const auto& [low, high] : request.protected_ranges) ranges += fmt::format("{}\t{}\n", low, high);
  job.files["/canary/result_column_pattern"] = fmt::format("{}\n", kResultColumnPattern);
}

std::vector<DataChange> load_read_changes(const Directory& captures, const Inventory& source) {
  constexpr std::size_t kMaxChangeCount = 2000;
  std::vector<DataChange> changes;
  std::set<std::pair<std::string, std::string>> reported_columns;
  std::uint64_t remaining_bytes = std::uint64_t{4} << 20;
  visit_lines(captures, "changes", remaining_bytes, [&](std::string_view line) {
    auto change = try_parse_line<DataChange>(line);
    if (!change || source.find(change->file) == nullptr || changes.size() == kMaxChangeCount) return;
    change->column = truncate_utf8(change->column, 200);
    if (reported_columns.emplace(change->file, change->column).second) changes.push_back(std::move(*change));
  });
  return changes;
}

}  // namespace referee::audit
