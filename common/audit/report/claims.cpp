#include "audit/report/claims.hpp"

#include <algorithm>
#include <ranges>

#include "audit/report/figures.hpp"
#include "audit/report/paper_statistics.hpp"
#include "audit/report/parts.hpp"
#include "audit/report/report.hpp"
#include "audit/schema/disclosure.hpp"
#include "audit/verdict/explain.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

// At most this many claims are expanded when the report opens.
constexpr std::size_t kMaxExpandedClaims = 8;

// An inferred claim on a column's first coefficient also reports that column's N and R².
std::string name_compared_field(const JudgedClaim& claim, paper::Field field) {
  using enum paper::Field;
  const std::string_view title = paper::get_field_title(field);
  if (!claim.inferred || !claim.anchor || !claim.anchor->table) return std::string(title);
  const paper::TableCell& cell = *claim.anchor->table;
  const bool is_of_column = std::ranges::contains(
      std::array{n, r_squared, adj_r_squared, within_r_squared, pseudo_r_squared}, field);
  return is_of_column ? fmt::format("Column {}: {}", cell.column, title)
                      : fmt::format("{}: {}", cell.row, title);
}

Html render_comparison_table(const JudgedClaim& claim) {
  constexpr std::array kStatusByAgreement{NumberStatus::recomputed, NumberStatus::contradicted,
                                          NumberStatus::unchecked};
  if (claim.comparisons.empty()) return {};
  Html rows;
  for (const Comparison& comparison : claim.comparisons) {
    const NumberStatus status = kStatusByAgreement.at(static_cast<std::size_t>(comparison.agreement));
    rows += Html(R"(<tr class="{}"><th scope="row">{} {}</th><td>{}</td><td>{}</td></tr>)",
                 get_status_class(status),
                 status == NumberStatus::recomputed ? Html(R"(<span class="tag">✓ Matches</span>)")
                                                    : render_status_tag(status),
                 name_compared_field(claim, comparison.field), comparison.printed,
                 comparison.recomputed.value_or("none"));
  }
  return render_comparison_rows(rows);
}

std::string describe_outcome(std::optional<double> estimate, std::optional<double> p) {
  std::vector<std::string> parts;
  if (estimate) parts.push_back(fmt::format("the estimate is {:.4g}", *estimate));
  if (p) parts.push_back(fmt::format("p is {:.3g}", *p));
  return parts.empty() ? "the term cannot be estimated" : join(parts, " and ");
}

// `refit_count` is nullopt if the ledger does not record it.
std::string describe_deletions(std::optional<double> min, std::optional<double> max, bool is_exhaustive,
                               std::optional<std::uint64_t> refit_count) {
  const std::string range =
      min && max ? fmt::format("the estimate runs from {:.4g} to {:.4g}; ", *min, *max) : "";
  if (is_exhaustive) return range + "every one was checked";
  return range + "all were ranked by approximate influence" +
         (!refit_count        ? ""
          : *refit_count == 0 ? ", and none was refitted"
                              : fmt::format(", and the top {} refitted", *refit_count));
}

Html render_robustness_facts(const JudgedClaim& claim) {
  const Robustness& robustness = claim.robustness;
  Html facts;
  if (!is_range_of_means(claim.model) && (robustness.loo_min || !robustness.is_exhaustive))
    facts +=
        render_fact("One row left out", describe_deletions(robustness.loo_min, robustness.loo_max,
                                                           robustness.is_exhaustive, robustness.refit_count));
  if (const auto& clusters = robustness.clusters) {
    std::string text =
        describe_deletions(clusters->min, clusters->max, clusters->is_exhaustive, clusters->refit_count);
    if (const auto& cluster = clusters->influential_cluster)
      text += fmt::format(". Without the cluster of {}, {}", describe_row(*cluster, claim.model),
                          describe_outcome(cluster->estimate, cluster->p));
    facts += render_fact(fmt::format("One of {} left out", format_count(clusters->count, "cluster")), text);
  }
  if (const auto& subset = robustness.influential_subset) {
    std::vector<std::string> rows;
    for (const std::uint64_t row :
         std::span(subset->rows).first(std::min<std::size_t>(subset->rows.size(), 10)))
      rows.push_back(std::to_string(row));
    facts += render_fact(
        fmt::format("Fewest rows found to overturn its {}", get_enum_name(subset->kind)),
        fmt::format("without {} ({}{}), {}", format_count(subset->count, "row"), join(rows, ", "),
                    subset->count > rows.size() ? ", …" : "", describe_outcome(subset->estimate, subset->p)));
  }
  return facts;
}

Html render_model_facts(const JudgedClaim& claim) {
  Html model("{}{} {}", claim.model.method, claim.model.variant ? " (" + *claim.model.variant + ")" : "",
             render_code(claim.inferred ? claim.inferred->call : claim.model.formula));
  if (claim.vcov == Vcov::cluster)
    model += Html(", errors clustered by {}", render_code(claim.model.cluster.value_or("")));
  if (claim.vcov != Vcov::iid && claim.vcov != Vcov::cluster)
    model += Html(", {} errors", get_enum_name(claim.vcov));
  for (const auto& [key, value] : claim.conventions)
    model += Html(", {}", render_code(fmt::format("{}: {}", key, value)));
  if (claim.model.subset) model += Html(", where {}", render_code(*claim.model.subset));
  if (claim.model.weights) model += Html(", weighted by {}", render_code(*claim.model.weights));
  Html facts = render_fact("Model", model);
  if (claim.term) facts += render_fact("Term", render_code(*claim.term));
  Html data = is_captured(claim.model) ? Html("The rows that the run gave its model")
                                       : render_code(claim.model.data.str());
  if (const auto& rows = claim.rows) {
    data += Html(": {} of {} used", rows->used, format_count(rows->in_file, "row"));
    if (rows->outside_subset > 0) data += Html(", {} outside the subset", rows->outside_subset);
    if (rows->incomplete > 0) data += Html(", {} dropped for missing values", rows->incomplete);
  }
  facts += render_fact("Data", data);
  std::vector<std::string> values;
  for (const paper::Field field :
       {paper::Field::estimate, paper::Field::std_error, paper::Field::statistic, paper::Field::p}) {
    if (const auto value = claim.recomputed[field]; value && claim.comparisons.empty())
      values.push_back(fmt::format("{} {:.5g}", paper::get_field_title(field), *value));
  }
  if (!values.empty()) facts += render_fact("Refitted", join(values, ", "));
  return facts += render_robustness_facts(claim);
}

Html render_claim_facts(const JudgedClaim& claim) {
  constexpr std::array<std::string_view, 3> kBases{"The package's data", "A model that the run fitted",
                                                   "The run's output"};
  Html facts = claim.model.method.empty() ? Html() : render_model_facts(claim);
  if (claim.basis) facts += render_fact("Checked against", kBases.at(static_cast<std::size_t>(*claim.basis)));
  if (claim.canary) facts += render_fact("Canary", render_prose(claim.canary->explanation));
  if (const auto& match = claim.output_match)
    facts += render_fact("In the run",
                         Html("{}, line {}: {}", match->file, match->line, render_code(match->text)));
  if (claim.anchor && (claim.inferred || !claim.model.method.empty()))
    facts += render_anchor_fact(*claim.anchor);
  if (claim.quote && !(claim.anchor && claim.anchor->location))
    facts += render_fact("Quoted", Html("<q>{}</q>", *claim.quote));
  return Html("<dl>{}{}</dl>", facts, render_fact("Claim id", render_code(claim.id)));
}

Html render_claim_figures(const JudgedClaim& claim, const Ledger& ledger, const Plots& plots) {
  const auto plot = plots.claims.find(claim.id);
  Html scatter = plot == plots.claims.end() ? Html() : render_scatter_figure(plot->second, claim);
  if (is_passing(claim.verdict)) return scatter;
  Html figures = claim.mismatched.empty() ? Html() : render_agreement_figure(claim);
  if (claim.verdict == Verdict::failed) return figures += scatter;
  if (claim.inferred || !claim.model.method.empty()) figures += render_evidence_figure(claim, ledger.run);
  return figures;
}

// Returns the first number that differs beside its computed value, or else the first number.
Html render_leading_number(const ReportContext& context, std::size_t claim_index) {
  const JudgedClaim& claim = context.ledger.claims[claim_index];
  const auto render_pair = [](std::string_view printed, std::string_view computed) {
    return Html(R"(<span class="quiet">printed {}, computed {}</span>)", printed, computed);
  };
  for (const std::size_t index : context.claim_numbers[claim_index]) {
    const JudgedNumber& number = context.ledger.numbers[index];
    if (number.status == NumberStatus::contradicted && number.source)
      return render_pair(number.text, format_computed_value(number));
  }
  auto leading = std::ranges::find(claim.comparisons, paper::Agreement::mismatch, &Comparison::agreement);
  if (leading == claim.comparisons.end()) leading = claim.comparisons.begin();
  if (leading == claim.comparisons.end() || !leading->recomputed) return {};
  return render_pair(fmt::format("{} {}", paper::get_field_title(leading->field), leading->printed),
                     leading->recomputed.value_or(""));
}

Html render_claim(const ReportContext& context, std::size_t claim_index, const Plots& plots,
                  bool is_expanded) {
  const JudgedClaim& claim = context.ledger.claims[claim_index];
  return Html(R"(<details class="claim {}" id="{}"{}><summary>{} <span class="name">{}</span> {}</summary>)"
              R"(<p class="explanation">{}</p>{}<div class="figures">{}</div>{}</details>)"
              "\n",
              get_enum_name(claim.verdict), get_claim_element_id(claim.id), is_expanded ? " open" : "",
              render_verdict_tag(claim.verdict), capitalize_location(context.claim_names[claim_index]),
              render_leading_number(context, claim_index), render_prose(claim.explanation),
              render_comparison_table(claim), render_claim_figures(claim, context.ledger, plots),
              render_claim_facts(claim));
}

}  // namespace

std::string get_claim_element_id(std::string_view claim_id) {
  std::string anchor = "claim-";
  for (const char c : claim_id) {
    anchor += is_letter(c) || is_digit(c) || c == '-' ? std::string(1, c)
                                                      : fmt::format("_{:02x}", static_cast<unsigned char>(c));
  }
  return anchor;
}

Html render_claims_section(const ReportContext& context, const Plots& plots) {
  const std::vector<JudgedClaim>& claims = context.ledger.claims;
  if (claims.empty()) return {};
  const bool is_short = claims.size() <= kMaxExpandedClaims;
  Html section(
      R"(<section id="claims"><h2>Evidence, claim by claim</h2><p class="quiet">A claim is one result, such )"
      R"(as a coefficient with its standard error, or a group of numbers with the same outcome.</p>)");
  for (const Verdict verdict : {Verdict::failed, Verdict::fragile, Verdict::unverifiable,
                                Verdict::regenerated, Verdict::reproduced}) {
    const auto count = static_cast<std::size_t>(std::ranges::count(claims, verdict, &JudgedClaim::verdict));
    const bool is_urgent = verdict == Verdict::failed || verdict == Verdict::fragile;
    Html items;
    for (std::size_t index = 0; index < claims.size(); ++index) {
      if (claims[index].verdict == verdict)
        items += render_claim(context, index, plots,
                              is_short || (verdict == Verdict::failed && count <= kMaxExpandedClaims));
    }
    section +=
        is_short || count == 0
            ? items
            : Html(R"(<details class="group"{}><summary>{}</summary>{}</details>)", is_urgent ? " open" : "",
                   format_count(count, fmt::format("{} claim", get_enum_name(verdict))), items);
  }
  return section += Html("</section>\n");
}

}  // namespace referee::audit
