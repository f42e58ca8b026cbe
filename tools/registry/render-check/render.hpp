#pragma once

#include "audit/schema/plots.hpp"
#include "core/tree/tree.hpp"
#include "registry/entry/report_fields.hpp"
#include "registry/profile/profile.hpp"
#include "registry/submission/diagnostic.hpp"
#include "review/inputs.hpp"

namespace referee::registry {

inline constexpr std::string_view kBundleDirectory = "bundle/";

struct RenderResult {
  FileMap files;
  review::RenderReceipt receipt;         // without `source_commit` and `mechanical_report_sha256`
  std::optional<RenderFailure> failure;  // if set, the other members are empty
};

// `kind` is "claim" or "declaration".
Diagnostic make_missing_anchor_diagnostic(std::string_view kind, std::string_view name,
                                          std::string next_action);

RenderResult bundle_page(const std::string& page, std::size_t anchor_count);
RenderResult render_study(const ReportFields& report, const audit::Plots& plots);
// For a proof that check-proof verified.
RenderResult render_challenge(const ReportDocument& report, const Tree& source);

// Dispatches the renderer's workflow and waits for it.
RenderResult render_by_workflow(const Profile& profile, const ReportDocument& report);
// Checks that workflow's output against `report`. `files` are its artifact, or the directory result/ in it.
RenderResult validate_hosted_render(const ReportDocument& report, FileMap files);

}  // namespace referee::registry
