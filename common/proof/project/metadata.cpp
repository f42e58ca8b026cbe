#include "proof/project/metadata.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "core/yaml/yaml.hpp"

namespace referee::proof {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t kMaxMetadataBytes = 256 << 10;
constexpr std::size_t kMaxSubjectCodes = 8;
constexpr std::size_t kMaxLabelLength = 200;

// A possibly absent YAML node, with its path for diagnostics. An absent field has the `line` of its nearest
// existing ancestor.
struct MetadataField {
  const YamlNode* node;
  std::string path;
  std::size_t line;

  MetadataField operator[](std::string_view key) const {
    const YamlNode* child = has_kind(Kind::map) ? node->find(key) : nullptr;
    return {child, fmt::format("{}{}{}", path, path.empty() ? "" : ".", key),
            child != nullptr ? child->line : line};
  }
  [[nodiscard]] bool has_kind(Kind kind) const { return node != nullptr && node->kind == kind; }
  [[nodiscard]] bool is_present() const { return node != nullptr && !has_kind(Kind::null); }
  [[nodiscard]] std::string get_text() const {
    return has_kind(Kind::scalar) ? std::string(trim(node->text)) : "";
  }
  [[nodiscard]] std::vector<MetadataField> list_items() const {
    std::vector<MetadataField> fields;
    for (std::size_t i = 0; has_kind(Kind::list) && i < node->children.size(); ++i)
      fields.push_back({&node->children[i], fmt::format("{}[{}]", path, i), node->children[i].line});
    return fields;
  }
};

struct KnownSubjects {
  std::vector<std::string> arxiv_classes;
  std::string msc2020_pattern;
  REFEREE_RECORD(JsonField("arxiv", arxiv_classes), JsonField("msc2020", msc2020_pattern))
};

class MetadataValidator {
 public:
  MetadataValidator(std::string file, ProofReport& report) : file_(std::move(file)), report_(report) {}

  void check_document(const MetadataField& root) {
    if (!require(root.has_kind(Kind::map), root, "must be a mapping")) return;
    require(!root["version"].is_present() || root["version"].get_text() == "v0.4", root["version"],
            "must be v0.4");
    const MetadataField project = root["project"];
    require_text(project["name"], 300);
    require_text(project["description"], 10'000);
    require_text(project["license"]);
    check_people(project["authors"]);
    check_people(project["responsible_maintainers"].is_present() ||
                         !project["responsible_maintainer"].is_present()
                     ? project["responsible_maintainers"]
                     : project["responsible_maintainer"]);
    check_classification(root["classification"]);
    check_sources(root["sources"]);
    for (const auto& related : require_optional_list(root["related_formalizations"])) {
      require_text(related["id"]);
      require_text(related["relationship"]);
    }
    for (const auto& method : require_nonempty_list(root["automation"]["methods"]))
      require_text(method["method"]);
    require_text(root["review"]["status"]);
    check_repository(root["repository"]);
  }

 private:
  // Adds a diagnostic for `field` unless `is_valid`. Returns `is_valid`.
  bool require(bool is_valid, const MetadataField& field, std::string_view rule) {
    if (is_valid) return true;
    const std::string value = field.get_text();
    report_.diagnostics.push_back(
        {.code = field.is_present() ? "metadata.invalid" : "metadata.missing",
         .summary = fmt::format("`{}` {}{}{}", field.path.empty() ? "the document" : field.path,
                                field.is_present() ? "" : "is missing; it ", rule,
                                value.empty() ? "" : fmt::format(", got `{}`", truncate_utf8(value, 60))),
         .next_action = field.is_present() ? "correct it" : "add it",
         .file = file_,
         .line = field.line});
    return false;
  }

  bool require_text(const MetadataField& field, std::size_t max_length = 500) {
    const std::string value = field.get_text();
    return require(!value.empty() && !to_typed_json(*field.node).get_string().empty(), field,
                   "must be text") &&
           require(truncate_utf8(value, max_length) == value, field,
                   fmt::format("must be at most {} characters", max_length));
  }

  std::vector<MetadataField> require_nonempty_list(const MetadataField& field) {
    require(!field.list_items().empty(), field, "must be a list of at least one item");
    return field.list_items();
  }

  std::vector<MetadataField> require_optional_list(const MetadataField& field) {
    require(!field.is_present() || field.has_kind(Kind::list), field, "must be a list");
    return field.list_items();
  }

  void check_people(const MetadataField& field) {
    const bool is_singular = !field.path.ends_with('s') && !field.has_kind(Kind::list);
    const auto person_fields = is_singular ? std::vector{field} : require_nonempty_list(field);
    for (const auto& person : person_fields)
      require_text(person.has_kind(Kind::map) ? person["name"] : person);
  }

  void check_classification(const MetadataField& field) {
    constexpr std::string_view kSubjectsPath = "policies/lean/subjects.json";
    const auto subjects = parse_record<KnownSubjects>(
        read_file(get_product_root() / kSubjectsPath, kMaxDocumentBytes), kSubjectsPath);
    const Regex msc_pattern(subjects.msc2020_pattern);
    Classification& classification = report_.classification.emplace();
    require_nonempty_list(field["arxiv"]);
    classification.arxiv = check_subject_codes(
        field["arxiv"], "must be an arXiv subject class, such as math.NT",
        [&](const std::string& code) { return std::ranges::contains(subjects.arxiv_classes, code); });
    require_optional_list(field["msc2020"]);
    classification.msc2020 =
        check_subject_codes(field["msc2020"], "must be an MSC2020 code, such as 11A41",
                            [&](const std::string& code) { return msc_pattern.search(code).has_value(); });
  }

  std::vector<Classification::Subject> check_subject_codes(
      const MetadataField& field, std::string_view rule,
      const std::function<bool(const std::string&)>& is_known_code) {
    const auto items = field.list_items();
    require(items.size() <= kMaxSubjectCodes, field,
            fmt::format("must have at most {} codes, but has {}", kMaxSubjectCodes, items.size()));
    std::set<std::string> unique_codes;
    std::vector<Classification::Subject> subjects;
    for (const auto& item : items) {
      const std::string code = item.get_text();
      if (require(is_known_code(code), item, rule))
        require(unique_codes.insert(code).second, item, "must not repeat a code");
      subjects.push_back({code});
    }
    return subjects;
  }

  void check_sources(const MetadataField& field) {
    constexpr auto kDerivedRelationships =
        std::to_array<std::string_view>({"formalizes", "adapts", "independently-proves"});
    bool has_original = false;
    bool has_derived = false;
    bool are_relationships_valid = true;
    for (const auto& source : require_nonempty_list(field)) {
      require_text(source["title"]);
      const MetadataField relationship = source["relationship"];
      are_relationships_valid = require_text(relationship) && are_relationships_valid;
      has_derived = has_derived || std::ranges::contains(kDerivedRelationships, relationship.get_text());
      if (source["type"].is_present() && require_text(source["type"], kMaxLabelLength) &&
          source["type"].get_text() == "original-proof") {
        has_original = true;
        are_relationships_valid =
            are_relationships_valid && require(relationship.get_text() == "other", relationship,
                                               "must be `other`, since the type is `original-proof`");
      }
      if (!require_optional_list(source["authors"]).empty()) check_people(source["authors"]);
      for (const auto& contributor : require_optional_list(source["contributors"])) {
        require_text(contributor["name"]);
        require_text(contributor["role"], kMaxLabelLength);
      }
    }
    require(field.list_items().empty() || !are_relationships_valid || has_original != has_derived, field,
            "must show one origin: an entry of type `original-proof`, or else one whose relationship is "
            "`formalizes`, `adapts` or `independently-proves`");
  }

  void check_repository(const MetadataField& field) {
    const MetadataField role = field["role"];
    const MetadataField target = field["substantive_formalization"];
    require(!field.is_present() || field.has_kind(Kind::map), field, "must be a mapping");
    require(!role.is_present() || role.get_text() == "thin-wrapper" ||
                (role.get_text() == "substantive-development" && !target.is_present()),
            role, "must be `thin-wrapper`, or `substantive-development` with no `substantive_formalization`");
    if (!target.is_present() && role.get_text() != "thin-wrapper") return;
    const std::string id = target["id"].get_text();
    require(Regex(R"(^(https://github\.com/)?[\w.-]+/[\w.-]+/?$)").search(id).has_value(), target["id"],
            "must name a GitHub repository");
    require(CommitId::parse(to_lower(target["revision"].get_text())).has_value(), target["revision"],
            "must be a full commit id");
  }

  std::string file_;
  ProofReport& report_;
};

}  // namespace

DeclaredLicence check_metadata(const LeanProject& project, const FileRecord& file, ProofReport& report) {
  report.formalization = {file.path, file.sha256};
  YamlNode document;
  try {
    if (file.bytes > kMaxMetadataBytes)
      throw make_input_error(
          "", fmt::format("{} has {} bytes, which is larger than 256 KiB", file.path, file.bytes),
          "shorten it");
    document = parse_yaml(project.source.read_file(file), file.path.str(), AliasPolicy::expand);
  } catch (const Error& error) {
    if (error.owner != ErrorOwner::submitter) throw;
    report.diagnostics.push_back({.code = "metadata.unreadable",
                                  .summary = error.summary,
                                  .next_action = error.next_action,
                                  .file = file.path.str()});
    return {};
  }
  const MetadataField root{&document, "", 1};
  MetadataValidator(file.path.str(), report).check_document(root);
  const MetadataField licence = root["project"]["license"];
  return {licence.get_text(), file.path.str(), licence.line};
}

}  // namespace referee::proof
