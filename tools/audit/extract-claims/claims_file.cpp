#include "claims_file.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "data/parsing/encoding.hpp"
#include "reported.hpp"
#include "section.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

using Kind = YamlNode::Kind;

Command read_command(const YamlNode& node, std::string_view file) {
  const YamlSection run(node, file, "`run`", {"command", "cwd", "then"});
  const YamlNode& command = run.require_member("command");
  Command result;
  if (command.kind == Kind::list) {
    for (const auto& word : command.children) result.command.push_back(run.get_text(word));
  } else {
    result.command = split_command(run.get_text(command));
  }
  const auto is_shell_syntax = [](const std::string& word) {
    return std::ranges::contains(std::array{"|", "||", "&&", ";", "<", "2>&1"}, word) ||
           word.starts_with('>') || word.ends_with(';');
  };
  if (result.command.empty() ||
      (command.kind == Kind::scalar && std::ranges::any_of(result.command, is_shell_syntax))) {
    throw run.make_error(command,
                         fmt::format("`command` must be one program and its arguments, got `{}`",
                                     truncate_utf8(join(result.command, " "), 100)),
                         "write [Rscript, analysis.R], or [sh, -c, \"first && second\"]");
  }
  if (const YamlNode* cwd = run.find_member("cwd"); cwd != nullptr && cwd->text != "." && cwd->text != "./")
    result.cwd = run.get_path(*cwd);
  if (const YamlNode* then = run.find_member("then")) {
    for (const auto& step : then->children)
      result.later_steps.push_back(step.kind == Kind::list ? run.get_list(step)
                                                           : split_command(run.get_text(step)));
    if (then->kind != Kind::list)
      throw run.make_error(
          *then, fmt::format("`then` must be a list of commands, got {}", describe_yaml_value(*then)),
          "write [[Rscript, b.R], [Rscript, c.R]]");
  }
  return result;
}

Conventions read_conventions(const YamlSection& section, Conventions conventions) {
  const auto parse_positive_number = [&](const YamlNode& node, std::string text, double upper_bound,
                                         std::string_view example) {
    const bool is_percent = text.ends_with('%');
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end) / (is_percent ? 100 : 1);
    if (value > 0 && value < upper_bound && *end == (is_percent ? '%' : '\0')) return value;
    throw section.make_error(node, fmt::format("`{}` cannot be `{}`", node.key, text),
                             fmt::format("write it like {}", example));
  };
  const auto read_enum = [&](const std::string& key, auto& value) { value = section.get_enum(key, value); };
  read_enum("distribution", conventions.distribution);
  read_enum("alternative", conventions.alternative);
  read_enum("divisor", conventions.divisor);
  read_enum("information", conventions.information);
  read_enum("dispersion", conventions.dispersion);
  read_enum("small_sample", conventions.small_sample);
  read_enum("interval", conventions.interval);
  read_enum("transform", conventions.transform);
  if (const YamlNode* scale = section.find_member("scale"))
    conventions.scale = parse_positive_number(*scale, section.get_text(*scale), 1e300,
                                              "100 or 0.001; a sign cannot be declared");
  if (const YamlNode* level = section.find_member("level"))
    conventions.level = parse_positive_number(*level, section.get_text(*level), 1, "0.95 or 95%");
  if (const YamlNode* legend = section.find_member("legend")) {
    conventions.legend.clear();
    for (auto& bound : section.get_list(*legend))
      conventions.legend.push_back(parse_positive_number(*legend, bound, 1, "[.1, .05, .01]"));
  }
  return conventions;
}

std::optional<std::string> read_encoding(const YamlSection& section,
                                         const std::optional<std::string>& fallback) {
  const YamlNode* node = section.find_member("encoding");
  if (node == nullptr) return fallback;
  std::string encoding = section.get_text(*node);
  if (!data::is_supported_encoding(encoding))
    throw section.make_error(*node, fmt::format("`encoding` cannot be `{}`", encoding),
                             "use a name that `iconv --list` prints, such as windows-1252, latin1 or UTF-16");
  return encoding;
}

// The file-level values that each claim inherits.
struct Defaults {
  std::string_view file;
  paper::Rounding rounding;
  Conventions conventions;
  std::optional<std::string> encoding;
  const EvidenceReader& read_evidence;
};

// A PeerProof evidence manifest can replace the keys `data`, `method` and `formula`.
Model read_model(const YamlSection& claim, const Defaults& defaults) {
  const YamlNode* evidence_node = claim.find_member("evidence");
  const bool has_no_inline_model =
      claim.find_member("data") == nullptr && claim.find_member("formula") == nullptr;
  auto model =
      evidence_node != nullptr || has_no_inline_model
          ? defaults.read_evidence(evidence_node != nullptr ? claim.get_path(*evidence_node)
                                                            : RelativePath(peerproof::kEvidenceManifestFile))
          : std::nullopt;
  if (evidence_node != nullptr && (!model || !has_no_inline_model))
    throw claim.make_error(
        *evidence_node,
        model ? fmt::format("`evidence: {}` already gives the data and the formula", evidence_node->text)
              : fmt::format("the package has no {}", evidence_node->text),
        "correct or remove it");
  if (!model)
    model = {.data = claim.get_path(claim.require_member("data")),
             .method = to_lower(claim.get_text(claim.require_member("method"))),
             .formula = claim.get_text(claim.require_member("formula"))};
  model->variant = claim.find_text("variant");
  model->subset = claim.find_text("subset");
  model->weights = claim.find_text("weights");
  model->by = claim.find_text("by");
  model->table = claim.find_text("table");
  model->encoding = read_encoding(claim, defaults.encoding);
  if (const YamlNode* cluster = claim.find_member("cluster"))
    model->cluster =
        cluster->text.contains("(") ? claim.get_text(*cluster) : join(claim.get_list(*cluster), " + ");
  return *model;
}

// Returns the value of `page`, or else a page number within `where`, such as "p. 4".
std::optional<std::size_t> read_page_number(const YamlSection& claim) {
  static const Regex page_pattern(R"((?i)\b(?:p\.|page)\s*\K\d{1,6}\b(?!\s*[-–]\s*\d))");
  const YamlNode* page_node = claim.find_member("page");
  const std::string text =
      page_node != nullptr ? "page " + claim.get_text(*page_node) : claim.find_text("where").value_or("");
  if (const auto number = page_pattern.search(text)) return std::stoul(std::string(*number));
  if (page_node != nullptr)
    throw claim.make_error(*page_node,
                           fmt::format("`page` must be one number, got {}", describe_yaml_value(*page_node)),
                           "give the page on which the quote starts");
  return std::nullopt;
}

Claim read_claim(const YamlNode& node, const Defaults& defaults, std::map<std::string, std::size_t>& pages) {
  std::vector<std::string> keys{"id",      "where",    "quote",    "evidence", "data",    "table", "method",
                                "variant", "formula",  "subset",   "weights",  "cluster", "by",    "vcov",
                                "term",    "rounding", "reported", "page",     "encoding"};
  std::ranges::copy(get_keys(to_json(Conventions()).get_members()), std::back_inserter(keys));
  const YamlSection claim(node, defaults.file, "a claim", keys);
  const std::string id = claim.get_text(claim.require_member("id"));
  if (id.empty() || id != truncate_utf8(escape_control_characters(id), 100))
    throw claim.make_error(claim.require_member("id"),
                           fmt::format("`id` must be one line of at most 100 characters, got `{}`",
                                       truncate_utf8(escape_control_characters(id), 100)),
                           "shorten it");
  const Model model = read_model(claim, defaults);
  if (const auto page = read_page_number(claim)) pages[id] = *page;
  return {.id = id,
          .line = node.line,
          .location = claim.find_text("where"),
          .quote = claim.find_text("quote"),
          .model = model,
          .term = claim.find_text("term"),
          .vcov = claim.get_enum("vcov", model.cluster ? Vcov::cluster : Vcov::iid),
          .rounding = claim.get_enum("rounding", defaults.rounding),
          .conventions = read_conventions(claim, defaults.conventions),
          .reported = read_reported(claim.require_member("reported"), defaults.file,
                                    stats::get_test_kind(model.method) == stats::TestKind::f)};
}

}  // namespace

ClaimsFile parse_claims_file(std::string_view text, std::string_view name,
                             const EvidenceReader& read_evidence) {
  const YamlNode root = parse_yaml(text, name);
  const YamlSection root_section(root, name, "the file",
                                 {"title", "inferred", "paper", "paper_sha256", "run", "rounding", "legend",
                                  "level", "encoding", "claims"});
  ClaimsFile file{
      .claims = {.title = root_section.find_text("title").value_or(""),
                 .declared_in = paper::Document{.name = to_utf8(name), .sha256 = compute_sha256(text)}}};
  if (const YamlNode* paper = root_section.find_member("paper")) file.paper = root_section.get_path(*paper);
  if (const YamlNode* inferred = root_section.find_member("inferred")) {
    const std::string value = root_section.get_text(*inferred);
    if (value != "true" && value != "false")
      throw root_section.make_error(*inferred,
                                    fmt::format("`inferred` must be true or false, got `{}`", value),
                                    "remove it to declare the claims");
    file.is_inferred = value == "true";
  }
  file.paper_sha256 = root_section.find_text("paper_sha256");
  if (const YamlNode* run = root_section.find_member("run")) file.claims.run = read_command(*run, name);

  const YamlNode* claim_list = root_section.find_member("claims");
  if (claim_list == nullptr) return file;
  if (claim_list->kind != Kind::list)
    throw root_section.make_error(
        *claim_list, fmt::format("`claims` is not a list, got {}", describe_yaml_value(*claim_list)),
        "start each claim with `- id:`");
  const Defaults defaults{name, root_section.get_enum("rounding", paper::Rounding::nearest),
                          read_conventions(root_section, {}), read_encoding(root_section, std::nullopt),
                          read_evidence};
  std::set<std::string> ids;
  for (const auto& node : claim_list->children) {
    const Claim& claim = file.claims.claims.emplace_back(read_claim(node, defaults, file.pages));
    if (!ids.insert(claim.id).second)
      throw root_section.make_error(node, fmt::format("two claims have the id `{}`", claim.id),
                                    "give each claim a unique id");
  }
  for (const auto& claim : file.claims.claims) {
    const auto next = ids.lower_bound(claim.id + "/");
    if (claim.model.by && next != ids.end() && next->starts_with(claim.id + "/")) {
      throw root_section.make_error(
          *claim_list, fmt::format("the id `{}` could also be a group of the claim `{}`", *next, claim.id),
          "rename one");
    }
  }
  return file;
}

}  // namespace referee::audit
