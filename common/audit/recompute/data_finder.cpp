#include "audit/recompute/data_finder.hpp"

#include "audit/schema/canary.hpp"
#include "audit/schema/capture.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

data::DataFile find_data(const Tree& source, const RelativePath& path) {
  const Inventory& inventory = source.get_inventory();
  if (const FileRecord* file = inventory.find(path.str()))
    return {path.str(), file->bytes, [&source, file] { return source.open_stream(*file); }};
  if (const SkippedEntry* skipped = inventory.find_skipped_ancestor(path.str())) {
    throw make_input_error(
        "data.skipped", fmt::format("`{}` was left out of the package: {}", skipped->path, skipped->reason),
        "put the data file itself there");
  }
  std::vector<std::string> candidates;
  for (const auto& file : inventory.files) {
    if (get_lowercase_extension(file.path.str()) == get_lowercase_extension(path.str()))
      candidates.push_back(file.path.str());
  }
  throw make_input_error("data.missing", fmt::format("the data file `{}` is not in the package", path),
                         candidates.empty() ? "add it" : format_suggestion(path.str(), candidates));
}

}  // namespace

DataFinder make_data_finder(provenance::Packet& packet, RunFiles run) {
  return [&packet, run, trees = std::make_shared<std::map<std::string, Tree>>()](const RelativePath& path) {
    const auto get_tree = [&](const std::string& name) -> const Tree& {
      const auto cached = trees->find(name);
      return cached != trees->end() ? cached->second
                                    : trees->emplace(name, packet.open_tree(name)).first->second;
    };
    if (is_captured({.data = path})) {
      if (!packet.contains(run.get_models_path()))
        throw make_input_error(
            "data.missing",
            fmt::format("`{}` has the rows that the author's run gives its model, and there was no run",
                        path),
            "use `referee audit`, or name a data file");
      return find_data(get_tree(run.get_captured_directory()),
                       RelativePath(path.str().substr(kCapturedPrefix.size())));
    }
    const std::string changed(CanaryPlan::kChangedDataDirectory);
    return find_data(
        get_tree(run.name == kCanaryRun.name && get_tree(changed).get_inventory().find(path.str()) != nullptr
                     ? changed
                     : "source"),
        path);
  };
}

}  // namespace referee::audit
