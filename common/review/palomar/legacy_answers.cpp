#include "review/palomar/legacy_answers.hpp"

namespace referee::review {
namespace {

constexpr int kVersionWithInfoFindings = 7;

// Replaces the member `key` at the same index, because later prompts contain the members in order.
void replace_member(Json& object, std::string_view key, const Json::Member& replacement) {
  for (auto& member : *object.get_if<Json::Object>()) {
    if (member.first == key) member = replacement;
  }
}

std::string_view to_step_outcome(std::string_view verdict) {
  if (verdict == "pass") return "neutral";
  return verdict == "warn" ? "warning" : "failure";
}

class LegacyAnswerAdapter final : public AnswerAdapter {
 public:
  LegacyAnswerAdapter(int rubric_version, bool shows_info_findings)
      : has_info_findings_(rubric_version == kVersionWithInfoFindings),
        shows_info_findings_(shows_info_findings) {}

  [[nodiscard]] Json adapt_properties(const RubricStep& step, Json properties) const override {
    replace_member(properties, "outcome",
                   {"verdict", Json::make_object({{"enum", Json::make_array({"pass", "warn", "fail"})}})});
    if (!has_info_findings_) return properties;

    for (const auto* key : {"codes_checked", "internal_notes"}) properties.erase(key);
    Json& findings = *properties.find("findings");
    Json& severity = *findings.find("items")->find("properties")->find("severity");
    severity.set("enum", Json::make_array({"info", "warning", "error"}));
    if (!step.requires_declaration_coverage.value_or(false)) findings.set("minItems", 1);
    return properties;
  }

  [[nodiscard]] bool needs_conversion(const Json& answer) const override {
    return answer.find("verdict") != nullptr;
  }

  // Edits the document instead of using records, to preserve the engine's key order.
  [[nodiscard]] Json to_stored_format(const Json& answer) const override {
    Json stored = answer;
    replace_member(stored, "verdict", {"outcome", to_step_outcome(answer["verdict"].get_string())});
    if (!has_info_findings_) return stored;

    Json findings = Json::make_array();
    Json notes = Json::make_array();
    for (Json finding : answer["findings"].get_items()) {
      const bool is_info = finding["severity"] == "info";
      if (is_info && !shows_info_findings_) {
        finding.erase("severity");
        notes.push_back(finding);
        continue;
      }
      if (is_info) finding.set("severity", "warning");
      findings.push_back(finding);
    }
    stored.set("findings", findings);
    stored.set("codes_checked", Json::make_array());
    stored.set("internal_notes", notes);
    return stored;
  }

 private:
  bool has_info_findings_;
  bool shows_info_findings_;
};

}  // namespace

std::shared_ptr<const AnswerAdapter> make_legacy_answer_adapter(int rubric_version,
                                                                bool shows_info_findings) {
  return std::make_shared<const LegacyAnswerAdapter>(rubric_version, shows_info_findings);
}

}  // namespace referee::review
