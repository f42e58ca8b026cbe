#pragma once

#include "audit/report/attachments.hpp"
#include "audit/schema/ledger.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {

// Adds to `attachments` each figure file that the run wrote, and the paper's version of it: the package's
// file, or else the page of `paper_pdf`, which is empty if the paper is not a PDF.
void attach_figure_images(provenance::Packet& packet, const Ledger& ledger, std::string_view paper_pdf,
                          ReportAttachments& attachments);

}  // namespace referee::audit
