// The PDF reader. Poppler parses the file in the sandbox, and its output is untrusted.
#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <span>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/formats/page_layout.hpp"
#include "paper/formats/pdf_direction.hpp"
#include "paper/formats/pdf_ocr.hpp"
#include "paper/formats/pdf_programs.hpp"
#include "paper/formats/pdf_signs.hpp"
#include "paper/formats/readers.hpp"

namespace referee::paper {
namespace {

std::vector<Page> parse_pages(std::string& xhtml) {
  pugi::xml_document document;
  const std::size_t start = std::min(xhtml.find("<doc>"), xhtml.size());
  document.load_buffer_inplace(xhtml.data() + start, xhtml.size() - start, pugi::parse_default,
                               pugi::encoding_utf8);
  const auto read_coordinate = [](pugi::xml_node node, const char* name) {
    const double value = node.attribute(name).as_double();
    return std::abs(value) < 1e6 ? std::round(value * 100) / 100 : 0;
  };
  std::vector<Page> pages;
  for (const pugi::xml_node node : document.child("doc").children("page")) {
    Page& page = pages.emplace_back(Page{read_coordinate(node, "width"), read_coordinate(node, "height")});
    for (const pugi::xml_node word : node.children("word")) {
      if (*word.child_value() == '\0') continue;
      page.words.push_back({to_utf8(word.child_value()),
                            {read_coordinate(word, "xMin"), read_coordinate(word, "yMin"),
                             read_coordinate(word, "xMax"), read_coordinate(word, "yMax")}});
    }
    // pdftotext applies /Rotate to the words, but not to the page's size.
    const auto is_outside = [&](const PageWord& word) {
      return word.box.left > page.width || word.box.top > page.height;
    };
    if (std::ranges::any_of(page.words, is_outside)) std::swap(page.width, page.height);
    assign_directions(page);
  }
  return pages;
}

// Returns whether `text` has so many symbols and replacement characters that its fonts probably have no
// Unicode mapping.
bool is_garbled(std::string_view text) {
  std::size_t letter_count = 0;
  std::size_t symbol_count = 0;
  while (!text.empty()) {
    const std::int32_t code_point = take_code_point(text);
    const bool is_unmapped = code_point == 0xFFFD || (code_point >= 0xE000 && code_point <= 0xF8FF);
    const bool is_symbol =
        is_unmapped ||
        (code_point < 0x80 &&
         std::string_view("!\"#$&@\\`{}~").contains(std::string(1, static_cast<char>(code_point))));
    symbol_count += is_symbol ? 1 : 0;
    letter_count += !is_symbol && code_point > ' ' ? 1 : 0;
  }
  return 6 * symbol_count > letter_count;
}

// Adds a gap for the images that are not read. Throws paper.scanned if most of the paper is such images.
void read_images(Paper& paper, std::span<Page> pages, std::string_view image_listing,
                 std::string_view bytes) {
  const UnreadImages unread = recognize_images(pages, image_listing, bytes);
  if (2 * unread.scanned_pages.size() > pages.size() ||
      std::ranges::all_of(pages, [](const Page& page) { return page.words.empty(); }))
    throw make_input_error(
        "paper.scanned", fmt::format("the pages of {} are images, and {}", paper.summary.name, unread.reason),
        unread.is_tesseract_missing ? "install it: sudo apt-get install tesseract-ocr"
                                    : "give a PDF that has text, or its source");
  if (!unread.scanned_pages.empty())
    paper.summary.gaps.push_back(fmt::format("these pages are images: {} ({})",
                                             format_truncated_list(unread.scanned_pages, 20), unread.reason));
  if (!unread.picture_pages.empty())
    paper.summary.gaps.push_back(fmt::format("these pages have pictures that may be tables: {} ({})",
                                             format_truncated_list(unread.picture_pages, 20), unread.reason));
}

}  // namespace

void read_pdf(Paper& paper, std::string_view bytes) {
  const std::string& file_name = paper.summary.name;
  // Poppler would recover part of a truncated file without reporting the loss.
  if (!bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 65536)).contains("%%EOF"))
    throw make_input_error(
        "paper.broken",
        fmt::format("{} is truncated or is not a PDF: its last 64 KiB have no %%EOF marker", file_name),
        "download or export it again");
  paper.has_images = bytes.contains("/Subtype /Image") || bytes.contains("/Subtype/Image");
  PdfText text = extract_pdf_text(bytes, file_name, paper.has_images);
  std::vector<Page> pages = parse_pages(text.xhtml);
  paper.summary.pages = pages.size();
  // An inline image has no /Subtype, and is listed only if a page may be a scan.
  if (!paper.has_images &&
      std::ranges::any_of(pages, [](const Page& page) { return page.words.size() < 10; }))
    text = extract_pdf_text(bytes, file_name, true);
  read_images(paper, pages, text.image_listing, bytes);
  static const auto syntax_error_pattern =
      Regex::compile_jit(R"((?im)^Syntax Error.*(?:flate|stream|xref|page|unknown operator|illegal).*)");
  if (const auto syntax_error = syntax_error_pattern.search(text.stderr_text))
    paper.summary.gaps.push_back(
        fmt::format("the PDF is corrupt, so text may be missing ({})", truncate_utf8(*syntax_error, 100)));
  std::vector<std::string> unchecked_pages;
  for (const std::size_t index :
       recover_signs(pages, [&](const auto& indexes) { return render_drawings(bytes, indexes); }))
    unchecked_pages.push_back(std::to_string(index + 1));
  if (!unchecked_pages.empty())
    paper.summary.gaps.push_back("signs may be wrong on these pages, which pdftocairo did not render: " +
                                 format_truncated_list(unchecked_pages, 20));
  append_pages(paper, std::move(pages));
  if (is_garbled(paper.text))
    throw make_input_error("paper.garbled",
                           fmt::format("the fonts of {} have no usable Unicode mapping", file_name),
                           "export it again, or give its source");
}

}  // namespace referee::paper
