// The libFuzzer entry point for referee's parsers. FUZZ_TARGET selects one. Any exception other than an
// expected `Error` is a finding.
#include <algorithm>
#include <cstdlib>

#include "../../tools/review/broker/meter.hpp"
#include "audit/recompute/recompute.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/workbook.hpp"
#include "paper/extraction/list_numbers.hpp"
#include "paper/formats/number_format.hpp"
#include "paper/formats/page_layout.hpp"
#include "paper/formats/pdf_direction.hpp"
#include "paper/formats/pdf_glyph_text.hpp"
#include "paper/formats/pdf_ocr_words.hpp"
#include "paper/formats/read_paper.hpp"
#include "proof/comparison/judgement.hpp"

namespace referee {
namespace {

constexpr std::string_view kSampleCsv =
    "y,x,z,g,w,b,a b\n3.1,1,2,a,1,0,4\n4.9,2,1,b,2,1,3\n7.2,3,5,c,1,0,8\n8.8,4,3,a,3,1,1\n11.1,5,NA,b,1,1,0\n"
    "13,6,7,c,2,0,2\n14.9,7,4,a,1,1,9\n17.2,8,9,b,2,1,5\n18.8,9,6,c,1,0,7\n";

void recompute_claim(const audit::Claim& claim, std::string_view csv_text) {
  const auto open_file = [&](const RelativePath& name) {
    return data::DataFile::make_in_memory(name.str(), std::string(csv_text));
  };
  write_json(to_json(audit::recompute_claims(std::array{claim}, open_file).first));
}

// The lines of `input` are the method, formula, term, subset, weights, cluster and group.
void fuzz_formula(std::string_view input) {
  const auto lines = split(input, '\n');
  const auto get_line = [&](std::size_t index) {
    return index < lines.size() && !lines[index].empty() ? std::optional<std::string>(lines[index])
                                                         : std::nullopt;
  };
  recompute_claim({.model = {.data = RelativePath("d.csv"),
                             .method = get_line(0).value_or(""),
                             .formula = get_line(1).value_or(""),
                             .subset = get_line(3),
                             .weights = get_line(4),
                             .cluster = get_line(5),
                             .by = get_line(6)},
                   .term = get_line(2),
                   .vcov = get_line(5) ? audit::Vcov::cluster : audit::Vcov::iid},
                  kSampleCsv);
}

void fuzz_sheet(std::string_view input) {
  recompute_claim(
      {.model = {.data = RelativePath("d.csv"), .method = "ols", .formula = "y ~ x + g"}, .term = "x"},
      input);
}

void fuzz_printed(std::string_view input) {
  const paper::PrintedNumber number = paper::parse_printed_number(input, input.size() % 2 == 0);
  const auto value = static_cast<double>(number.value);
  for (const paper::Rounding rounding : {paper::Rounding::nearest, paper::Rounding::truncate})
    static_cast<void>(number.compare(value, 1e-12, rounding));
  paper::format_with_extra_digits(value, number);
}

// Lays out `input` like a PDF: a form feed starts a page, and each character is five points wide.
paper::Paper lay_out_pages(std::string_view input) {
  std::vector<paper::Page> pages;
  for (const auto text : split(input, '\f')) {
    paper::Page& page = pages.emplace_back(paper::Page{.width = 600, .height = 800});
    double top = 30;
    for (const auto line : split(text, '\n')) {
      top += 12;
      for (const auto word : split(line, ' ')) {
        const double left = 40 + (5 * static_cast<double>(word.data() - line.data()));
        const double superscript_offset = word.starts_with('*') ? 4 : 0;
        if (!word.empty())
          page.words.push_back(
              {std::string(word),
               {left, top - superscript_offset, left + (5 * static_cast<double>(word.size())),
                top + 10 - (2 * superscript_offset)}});
      }
    }
  }
  paper::Paper paper{.summary = {.name = "p.pdf", .pages = pages.size(), .files = {{.name = "p.pdf"}}}};
  paper::append_pages(paper, std::move(pages));
  return paper;
}

// `input` is the output of each program that the PDF reader runs: pdftocairo, pdftoppm and Tesseract.
void fuzz_pdf_outputs(std::string_view input) {
  paper::Page page{600, 800, {{"!0.5", {10, 10, 30, 20}}, {"20.5", {40, 10, 50, 30}}}};
  if (const auto drawing = paper::parse_page_drawing(input)) paper::correct_signs(page, *drawing);
  paper::Bitmap bitmap =
      paper::parse_pgm(input).value_or(paper::Bitmap{input.size() / 8, 8, std::string(input)});
  paper::erase_rules(bitmap, 0.1);
  paper::find_bitmap_text_regions(bitmap, 0.5);
  page.words = paper::parse_tesseract_tsv(input, bitmap, 4).words;
  paper::assign_directions(page);
  paper::Paper parsed;
  paper::append_pages(parsed, {page});
}

// The first line of `input` is the file name, which selects the format.
void fuzz_paper(std::string_view input) {
  const std::string name(input.substr(0, input.find('\n')));
  const std::string_view text = input.substr(name.size());
  if (!std::ranges::contains(
          std::array{"p.csv", "p.html", "p.md", "p.pdf", "p.rtf", "p.tex", "p.txt", "p.xml"}, name))
    return;
  paper::Paper parsed =
      name == "p.pdf" ? lay_out_pages(text) : paper::read_paper(name, text, [](const std::string& path) {
        return path == "part.tex" ? std::optional<std::string>("$t(9) = 2.1$, \\input{part}") : std::nullopt;
      });
  if (parsed.summary.unreadable_reason) return;
  const paper::PaperScan scan = paper::scan_paper(parsed);
  write_json(to_json(paper::PaperReading{
      .results = scan.results, .tables = scan.tables, .numbers = paper::list_numbers(parsed, scan)}));
}

// The parts of `input`, separated by form feeds, are the styles, the shared strings and the sheet of an XLSX
// file.
void fuzz_workbook(std::string_view input) {
  auto texts = split(input, '\f');
  texts.resize(3);
  FileMap parts{{"xl/_rels/workbook.xml.rels",
                 R"(<r><r Id="1" Type="worksheet" Target="sheet"/>)"
                 R"(<r Type="sharedStrings" Target="strings"/><r Type="styles" Target="styles"/></r>)"},
                {"xl/workbook.xml", R"(<w><sheets><sheet name="s" id="1"/></sheets></w>)"},
                {"xl/styles", std::string(texts[0])},
                {"xl/strings", std::string(texts[1])},
                {"xl/sheet", std::string(texts[2])}};
  data::Workbook workbook("p.xlsx", std::move(parts), {.marks_superscripts = true});
  const std::vector<data::CellStyle> styles = workbook.read_styles();
  workbook.visit_cells(0, [&](const data::SheetCell& cell) {
    if (cell.style_index < styles.size())
      paper::apply_number_format(cell.value, styles[cell.style_index].format_code);
  });
}

void fuzz_judgement(std::string_view input) {
  proof::parse_judgement(input, {.permitted_axioms = {"propext"}});
}

void fuzz_broker(std::string_view input) {
  for (const auto& [name, provider] : llm::get_model_catalogue().providers) {
    const review::Grant grant{provider, "capability", "model", "low", input.size() % 2 == 0};
    review::check_body(grant, input);
  }
  review::UsageReader usage;
  for (const auto line : split(input, '\n')) usage.read_line(line);
}

}  // namespace
}  // namespace referee

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace referee;
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"broker", fuzz_broker}, {"formula", fuzz_formula},   {"judgement", fuzz_judgement},
          {"paper", fuzz_paper},   {"printed", fuzz_printed},   {"sheet", fuzz_sheet},
          {"markup", fuzz_paper},  {"workbook", fuzz_workbook}, {"pdf", fuzz_pdf_outputs}}
          .at(get_environment_variable("FUZZ_TARGET").value_or(""));
  const std::string_view input(data, size);
  // In production these three receive text from a YAML or XML parser, which is valid UTF-8.
  if ((target == fuzz_formula || target == fuzz_printed || input.starts_with("p.pdf")) && !is_utf8(input))
    return -1;
  try {
    target(input);
  } catch (const Error& error) {
    if (error.exit_code == ExitCode::fault) throw;
  }
  return 0;
}
