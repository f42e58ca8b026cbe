#include "audit/peerproof/manifest.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit::peerproof {
namespace {

std::string quote_r_name(const std::string& column) {
  return Regex(R"(^[A-Za-z][\w.]*$)").search(column)
             ? column
             : '`' + replace_all(replace_all(column, "\\", "\\\\"), "`", "\\`") + '`';
}

}  // namespace

EvidenceManifest parse_evidence_manifest(std::string_view text, const RelativePath& path) {
  const Json manifest = parse_json(text, path.str());
  const auto format_value = [&](std::string_view key) {
    return truncate_utf8(trim(write_json(manifest[key], JsonLayout::line)), 200);
  };
  const auto require_valid = [&](bool condition, std::string_view violation) {
    if (!condition)
      throw make_input_error("claims.invalid", fmt::format("{} {}", path, violation),
                             "correct it, or declare the model in claims.yaml");
  };
  require_valid(manifest["schemaVersion"] == "peerproof.evidence-package.v1",
                fmt::format("is not of the schema peerproof.evidence-package.v1: `schemaVersion` is {}",
                            format_value("schemaVersion")));
  const std::vector<std::string> keys{"artifact", "claimMapping",     "dataset",
                                      "idColumn", "includeIntercept", "missingData",
                                      "outcome",  "predictors",       "schemaVersion"};
  for (const auto& [key, value] : manifest.get_members())
    require_valid(std::ranges::contains(keys, key),
                  fmt::format("has the unknown key `{}`; {}", key, format_suggestion(key, keys)));
  for (const auto& [key, allowed_value] :
       {std::pair("missingData", "reject"), std::pair("artifact", "stdout-json")})
    require_valid(
        manifest[key].is_null() || manifest[key] == allowed_value,
        fmt::format("can have only `{}` as its `{}`, got {}", allowed_value, key, format_value(key)));
  const std::string& dataset = manifest["dataset"].get_string();
  const auto data = normalize_relative_path(path.str().substr(0, path.str().rfind('/') + 1) + dataset);
  require_valid(data && !dataset.empty() && !dataset.starts_with('/'),
                fmt::format("names no `dataset` inside the package: got {}", format_value("dataset")));
  std::vector<std::string> terms;
  for (const auto& predictor : manifest["predictors"].get_items())
    terms.push_back(quote_r_name(predictor.get_string()));
  require_valid(
      !terms.empty() && !std::ranges::contains(terms, "``") && !manifest["outcome"].get_string().empty(),
      fmt::format("lacks its `outcome` or its `predictors`: got {} and {}", format_value("outcome"),
                  format_value("predictors")));
  const Json& mapping = manifest["claimMapping"];
  require_valid(mapping.is_null() || (mapping["outcome"]["column"] == manifest["outcome"] &&
                                      std::ranges::contains(manifest["predictors"].get_items(),
                                                            mapping["predictor"]["column"])),
                fmt::format("maps the claim to other columns than it declares: `claimMapping` is {}",
                            format_value("claimMapping")));
  if (manifest["includeIntercept"] == false) terms.insert(terms.begin(), "0");
  const Model model{
      .data = data.value_or(path),
      .method = "ols",
      .formula = fmt::format("{} ~ {}", quote_r_name(manifest["outcome"].get_string()), join(terms, " + ")),
      .rejects_missing = manifest["missingData"] == "reject",
      .prints_artifact = manifest["artifact"] == "stdout-json"};
  return {model, mapping["predictor"]["paperTerm"].get_string()};
}

}  // namespace referee::audit::peerproof
