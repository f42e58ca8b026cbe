// The parts of a ledger that a data editor reports on: the status of each table and figure, the checks of
// the package, and the actions that the author is asked to take. None of them affects a verdict.
#pragma once

#include "audit/schema/numbers.hpp"

namespace referee::audit {

enum class ActionLevel : std::uint8_t { required, suggested };
REFEREE_ENUM(ActionLevel, "required", "suggested")

// What the author has to change.
enum class ActionSubject : std::uint8_t { code, paper, package, audit };
REFEREE_ENUM(ActionSubject, "code", "paper", "package", "audit")

// In every text of this file, a pair of backticks encloses a name or a number from the package or the paper.
struct Action {
  ActionLevel level = ActionLevel::required;
  ActionSubject subject =
      ActionSubject::code;  // `audit`: the input of the audit, which its operator supplies
  std::string text;
  std::optional<std::string> exhibit_name;  // if it concerns exactly one table or figure
  // The first of the claims and of `Ledger::numbers` that it concerns.
  std::vector<std::string> claim_ids;
  std::vector<std::size_t> number_indexes;
  REFEREE_RECORD(JsonField("level", level), JsonField("subject", subject), JsonField("text", text),
                 JsonField("exhibit", exhibit_name), JsonField("claims", claim_ids),
                 JsonField("numbers", number_indexes))
};

enum class ExhibitKind : std::uint8_t { table, figure };
REFEREE_ENUM(ExhibitKind, "table", "figure")

// The fraction of a table's numbers that is confirmed, or of a figure's files that the run wrote. `unknown`
// is for a table without numbers, and for a figure whose files are not identified or whose code was not run.
enum class ExhibitStatus : std::uint8_t { full, partial, none, unknown };
REFEREE_ENUM(ExhibitStatus, "full", "partial", "none", "unknown")

// The tree of a packet that has the images that the first run wrote, by their paths in the package.
inline constexpr std::string_view kRunFiguresDirectory = "run/figures";

// One image of a figure. Both paths are relative to the root of the package.
struct FigureFile {
  std::optional<std::string> deposited_path;  // under source/ in the packet
  // Under kRunFiguresDirectory, unless the file exceeded the size limits.
  std::optional<std::string> written_path;
  bool is_identical = false;  // the two files have the same bytes
  REFEREE_RECORD(JsonField("deposited", deposited_path), JsonField("written", written_path),
                 JsonField("identical", is_identical))
};

// A table or a figure of the paper.
struct Exhibit {
  ExhibitKind kind = ExhibitKind::table;
  std::string name;  // as printed, such as "Figure 2"; for a table, that of its `TableCoverage`
  std::string caption;
  std::optional<std::size_t> page;
  ExhibitStatus status = ExhibitStatus::unknown;
  std::vector<std::string> scripts;  // that made it; empty if none is identified
  std::string note;                  // sentences that explain `status`
  std::optional<Coverage> coverage;  // of the cells and statistics of the tables that have this name
  std::vector<FigureFile> files;     // of a figure
  REFEREE_RECORD(JsonField("kind", kind), JsonField("name", name), JsonField("caption", caption),
                 JsonField("page", page), JsonField("status", status), JsonField("scripts", scripts),
                 JsonField("note", note), JsonField("coverage", coverage), JsonField("files", files))

  // Returns "Fully", "Partly", "Not at all" or "Not known".
  [[nodiscard]] std::string_view get_status_label() const {
    constexpr std::array<std::string_view, 4> kLabels{"Fully", "Partly", "Not at all", "Not known"};
    return kLabels.at(static_cast<std::size_t>(status));
  }
};

enum class CheckOutcome : std::uint8_t { passed, flagged, not_checked };
REFEREE_ENUM(CheckOutcome, "passed", "flagged", "not_checked")

struct PackageCheck {
  std::string id;     // stable, and also the name of the checklist engine's rule
  std::string title;  // a noun phrase, such as "Licence"
  CheckOutcome outcome = CheckOutcome::passed;
  std::string finding;             // sentences on what was found, or on why nothing was checked
  std::vector<std::string> items;  // the first of the files, columns or libraries that are flagged
  std::size_t item_count = 0;      // including those that `items` omits
  std::optional<Action> action;    // set if `outcome` is `flagged`
  REFEREE_RECORD(JsonField("id", id), JsonField("title", title), JsonField("outcome", outcome),
                 JsonField("finding", finding), JsonField("items", items),
                 JsonField("item_count", item_count), JsonField("action", action))

  // Returns "Passed", "Flagged" or "Not checked".
  [[nodiscard]] std::string_view get_outcome_label() const {
    constexpr std::array<std::string_view, 3> kLabels{"Passed", "Flagged", "Not checked"};
    return kLabels.at(static_cast<std::size_t>(outcome));
  }
};

}  // namespace referee::audit
