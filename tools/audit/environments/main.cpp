#include <set>

#include "audit/dependencies/layer_cache.hpp"
#include "core/base/instant.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "environments",
    .summary =
        "List the environments that --install-dependencies has cached, or prune them. One that is in use "
        "stays.",
    .example = "referee environments prune --unused-days 7",
    .options = {{"ACTION", "", "list (default) or prune"},
                {"--unused-days", "DAYS",
                 "Prune the layers and downloads that nothing has used for this long (default: 30)"},
                {"--all", "", "Prune them however recent"}},
};

std::uint64_t measure_directory(const Path& directory) {
  std::uint64_t bytes = 0;
  std::set<std::uint64_t> inodes;
  Directory(directory).walk([&](const DirectoryEntry& entry) {
    if (inodes.insert(entry.inode).second) bytes += entry.disk_bytes;
    return true;
  });
  return bytes;
}

ExitCode list_layers(const Args& args, const LayerCache& cache) {
  Json layers = Json::make_array();
  std::string text;
  for (const SafeName& key : cache.list_keys()) {
    const auto last_use = std::chrono::file_clock::to_sys(cache.get_last_use(key));
    const Instant used_at = Instant::from_unix_seconds(
        std::chrono::system_clock::to_time_t(std::chrono::time_point_cast<std::chrono::seconds>(last_use)));
    const auto record = cache.read_record(key);
    const std::string summary = record ? record->summary : "unfinished";
    const std::uint64_t bytes = record ? measure_directory(cache.get_path() / key.str()) : 0;
    layers.push_back(Json::make_object(
        {{"key", key}, {"bytes", bytes}, {"last_used", used_at.str()}, {"summary", summary}}));
    text += fmt::format("{:<24}  {:>8}  {}  {}\n", key.str(), format_bytes(bytes), used_at.format_date(),
                        escape_control_characters(summary));
  }
  const std::uint64_t download_bytes = measure_directory(cache.get_download_directory());
  text += fmt::format("{}, and {} of downloads, in {}\n", format_count(layers.get_items().size(), "layer"),
                      format_bytes(download_bytes), cache.get_path().native());
  args.print_result(
      Json::make_object(
          {{"directory", cache.get_path().native()}, {"layers", layers}, {"download_bytes", download_bytes}}),
      text);
  return ExitCode::ok;
}

ExitCode prune_layers(const Args& args, const LayerCache& cache) {
  const std::chrono::duration<double, std::chrono::days::period> max_age(
      args.has_option("--all") ? 0 : args.get_positive_number("--unused-days", 30));
  const auto now = std::filesystem::file_time_type::clock::now();
  std::vector<SafeName> removed;
  std::vector<SafeName> in_use;
  for (const SafeName& key : cache.list_keys()) {
    if (now - cache.get_last_use(key) >= max_age || !cache.read_record(key))
      (cache.remove_layer(key) ? removed : in_use).push_back(key);
  }
  // A build links the files that it needs, and downloads one that has gone.
  for (const auto& entry : std::filesystem::directory_iterator(cache.get_download_directory())) {
    std::error_code ignored_error;
    if (entry.is_regular_file(ignored_error) && now - entry.last_write_time(ignored_error) >= max_age)
      remove_tree(entry.path());
  }
  args.print_result(
      Json::make_object({{"removed", to_json(removed)}, {"in_use", to_json(in_use)}}),
      fmt::format("Removed {}; {} in use.\n", format_count(removed.size(), "layer"), in_use.size()));
  return ExitCode::ok;
}

ExitCode run(const Args& args) {
  const bool is_pruning = args.get_choice("ACTION", {"list", "prune"}, "list") == "prune";
  if (!is_pruning && (args.has_option("--all") || args.has_option("--unused-days")))
    throw make_setup_error("usage.invalid", "--all and --unused-days are options of `prune`",
                           "write `referee environments prune`");
  const LayerCache cache;
  return is_pruning ? prune_layers(args, cache) : list_layers(args, cache);
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
