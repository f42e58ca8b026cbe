#include <algorithm>

#include "audit/matching/infer.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/yaml/write.hpp"

namespace referee::audit {
namespace {

Json to_claims_file_entry(const Claim& claim) {
  Json entry = Json::make_object({{"id", claim.id}, {"where", to_json(claim.location)}});
  entry = merge_objects(entry, select_members(to_json(claim.model), {"data", "method", "variant", "formula",
                                                                     "weights", "cluster"}));
  entry.set("term", to_json(claim.term));
  if (claim.vcov != Vcov::iid) entry.set("vcov", to_json(claim.vcov));
  if (claim.rounding != paper::Rounding::nearest) entry.set("rounding", to_json(claim.rounding));
  const Json conventions = to_json(claim.conventions);
  for (const auto& key : get_keys(claim.conventions.list_non_default())) entry.set(key, conventions[key]);
  entry.set("reported", to_json(claim.reported));
  for (const auto& key : get_keys(entry.get_members())) {
    if (entry[key].is_null() ||
        (claim.model.method.empty() && std::ranges::contains(std::array{"data", "method", "formula"}, key)))
      entry.erase(key);
  }
  return entry;
}

}  // namespace

std::string format_claims_file(const Matches& matches, const Claims& declared,
                               const std::optional<Command>& plan) {
  std::string text =
      "# Inferred by referee. Check it, and keep it in the package or give it with --claims.\n"
      "# Data under run/captured/ are the rows that the run gives that model, so only `audit` has them.\n"
      "# For `verify`, name your data file instead, and write formula, term, cluster and weights in its "
      "columns.\n";
  if (declared.paper) {
    text += fmt::format(
        "# While `inferred` is true, `audit` infers the claims again. Remove it to declare the claims "
        "below.\n"
        "inferred: true\npaper: {}\npaper_sha256: \"{}\"\n",
        format_yaml_scalar(declared.paper->name), declared.paper->sha256);
  }
  if (plan) {
    Json run = Json::make_object({{"command", to_json(plan->command)}});
    if (plan->cwd) run.set("cwd", *plan->cwd);
    if (!plan->later_steps.empty()) run.set("then", to_json(plan->later_steps));
    text += fmt::format("run: {}\n", format_yaml_flow(run));
  }
  text += "claims:\n";
  for (std::size_t i = 0; i < matches.claims.size(); ++i) {
    const Inference& inference = matches.inferences[i];
    const auto reason = inference.problem                    ? inference.problem
                        : matches.claims[i].reported.empty() ? "Add what the paper prints."
                        : inference.label_conflict           ? inference.label_conflict
                                                             : inference.unverifiable_reason;
    text += fmt::format("  # {}\n", escape_control_characters(reason.value_or(inference.call)));
    std::string_view prefix = "- ";
    const Json entry = to_claims_file_entry(matches.claims[i]);
    for (const auto& [key, value] : entry.get_members())
      text += fmt::format("  {}{}{}: {}\n", reason ? "# " : "", std::exchange(prefix, "  "), key,
                          format_yaml_flow(value));
  }
  return text;
}

}  // namespace referee::audit
