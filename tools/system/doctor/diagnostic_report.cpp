#include "diagnostic_report.hpp"

#include "core/base/unicode.hpp"

namespace referee {

void DiagnosticReport::run_check(const std::string& name, bool is_required,
                                 const std::function<std::string()>& check) {
  Json row = Json::make_object({{"name", name}, {"needed", is_required}});
  try {
    const std::string detail = check();
    row.set("status", "ok");
    row.set("detail", detail);
    text += fmt::format("ok       {}: {}\n", name, escape_control_characters(detail));
  } catch (const Error& error) {
    is_healthy = is_healthy && !is_required;
    row.set("status", "missing");
    row.set("detail", to_utf8(error.summary));
    row.set("next_action", to_utf8(error.next_action));
    text +=
        fmt::format("{:<8} {}: {}\n         next: {}\n", is_required ? "MISSING" : "optional", name,
                    escape_control_characters(error.summary), escape_control_characters(error.next_action));
  }
  rows.push_back(row);
}

}  // namespace referee
