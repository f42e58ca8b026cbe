#include "paper/formats/pdf_programs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "paper/formats/pdf_page.hpp"
#include "paper/formats/readers.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::paper {
namespace {

system::SandboxJob make_pdf_job(std::vector<std::string> command, std::string_view pdf_bytes,
                                double timeout_seconds) {
  return {.command = std::move(command),
          .files = {{"/paper.pdf", std::string(pdf_bytes)}},
          .limits = {.timeout_seconds = timeout_seconds,
                     .memory_bytes = std::uint64_t{2} << 30,
                     .output_bytes = 4 * kMaxPaperBytes}};
}

}  // namespace

PdfText extract_pdf_text(std::string_view pdf_bytes, std::string_view file_name, bool lists_images) {
  constexpr int kCommandNotFound = 127;
  constexpr std::string_view kListingMarker = "\n</listing>\n";  // pdftotext escapes `<` in a word
  const std::string text_command = "pdftotext -raw -bbox -enc UTF-8 /paper.pdf -";
  // The two programs run concurrently, so listing the images adds little time.
  const std::string script =
      lists_images ? fmt::format(
                         "pdfimages -list /paper.pdf >/tmp/images 2>/dev/null & {} && wait $! && "
                         "printf '{}' && cat /tmp/images",
                         text_command, kListingMarker)
                   : "exec " + text_command;
  system::SandboxResult result = system::run_sandboxed(make_pdf_job({"sh", "-c", script}, pdf_bytes, 120));
  if (result.termination_reason == system::TerminationReason::exited && result.exit_code == kCommandNotFound)
    throw make_input_error("paper.needs_poppler", "pdftotext or pdfimages is not installed",
                           "install it: sudo apt-get install poppler-utils");
  if (result.stderr_text.contains("Incorrect password"))
    throw make_input_error("paper.locked", fmt::format("{} is password-protected", file_name),
                           "save a copy without one");
  if (!result.has_succeeded())
    throw make_input_error(
        "paper.broken",
        fmt::format(
            "cannot parse {} as PDF: {}", file_name,
            result.termination_reason == system::TerminationReason::exited
                ? truncate_utf8(collapse_whitespace(system::get_last_lines(result.stderr_text, 1)), 100)
                : std::string(get_enum_name(result.termination_reason))),
        "export it again");
  PdfText text{.xhtml = std::move(result.stdout_text), .stderr_text = std::move(result.stderr_text)};
  if (const std::size_t marker = lists_images ? text.xhtml.rfind(kListingMarker) : std::string::npos;
      marker != std::string::npos) {
    text.image_listing = text.xhtml.substr(marker);
    text.xhtml.resize(marker);
  }
  return text;
}

std::map<std::size_t, PageDrawing> render_drawings(std::string_view pdf_bytes,
                                                   const std::set<std::size_t>& page_indexes) {
  // Renders two pages at a time, and ends each page's SVG with NUL.
  constexpr std::string_view kScript = R"(
    render() { pdftocairo -svg -q -nocrop -noshrink -nocenter -f $1 -l $1 /paper.pdf -; printf '\0'; }
    while [ $# -gt 1 ]; do render $2 >/tmp/next & render $1; wait; cat /tmp/next; shift 2; done
    [ $# = 0 ] || render $1)";
  std::vector<std::string> command{"sh", "-c", std::string(kScript), "sh"};
  for (const std::size_t index : page_indexes) command.push_back(std::to_string(index + 1));
  // After the timeout or the output limit, the pages that were written are still used.
  const system::SandboxResult result = system::run_sandboxed(make_pdf_job(std::move(command), pdf_bytes, 60));
  std::map<std::size_t, PageDrawing> drawings;
  for (const auto& [index, svg] : std::views::zip(page_indexes, split(result.stdout_text, '\0'))) {
    if (auto drawing = parse_page_drawing(svg)) drawings.emplace(index, std::move(*drawing));
  }
  return drawings;
}

std::optional<Bitmap> render_bitmap(std::string_view pdf_bytes, std::size_t page_index,
                                    const BoundingBox& region, int dots_per_inch) {
  constexpr double kMaxPixelCount = 40e6;
  const double scale = dots_per_inch / 72.0;
  if (get_width(region) < 1 || get_height(region) < 1 ||
      get_width(region) * get_height(region) * scale * scale > kMaxPixelCount)
    return std::nullopt;
  const auto format_pixels = [&](double points) { return std::to_string(std::lround(points * scale)); };
  const std::string page_number = std::to_string(page_index + 1);
  const system::SandboxResult result = system::run_sandboxed(
      make_pdf_job({"pdftoppm", "-gray", "-q", "-r", std::to_string(dots_per_inch), "-f", page_number, "-l",
                    page_number, "-x", format_pixels(region.left), "-y", format_pixels(region.top), "-W",
                    format_pixels(get_width(region)), "-H", format_pixels(get_height(region)), "/paper.pdf"},
                   pdf_bytes, 20));
  return result.has_succeeded() ? parse_pgm(result.stdout_text) : std::nullopt;
}

TesseractResult run_tesseract(const Bitmap& bitmap, int dots_per_inch) {
  // Segmentation mode 6 reads rows across the image; the default splits a table into columns and omits some
  // cells. OpenMP's threads make Tesseract slower.
  system::SandboxResult result =
      system::run_sandboxed({.command = {"tesseract", "/page.pgm", "-", "--psm", "6", "--dpi",
                                         std::to_string(dots_per_inch), "-c", "tessedit_do_invert=0", "tsv"},
                             .environment = {{"OMP_THREAD_LIMIT", "1"}},
                             .files = {{"/page.pgm", format_pgm(bitmap)}},
                             .limits = {.timeout_seconds = 60, .memory_bytes = std::uint64_t{2} << 30}});
  if (result.has_succeeded()) return {.tsv = std::move(result.stdout_text)};
  return {.is_installed = result.termination_reason != system::TerminationReason::not_started};
}

}  // namespace referee::paper
