#include "audit/inspection/personal_data.hpp"

#include <algorithm>
#include <set>

#include "audit/documentation/check_builder.hpp"
#include "audit/inspection/file_checks.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

// Returns the words of `column_name` in lower case, without separators: "firstname" for `First_Name`. Returns
// "" for anything but a short name, since the first row of a file without a header has values.
std::string compact_column_name(std::string_view column_name) {
  static const auto plain_name = Regex::compile_jit(R"(^[A-Za-z][A-Za-z_. '-]{0,39}\d{0,2}$)");
  std::string letters = plain_name.match(trim(column_name)) ? to_lower(column_name) : "";
  std::erase_if(letters, [](char character) { return !is_letter(character); });
  return letters;
}

}  // namespace

bool is_personal_column_name(std::string_view column_name) {
  // The whole name must match, so that `has_email` and `firm_name` do not. A bare `phone` or `mobile` is
  // usually an indicator of ownership, `ip` industrial production, and `latitude` the location of a site.
  static const auto identifier = Regex::compile_jit(
      R"(^(?:respondent|resp|participant|subject|patient|student|child|mother|father|parent|spouse|employee|worker|customer|user|recipient|contact|person|personal|home|your|hh|hhhead)?)"
      R"((?:(?:first|last|middle|maiden|given|sur)names?|email(?:address|addr|id)?|(?:tele|cell|mobile)?phone(?:number|num|no)|mobile(?:number|no)|)"
      R"((?:street|home|postal|mailing|residential)address|ipaddr(?:ess)?|dateofbirth|birthdate|dob|ssn|socialsecurity(?:number|no)|)"
      R"((?:passport|nationalid|aadhaa?r|creditcard|bankaccount|medicalrecord|nhs|driverslicen[cs]e)(?:number|no)|mrn|iban)$|)"
      R"(^(?:respondent|participant|patient|student|child|mother|father|spouse|employee|customer|hhhead)(?:full)?(?:name|address|phone)$|)"
      R"(^(?:mturk(?:worker)?id|prolificp?id|location(?:latitude|longitude))$)");
  // In this spelling it is Mechanical Turk's account id. `worker_id` is a pseudonym in any labour panel.
  return identifier.match(compact_column_name(column_name)) || column_name == "WorkerId";
}

PackageCheck check_personal_data(const PackageFiles& files, const ColumnNameReader& read_column_names) {
  constexpr CheckBuilder kCheck{"personal-data", "Personal data"};
  constexpr std::size_t kMaxListedColumns = 6;
  // Files with the same flagged columns are one item.
  std::map<std::vector<std::string>, std::vector<std::string>> paths_by_columns;
  std::size_t read_count = 0;
  std::size_t unread_count = 0;
  std::size_t flagged_count = 0;
  const auto authored_files = files.list_authored_files();
  for (const FileRecord* file : authored_files) {
    if (!is_data_set_file(file->path.str()) || file->bytes == 0) continue;
    const auto names = read_column_names(*file);
    ++(names ? read_count : unread_count);
    if (!names) continue;
    std::set<std::string> columns;
    for (const std::string& name : *names) {
      if (is_personal_column_name(name)) columns.insert(quote_name(trim(name)));
    }
    if (columns.empty()) continue;
    ++flagged_count;
    paths_by_columns[std::vector(columns.begin(), columns.end())].push_back(quote_name(file->path.str()));
  }
  const std::string unread_note =
      unread_count > 0 ? fmt::format(" {} could not be read.", format_count(unread_count, "data file")) : "";
  if (read_count == 0)
    return kCheck.make_unchecked(unread_count > 0 ? std::string(trim(unread_note))
                                                  : "The package has no data tables.");
  if (flagged_count == 0)
    return kCheck.make_passed(
        fmt::format("No column name in {} suggests personal data. Values were not examined.{}",
                    format_count(read_count, "data file"), unread_note));
  std::vector<std::string> items;
  items.reserve(paths_by_columns.size());
  for (const auto& [columns, paths] : paths_by_columns)
    items.push_back(
        fmt::format("{}{} ({})", paths.front(),
                    paths.size() > 1 ? " and " + format_count(paths.size() - 1, "other file") : "",
                    format_truncated_list(columns, kMaxListedColumns)));
  return kCheck.make_flagged(
      fmt::format("Column names in {} of {} suggest personal data. Values were not examined.{}",
                  flagged_count, format_count(read_count, "data file"), unread_note),
      ActionLevel::suggested,
      fmt::format("Confirm that these columns identify nobody or may be published, or remove them: {}.",
                  format_truncated_list(items, 2)),
      items);
}

}  // namespace referee::audit
