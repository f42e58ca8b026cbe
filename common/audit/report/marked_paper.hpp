// The paper with each number marked by its status, and linked to its row in the list of numbers.
#pragma once

#include "audit/report/context.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

// Renders the attached pages. A number on no attached page is rendered in its table or sentence. Returns no
// markup if the ledger has no numbers.
Html render_marked_paper(const ReportContext& context);

// Returns the id of the element that shows the table or figure `name` on `page`, or "" if there is none.
std::string find_exhibit_element_id(const ReportContext& context, std::string_view name,
                                    std::optional<std::size_t> page);

}  // namespace referee::audit
