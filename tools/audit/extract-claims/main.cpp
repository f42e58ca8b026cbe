
#include "audit/schema/request.hpp"
#include "claims_file.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "paper_search.hpp"
#include "project_paths.hpp"
#include "provenance/packet/stage.hpp"
#include "reading.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "extract-claims",
    .summary = "Read the study's claims file into claims.json, and its paper into reading.json.",
    .example = "referee extract-claims --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

const std::vector<std::string_view> kDefaultPaperPaths{
    "paper.pdf",  "manuscript.pdf",  "paper/paper.pdf", "paper.tex",     "manuscript.tex", "paper/paper.tex",
    "paper.docx", "manuscript.docx", "paper.md",        "manuscript.md", "paper/paper.md", "paper.txt"};

// Returns the paper of a package that has no claims file, or null if none or several are plausible.
const FileRecord* find_undeclared_paper(provenance::Stage& stage, const Tree& source,
                                        const AuditRequest& request) {
  if (const FileRecord* paper = find_project_file(source.get_inventory(), request, kDefaultPaperPaths))
    return paper;
  const auto candidates =
      find_paper_candidates(source, request.project_path ? request.project_path->str() + "/" : "");
  std::vector<std::string> paths;
  paths.reserve(candidates.size());
  for (const FileRecord* candidate : candidates) paths.push_back(candidate->path.str());
  if (candidates.size() == 1)
    stage.log_event(fmt::format("Selected {} as the paper", paths[0]),
                    "If it is not the paper, name that with --paper.");
  if (candidates.size() > 1)
    stage.log_event(fmt::format("Selected no paper, since {} are equally plausible",
                                format_count(paths.size(), "document")),
                    format_truncated_list(paths) + ". Name one with --paper.",
                    provenance::EventStatus::warning);
  return candidates.size() == 1 ? candidates[0] : nullptr;
}

// Adds a claim for the project's evidence manifest, if there is exactly one. Its reported numbers are later
// read from the paper.
void add_evidence_claim(const Tree& source, const AuditRequest& request, ClaimsFile& file) {
  std::vector<const FileRecord*> manifests;
  for (const auto& record : source.get_inventory().files) {
    if (get_base_name(record.path.str()) == peerproof::kEvidenceManifestFile &&
        (!request.project_path || record.path.str().starts_with(request.project_path->str() + "/")))
      manifests.push_back(&record);
  }
  if (manifests.size() != 1) return;
  const RelativePath& path = manifests[0]->path;
  const auto manifest = peerproof::parse_evidence_manifest(source.read_document(path.str()), path);
  file.claims.claims.push_back({.id = "evidence", .model = manifest.model});
  file.paper_term = manifest.paper_term;
}

std::string get_default_title(const Tree& source, const AuditRequest& request) {
  const FileRecord* readme = find_project_file(source.get_inventory(), request, {"readme.md"});
  const std::string text =
      readme != nullptr && readme->bytes <= kMaxDocumentBytes ? source.read_file(*readme) : "";
  const auto first_line = split(trim(text), '\n').front();
  return std::string(first_line.starts_with("# ") ? first_line.substr(2) : get_base_name(request.source));
}

std::optional<paper::Document> find_paper(provenance::Stage& stage, const AuditRequest& request,
                                          const Inventory& source,
                                          const std::optional<RelativePath>& declared) {
  if (request.paper)
    return paper::Document{.name = request.intake ? get_submitted_paper_path(*request.paper)
                                                  : std::string(get_base_name(*request.paper)),
                           .sha256 = compute_sha256(stage.read_file(kSuppliedPaperFile))};
  if (!declared) return std::nullopt;
  if (const FileRecord* file = source.find(declared->str()))
    return paper::Document{.name = declared->str(), .sha256 = file->sha256};
  stage.log_event("The declared paper is not in the package", declared->str(),
                  provenance::EventStatus::warning);
  return std::nullopt;
}

// An inferred file records one audit's guesses, so its claims must not be judged as the author's
// declarations. Without a paper, or in `verify`, nothing can infer them again, and they are kept unless they
// are out of date.
void discard_inferred_claims(provenance::Stage& stage, const AuditRequest& request, ClaimsFile& file) {
  Claims& claims = file.claims;
  if (!file.is_inferred || !claims.paper) return;
  claims.is_outdated = file.paper_sha256 && *file.paper_sha256 != claims.paper->sha256.str();
  if (request.mode != Mode::audit && claims.is_outdated == false) return;
  claims.claims.clear();
  stage.log_event(
      claims.is_outdated == true ? "The claims file is out of date" : "The claims will be inferred again",
      "The claims file has `inferred: true`. Remove that line to declare its claims.",
      claims.is_outdated == true ? provenance::EventStatus::warning : provenance::EventStatus::done);
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto request = stage.load<AuditRequest>();
  const Tree source = stage.open_tree("source");

  const EvidenceReader read_evidence = [&](const RelativePath& path) -> std::optional<Model> {
    const FileRecord* manifest = find_project_file(source.get_inventory(), request, {path.str()});
    if (manifest == nullptr) return std::nullopt;
    return peerproof::parse_evidence_manifest(source.read_document(manifest->path.str()), path).model;
  };
  ClaimsFile file;
  if (request.claims) {
    file = parse_claims_file(stage.read_file(kSuppliedClaimsFile),
                             request.intake ? kSubmittedClaimsFile : get_base_name(*request.claims),
                             read_evidence);
  } else if (const FileRecord* claims_record =
                 find_project_file(source.get_inventory(), request, {"claims.yaml", "claims.yml"})) {
    file = parse_claims_file(source.read_document(claims_record->path.str()), claims_record->path.str(),
                             read_evidence);
  }
  if (request.project_path) prefix_project_paths(request.project_path->str(), file);
  if (!file.claims.declared_in) {
    const FileRecord* paper = request.paper ? nullptr : find_undeclared_paper(stage, source, request);
    if (paper != nullptr) file.paper = paper->path;
    add_evidence_claim(source, request, file);
  }
  resolve_unicode_forms(source.get_inventory(), file);
  Claims& claims = file.claims;
  claims.title = truncate_utf8(
      collapse_whitespace(claims.title.empty() ? get_default_title(source, request) : claims.title), 200);
  claims.paper = find_paper(stage, request, source.get_inventory(), file.paper);

  if (claims.declared_in) {
    stage.log_event(fmt::format("Read {} from {}", format_count(claims.claims.size(), "claim"),
                                claims.declared_in->name));
  } else if (!request.source.empty()) {
    stage.log_event(
        "Found no claims.yaml", "",
        request.mode == Mode::audit ? provenance::EventStatus::done : provenance::EventStatus::warning);
  }
  discard_inferred_claims(stage, request, file);
  read_paper_and_anchor_claims(stage, request, source, file);
  stage.save(claims);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
