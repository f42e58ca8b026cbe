// Each of the paper's numbers beside its computed value, with its source and the reason for its status.
#pragma once

#include "audit/report/context.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

// The row of the number at index I has the id `nI`. Returns no markup if the ledger has no numbers.
Html render_number_list(const ReportContext& context);

// Returns a name such as "Table 2, column 1, Age, standard error" or "Page 3".
std::string name_number(const ReportContext& context, std::size_t number_index);

// Returns the CSS classes of a number's mark and of its row.
std::string get_number_classes(const ReportContext& context, std::size_t number_index);

}  // namespace referee::audit
