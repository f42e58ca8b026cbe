// The input of every section of a report, with the indexes that several sections need.
#pragma once

#include "audit/report/attachments.hpp"
#include "audit/schema/ledger.hpp"

namespace referee::audit {

struct ReportContext {
  // Both arguments must outlive the context.
  ReportContext(const Ledger& audit_ledger, const ReportAttachments& report_attachments);

  // Returns the claim that the number at `number_index` is part of, or null.
  [[nodiscard]] const JudgedClaim* find_claim(std::size_t number_index) const;
  // Returns the image of the one-based `page`, or null.
  [[nodiscard]] const PageImage* find_page(std::optional<std::size_t> page) const;

  const Ledger& ledger;
  const ReportAttachments& attachments;
  std::vector<std::string> claim_names;                 // one for each claim
  std::vector<std::vector<std::size_t>> claim_numbers;  // likewise
  // Sentences on faults that a number's status does not show, by the index of the number that is marked.
  std::map<std::size_t, std::string> warnings;

 private:
  void add_claim_warnings();
  void add_inconsistency_warnings(const PaperFindings& findings);

  std::vector<const JudgedClaim*> claim_by_number_;
};

}  // namespace referee::audit
