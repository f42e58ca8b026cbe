#include "audit/peerproof/bundle.hpp"

#include <algorithm>

#include "audit/schema/request.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "provenance/exclusion/policy.hpp"

namespace referee::audit::peerproof {
namespace {

constexpr std::string_view kBundleSchema = "peerproof.reviewed-case-policy.v1";
constexpr std::string_view kHashMode = "utf8-lf-normalized-or-binary-raw-sha256";
constexpr std::string_view kBundleName = "the bundle";

std::string format_value(const Json& value) {
  return truncate_utf8(write_json(value, JsonLayout::line), 100);
}

void require_field_value(std::string_view key, const Json& value, const Json& expected) {
  if (value == expected) return;
  throw make_input_error(
      "bundle.invalid",
      fmt::format("the bundle's `{}` is {}, expected {}", key, format_value(value), format_value(expected)),
      "write a bundle with `referee bundle`");
}

}  // namespace

Digest compute_bundle_digest(std::string bytes) {
  if (!bytes.contains("\r") || !is_utf8(bytes)) return compute_sha256(bytes);
  bytes = replace_all(bytes, "\r\n", "\n");
  std::ranges::replace(bytes, '\r', '\n');
  return compute_sha256(bytes);
}

CaseBundle parse_bundle(std::string_view text) {
  const Json document = parse_json(text, kBundleName);
  require_field_value("schemaVersion", document["schemaVersion"], kBundleSchema);
  require_field_value("repository.contentHashMode", document["repository"]["contentHashMode"], kHashMode);
  require_field_value("review.signature", document["review"]["signature"], Json());
  if (const Json& status = document["review"]["status"]; !status.is_null() && status != "reviewed-committed")
    throw make_input_error("bundle.unapproved",
                           fmt::format("the bundle's `review.status` is {}, expected \"reviewed-committed\"",
                                       format_value(status)),
                           "have the bundle reviewed, and then set `review.status`");
  CaseBundle bundle{from_json<decltype(CaseBundle::files)>(document["repository"]["files"], kBundleName)};
  for (const Json& plan : document["allowedPlans"].get_items()) {
    Command& command =
        bundle.plans.emplace_back(Command{from_json<std::vector<std::string>>(plan["args"], kBundleName),
                                          normalize_relative_path(plan["cwd"].get_string())});
    command.command.insert(command.command.begin(), plan["executable"].get_string());
    if (const auto timeout_milliseconds = plan["timeoutMs"].get_number())
      bundle.timeout_seconds = std::max(bundle.timeout_seconds.value_or(0), *timeout_milliseconds / 1000);
    if (!plan["then"].is_null())
      command.later_steps = from_json<decltype(command.later_steps)>(plan["then"], kBundleName);
  }
  for (const Json& rule : document["repairRules"].get_items())
    bundle.patches.push_back({from_json<RelativePath>(rule["file"], kBundleName),
                              rule["oldText"].get_string(), rule["newText"].get_string()});
  return bundle;
}

std::optional<CaseBundle> load_supplied_bundle(provenance::Packet& packet) {
  return packet.contains(kSuppliedBundleFile)
             ? std::optional(parse_bundle(packet.read_file(kSuppliedBundleFile)))
             : std::nullopt;
}

Json make_bundle_document(const CaseBundle& bundle, std::string_view title) {
  Json allowed_plans = Json::make_array();
  for (const auto& [command, cwd, later_steps] : bundle.plans) {
    Json plan = Json::make_object({{"executable", command.at(0)},
                                   {"args", to_json(std::vector(command.begin() + 1, command.end()))},
                                   {"cwd", cwd ? cwd->str() : "."}});
    if (!later_steps.empty()) plan.set("then", to_json(later_steps));
    allowed_plans.push_back(plan);
  }
  Json rules = Json::make_array();
  for (const auto& [file, before, after] : bundle.patches)
    rules.push_back(Json::make_object({{"file", file}, {"oldText", before}, {"newText", after}}));
  return Json::make_object(
      {{"schemaVersion", kBundleSchema},
       {"label", title},
       {"repository", Json::make_object({{"contentHashMode", kHashMode}, {"files", to_json(bundle.files)}})},
       {"allowedPlans", allowed_plans},
       {"repairRules", rules}});
}

void verify_bundle_files(const CaseBundle& bundle, const Directory& source, const Inventory& inventory) {
  std::vector<std::string> differences;
  for (const SkippedEntry& entry : inventory.skipped) {
    if (!provenance::is_excluded_by_policy(entry))
      differences.push_back(fmt::format("{} ({})", entry.path, entry.reason));
  }
  for (const auto& file : inventory.files) {
    const auto pinned = bundle.files.find(file.path.str());
    if (pinned == bundle.files.end()) {
      differences.push_back(file.path.str() + " was added");
    } else if (pinned->second != file.sha256) {
      std::string bytes = read_all(source.open_file(file.path), file.path.str(), file.bytes);
      if (compute_sha256(bytes) != file.sha256 || compute_bundle_digest(std::move(bytes)) != pinned->second)
        differences.push_back(file.path.str() + " was changed");
    }
  }
  for (const auto& [path, digest] : bundle.files) {
    // A pinned file that the admission policy excludes cannot affect the run.
    if (inventory.find(path) == nullptr && inventory.find_skipped_ancestor(path) == nullptr)
      differences.push_back(path + " is missing");
  }
  if (!differences.empty())
    throw make_input_error(
        "bundle.drift",
        "the package is not the one that the bundle pins: " + format_truncated_list(differences),
        "restore it, or review the change and write a new bundle");
}

}  // namespace referee::audit::peerproof
