#include "registry/entry/proof_source.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/yaml/yaml.hpp"
#include "review/inputs.hpp"

namespace referee::registry {

ProofMetadata parse_proof_metadata(const std::string& yaml, const std::string& origin) {
  return read_lenient<ProofMetadata>(to_typed_json(parse_yaml(yaml, origin, AliasPolicy::expand)));
}

void require_valid_report(bool condition, std::string_view reason) {
  if (!condition)
    throw make_setup_error("mechanical.invalid",
                           fmt::format("{} cannot be used: {}", review::MechanicalReport::kFile, reason),
                           "have the source verified again");
}

ProofMetadata check_proof_source(const ReportFields& report, const Tree& source) {
  const auto require_in_source = [&](const auto& reported) {
    const FileRecord* file = source.get_inventory().find(reported.path);
    require_valid_report(
        file != nullptr && reported.sha256.value_or(file->sha256.str()) == file->sha256.str(),
        fmt::format("{} is not a regular file of the source with the digest that was verified",
                    reported.path));
  };
  require_in_source(report.challenge);
  require_in_source(report.solution);
  require_in_source(*report.comparator);
  require_in_source(report.formalization);
  require_in_source(report.lakefile);
  require_in_source(*report.license);

  const std::string& path = report.formalization.path;
  ProofMetadata metadata = parse_proof_metadata(source.read_document(path), path);
  const ReportedLicense& license = *report.license;
  require_valid_report(!license.declared_identifier.empty() &&
                           license.declared_identifier == license.detected_identifier &&
                           trim(metadata.project.license) == license.declared_identifier,
                       fmt::format("the declared licence `{}`, the detected licence `{}` and "
                                   "`project.license` `{}` must be equal and not empty",
                                   truncate_utf8(license.declared_identifier, 100),
                                   truncate_utf8(license.detected_identifier, 100),
                                   truncate_utf8(metadata.project.license, 100)));
  return metadata;
}

}  // namespace referee::registry
