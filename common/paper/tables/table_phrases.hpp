// Recognizes the conventional phrases that introduce the parts of a table.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace referee::paper {

// Returns the table's name, such as "Table 2", if `text` starts like a caption.
std::optional<std::string> parse_table_name(std::string_view text);
// Returns whether `text` is a caption that has only the table's name.
bool is_bare_table_name(std::string_view text);
bool is_figure_caption(std::string_view text);
// Returns whether `text` says that a table is continued from another page or on another page.
bool is_continuation_notice(std::string_view text);
bool is_panel_title(std::string_view text);
// Returns whether `text` starts like a table's notes or its significance legend.
bool is_note_start(std::string_view text);
// Returns whether `text` is a year or a range of years.
bool is_year_text(std::string_view text);
// Returns whether `text` is a bracketed column number, such as `(2)`, `[3a]` or `(IV)`.
bool is_column_number_text(std::string_view text);

}  // namespace referee::paper
