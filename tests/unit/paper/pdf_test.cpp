#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/text.hpp"
#include "paper/formats/page_layout.hpp"
#include "paper/formats/pdf_direction.hpp"
#include "paper/formats/pdf_ocr_words.hpp"
#include "paper/formats/pdf_signs.hpp"

namespace referee::paper {
namespace {

// Appends the words of `line` to `page`. A character is 5 points wide and 10 high, and a space is 3 wide.
void add_pdf_line(Page& page, std::string_view line, double top, double left = 50) {
  for (const std::string_view word : split(line, ' ')) {
    const double right = left + (5 * static_cast<double>(normalize_text(word).size()));
    if (!word.empty()) page.words.push_back({std::string(word), {left, top, right, top + 10}});
    left = right + 3;
  }
}

Page make_pdf_page(std::initializer_list<std::string_view> lines, double top = 300) {
  Page page{.width = 600, .height = 800};
  for (const std::string_view line : lines) add_pdf_line(page, line, top += 12);
  return page;
}

std::string lay_out_pdf_text(std::vector<Page> pages) {
  Paper paper;
  append_pages(paper, std::move(pages));
  return paper.text;
}

TEST(PdfDirection, ShortWordsTakeTheDirectionOfTheirTable) {
  for (const int turns : {1, 3}) {
    Page page = make_pdf_page({"Variable     N     12", "Age of head     7     (1)", "1     2     3"});
    for (PageWord& word : page.words) word.box = rotate_to_page(word.box, turns);
    const std::size_t table_word_count = page.words.size();
    add_pdf_line(page, "7 Journal of Tables", 20);
    assign_directions(page);
    for (std::size_t i = 0; i < page.words.size(); ++i)
      EXPECT_EQ(page.words[i].quarter_turns, i < table_word_count ? turns : 0) << page.words[i].text;
  }
}

TEST(PdfLayout, JoinsOnlyAUnaryMinusToItsNumber) {
  EXPECT_EQ(lay_out_pdf_text(
                {make_pdf_page({"Age     − 0.15     –     0.20", "so b = − 2.5 and n − 1 or 0.1 – 0.5"})}),
            "Age  -0.15  –  0.20\nso b = -2.5 and n - 1 or 0.1 – 0.5\n");
}

TEST(PdfLayout, JoinsLetterSpacedWords) {
  EXPECT_EQ(lay_out_pdf_text({make_pdf_page({"T A B L E 1 has items 1 2 3"})}), "TABLE 1 has items 1 2 3\n");
}

TEST(PdfLayout, JoinsSmallCapitalsToTheirInitial) {
  const Page page{
      600, 800, {{"T", {50, 300, 56, 310}}, {"ABLE", {57.5, 302.3, 76, 309.4}}, {"2", {80, 300, 85, 310}}}};
  EXPECT_EQ(lay_out_pdf_text({page}), "TABLE 2\n");
}

TEST(PdfLayout, MovesASubscriptThatFollowsItsLine) {
  Page page = make_pdf_page({"so F      = 1.10"});
  page.words.push_back({"1,40", {68, 317, 82, 323.5}});
  EXPECT_EQ(lay_out_pdf_text({page}), "so F_1,40 = 1.10\n");
}

TEST(PdfLayout, RetainsALastRowThatRepeatsOnEveryPage) {
  const Page page = make_pdf_page({"Age     0.12     0.30", "Clusters     46     46"}, 700);
  EXPECT_THAT(lay_out_pdf_text({page, page, page}), testing::EndsWith("Clusters  46  46\n"));
}

TEST(PdfLayout, RemovesARunningHeadAboveATable) {
  std::vector<Page> pages;
  for (const std::string_view head : {"11     Journal", "12     Journal", "13     Journal"})
    pages.push_back(make_pdf_page({head, "Age     0.12"}, 20));
  EXPECT_EQ(lay_out_pdf_text(pages), "Age  0.12\nAge  0.12\nAge  0.12\n");
}

TEST(PdfLayout, RetainsAFirstColumnOfConsecutiveIntegers) {
  EXPECT_EQ(lay_out_pdf_text({make_pdf_page({"1     0.12", "2     0.15", "3     0.19"})}),
            "1  0.12\n2  0.15\n3  0.19\n");
}

TEST(PdfLayout, RemovesLineNumbersBesideProse) {
  EXPECT_EQ(lay_out_pdf_text(
                {make_pdf_page({"1     we sowed it in May", "2     and we cut it late", "3     too"})}),
            "we sowed it in May\nand we cut it late\ntoo\n");
}

TEST(PdfSigns, MarksASignAsUnknownIfItsPageCannotBeRendered) {
  std::vector pages{make_pdf_page({"Age     !0.12     $0.30"})};
  const auto load_nothing = [](const std::set<std::size_t>&) { return std::map<std::size_t, PageDrawing>{}; };
  EXPECT_THAT(recover_signs(pages, load_nothing), testing::ElementsAre(0));
  EXPECT_EQ(lay_out_pdf_text(pages), "Age  \uFFFD0.12  $0.30\n");
}

TEST(PdfSigns, RendersNoPageOfPlausibleText) {
  std::vector pages{make_pdf_page({"Age     −0.12     0.30 (0.11), p < .05"})};
  recover_signs(pages, [](const std::set<std::size_t>&) {
    ADD_FAILURE() << "a page was rendered";
    return std::map<std::size_t, PageDrawing>{};
  });
}

TEST(PdfSigns, AnUnderscoreIsNotAMinus) {
  const auto make_bar = [](double y) {
    return Outline{{{0, y}, {6, y}, {6, y + 0.5}, {0, y + 0.5}, {0, y}}};
  };
  EXPECT_EQ(classify_glyph(make_bar(-2.7)), "−");
  EXPECT_EQ(classify_glyph(make_bar(1)), "");
}

TEST(PdfDrawing, ParsesTheGlyphsOfCairo118) {
  const auto drawing =
      parse_page_drawing(R"(<svg><defs><g><g id="glyph-0-0"><path d="M 0 -3 L 6 -3 L 6 -2.5 L 0 -2.5 Z"/>
      </g></g></defs><g fill="black"><use xlink:href="#glyph-0-0" x="10" y="20"/></g></svg>)")
          .value_or(PageDrawing{});
  ASSERT_EQ(drawing.glyphs.size(), 1);
  EXPECT_EQ(classify_glyph(drawing.outlines.at(0).value_or(Outline{})), "−");
}

TEST(PdfOcr, RestoresAMinusThatTesseractOmitted) {
  Bitmap bitmap{200, 40, std::string(8000, '\xFF')};
  bitmap.pixels.replace((21 * 200) + 60, 16, 16, '\x40');
  const RecognizedText text =
      parse_tesseract_tsv("5\t1\t1\t1\t1\t1\t80\t10\t60\t20\t95.5\t0.472\n", bitmap, 4);
  EXPECT_EQ(lay_out_pdf_text({{600, 800, text.words}}), "-0.472\n");
}

}  // namespace
}  // namespace referee::paper
