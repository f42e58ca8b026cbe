#include "audit_status.hpp"

#include <algorithm>

namespace referee {

Json summarize_ledger(const Json& ledger) {
  const bool has_inferred_claims = std::ranges::any_of(
      ledger["claims"].get_items(), [](const Json& claim) { return !claim["inferred"].is_null(); });
  const bool has_failed_model_call =
      std::ranges::any_of(ledger["timeline"].get_items(),
                          [](const Json& event) { return event["title"] == "No live model answered"; });
  const bool needs_installation =
      std::ranges::any_of(ledger["run"]["missing"].get_items(), [](const Json& group) {
        return group["reason"].is_null() && group["install"].get_string().contains("--install-dependencies");
      });
  return Json::make_object({{"id", ledger["id"]},
                            {"state", "finished"},
                            {"title", ledger["title"]},
                            {"verdict", ledger["verdict"]},
                            {"hasInferredClaims", has_inferred_claims},
                            {"hasFailedModelCall", has_failed_model_call},
                            {"needsInstallation", needs_installation}});
}

}  // namespace referee
