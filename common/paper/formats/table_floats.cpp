#include "paper/formats/table_floats.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/readers.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxFloatDepth = 8;
// The tables of a float share its caption and notes. The limit keeps the copies linear in the paper's length.
constexpr std::size_t kMaxTablesPerFloat = 16;

TextSpan get_table_span(const TableLayout& table) {
  return {table.rows.front().cells.front().lines.front().start,
          table.rows.back().cells.back().lines.back().end};
}

}  // namespace

void TableFloats::begin_float() {
  paper_.end_paragraph();
  if (open_floats_.size() == kMaxFloatDepth) {
    ++ignored_depth_;
    return;
  }
  open_floats_.push_back(
      {.start_offset = paper_.text.size(), .first_table_index = paper_.marked_tables.size()});
}

void TableFloats::add_caption(std::size_t start_offset, std::string name) {
  const std::string_view text = trim(std::string_view(paper_.text).substr(start_offset));
  if (is_in_float() && !text.empty())
    open_floats_.back().captions.push_back({paper_.get_span(text), std::move(name)});
}

void TableFloats::add_image() {
  if (is_in_float()) open_floats_.back().has_image = true;
}

void TableFloats::end_float() {
  if (ignored_depth_ > 0) {
    --ignored_depth_;
    return;
  }
  if (!is_in_float()) return;
  paper_.end_paragraph();
  OpenFloat open = std::move(open_floats_.back());
  open_floats_.pop_back();
  // Beside a named caption, an unnamed one is a note or a panel title.
  const auto is_unnamed = [](const Caption& caption) { return caption.name.empty(); };
  if (!std::ranges::all_of(open.captions, is_unnamed)) std::erase_if(open.captions, is_unnamed);
  if (open.first_table_index < paper_.marked_tables.size()) {
    assign_text(open);
    if (is_in_float()) open_floats_.back().nested_floats.push_back({open.start_offset, paper_.text.size()});
  } else if (is_in_float()) {
    open_floats_.back().captions.append_range(open.captions);
    open_floats_.back().has_image |= open.has_image;
  } else if (open.has_image && !open.captions.empty() && !open.captions[0].name.empty()) {
    add_gap(paper_, fmt::format("{} is an image", open.captions[0].name));
  }
}

std::vector<TextSpan> TableFloats::find_unassigned_paragraphs(const OpenFloat& open) const {
  std::vector<TextSpan> assigned = open.nested_floats;
  for (const Caption& caption : open.captions) assigned.push_back(caption.span);
  for (const TableLayout& table : std::span(paper_.marked_tables).subspan(open.first_table_index)) {
    assigned.push_back(get_table_span(table));
    assigned.append_range(table.caption);
    assigned.append_range(table.notes);
  }
  assigned.push_back({paper_.text.size(), paper_.text.size()});
  std::ranges::sort(assigned, {}, &TextSpan::start);
  std::vector<TextSpan> paragraphs;
  std::size_t offset = open.start_offset;
  for (const TextSpan span : assigned) {
    for (std::string_view text = paper_[{offset, std::max(offset, span.start)}]; !text.empty();) {
      const std::size_t length = std::min(text.find("\n\n"), text.size() - 1) + 1;
      if (const auto paragraph = trim(text.substr(0, length)); !paragraph.empty())
        paragraphs.push_back(paper_.get_span(paragraph));
      text.remove_prefix(length);
    }
    offset = std::max(offset, span.end);
  }
  return paragraphs;
}

void TableFloats::assign_text(const OpenFloat& open) {
  static const Regex panel_title(R"(^(?:(?i:panel|part) \w|\(?[A-Za-z][).:] ))");
  const std::vector<TextSpan> paragraphs = find_unassigned_paragraphs(open);
  auto tables = std::span(paper_.marked_tables).subspan(open.first_table_index);
  tables = tables.first(std::min(tables.size(), kMaxTablesPerFloat));
  const auto find_next_table = [&](std::size_t offset) {
    return std::ranges::find_if(tables,
                                [&](const auto& table) { return get_table_span(table).start > offset; });
  };
  // With several captions, each applies to the tables after it, or to those before it if a table comes first.
  const bool are_captions_above =
      !open.captions.empty() && find_next_table(open.captions[0].span.start) == tables.begin();
  const auto find_caption_index = [&](std::size_t offset) {
    const auto captions_before = std::ranges::lower_bound(
        open.captions, offset, {}, [](const Caption& caption) { return caption.span.start; });
    const std::ptrdiff_t index = captions_before - open.captions.begin() - (are_captions_above ? 1 : 0);
    return static_cast<std::size_t>(
        std::max<std::ptrdiff_t>(std::min(index, std::ssize(open.captions) - 1), 0));
  };
  for (const TextSpan paragraph : paragraphs) {
    if (const auto next = find_next_table(paragraph.start);
        next != tables.end() && panel_title.match(paper_[paragraph])) {
      next->caption.push_back(paragraph);
      continue;
    }
    for (TableLayout& table : tables) {
      if (find_caption_index(paragraph.start) == find_caption_index(get_table_span(table).start))
        table.notes.push_back(paragraph);
    }
  }
  if (open.captions.empty()) return;
  for (TableLayout& table : tables) {
    const Caption& caption = open.captions[find_caption_index(get_table_span(table).start)];
    if (!table.name.empty()) continue;
    table.caption.insert(table.caption.begin(), caption.span);
    table.name = caption.name;
  }
}

}  // namespace referee::paper
