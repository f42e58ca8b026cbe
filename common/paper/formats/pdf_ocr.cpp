// Tesseract takes seconds for a page, so three cheaper tests come first: the page has more large images than
// figure captions; a coarse rendering without the page's own words has lines of text; and the time limit has
// not passed.
#include "paper/formats/pdf_ocr.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <map>
#include <ranges>

#include "core/regex/regex.hpp"
#include "paper/formats/pdf_ocr_words.hpp"
#include "paper/formats/pdf_programs.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kSparsePageWords = 60;
constexpr int kDetectionDotsPerInch = 100;
constexpr int kRecognitionDotsPerInch = 300;
constexpr std::chrono::seconds kOcrTimeout{240};

struct PageImages {
  double area = 0;             // in square points
  double max_scan_area = 0;    // of one image that has the resolution of a scan
  std::size_t wide_count = 0;  // of the images that are wide enough for a table
  double wide_height = 0;      // their total height
};

// Returns the images by zero-based page index.
std::map<std::size_t, PageImages> parse_image_listing(std::string_view listing) {
  static const auto image = Regex::compile_jit(
      R"((?m)^ *(\d{1,6}) +\d+ +(?:image|stencil) +(\d{1,9}) +(\d{1,9}) .* (\d{1,9}) +(\d{1,9}) +\S+ +\S+$)");
  std::map<std::size_t, PageImages> images_by_page;
  for (const RegexMatch& match : image.find_all(listing)) {
    const auto parse_group = [&](int group) { return std::max(std::stod(std::string(match[group])), 1.0); };
    const double width = 72 * parse_group(2) / parse_group(4);
    const double height = 72 * parse_group(3) / parse_group(5);
    PageImages& images = images_by_page[static_cast<std::size_t>(parse_group(1)) - 1];
    images.area += width * height;
    if (parse_group(4) >= 100) images.max_scan_area = std::max(images.max_scan_area, width * height);
    if (std::max(width, height) < 140) continue;
    ++images.wide_count;
    images.wide_height += std::min(width, height);
  }
  return images_by_page;
}

// A caption starts a line, and its number is followed by punctuation or a capital letter.
std::size_t count_figure_captions(const Page& page) {
  static const auto caption =
      Regex::compile_jit(R"(^(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?) [A-Z]?\.?[\dIVX]+(?:[.:]? [A-Z|(—–]|:))");
  std::size_t count = 0;
  for (std::size_t i = 0; i + 2 < page.words.size(); ++i) {
    const PageWord& word = page.words[i];
    if (word.text[0] != 'F') continue;
    const BoundingBox box = rotate_to_upright(word.box, word.quarter_turns);
    const BoundingBox previous = i == 0 ? box : rotate_to_upright(page.words[i - 1].box, word.quarter_turns);
    if (std::abs(box.left - previous.right) < get_height(box) && std::abs(box.top - previous.top) < 2)
      continue;
    count += caption.search(word.text + ' ' + page.words[i + 1].text + ' ' + page.words[i + 2].text) ? 1 : 0;
  }
  return count;
}

// Inserts `words`, which are inside `region`, before the first word of `page` that is below the region's top.
void insert_region_words(Page& page, const BoundingBox& region, std::vector<PageWord> words) {
  const auto next = std::ranges::find_if(page.words, [&](const PageWord& word) {
    return word.quarter_turns == 0 && word.box.top > region.top && word.box.left < region.right &&
           word.box.right > region.left - 100;
  });
  page.words.insert(next, std::make_move_iterator(words.begin()), std::make_move_iterator(words.end()));
}

class ImageRecognizer {
 public:
  ImageRecognizer(std::string_view pdf_bytes, UnreadImages& unread)
      : pdf_bytes_(pdf_bytes), unread_(unread) {}

  // Returns whether the page was read.
  bool read_scanned_page(Page& page, std::size_t page_index) {
    const BoundingBox region{0, 0, page.width, page.height};
    auto text = recognize_region(page, page_index, region, std::array{0, 1, 3});
    if (!text || text->confident_count < 5 || 3 * text->confident_count < text->total_count) return false;
    insert_region_words(page, region, std::move(text->words));
    return true;
  }

  // Returns whether each picture on the page was read, or was found not to be a table.
  bool read_table_pictures(Page& page, std::size_t page_index) {
    const auto bitmap =
        render_without_words(page, page_index, {0, 0, page.width, page.height}, kDetectionDotsPerInch);
    if (!bitmap) return false;
    bool is_complete = true;
    for (const auto& [region, quarter_turns] :
         find_bitmap_text_regions(*bitmap, kDetectionDotsPerInch / 72.0)) {
      if (get_width(region) < 60 || get_height(region) < 20) continue;
      auto text = recognize_region(page, page_index, region, quarter_turns);
      is_complete = is_complete && text;
      if (text && is_legible(*text) && text->numeric_row_count >= 2)
        insert_region_words(page, region, std::move(text->words));
    }
    return is_complete;
  }

 private:
  static bool is_legible(const RecognizedText& text) {
    return 5 * text.confident_count > 2 * text.total_count;
  }

  std::optional<Bitmap> render_without_words(const Page& page, std::size_t page_index,
                                             const BoundingBox& region, int dots_per_inch) {
    if (std::chrono::steady_clock::now() > deadline_) {
      unread_.reason = fmt::format("OCR exceeded its time limit of {} seconds", kOcrTimeout.count());
      return std::nullopt;
    }
    auto bitmap = render_bitmap(pdf_bytes_, page_index, region, dots_per_inch);
    if (!bitmap) return std::nullopt;
    const double scale = dots_per_inch / 72.0;
    erase_rules(*bitmap, scale);
    // Accents and italics extend a little beyond a word's box.
    for (const PageWord& word : page.words)
      erase_box(*bitmap,
                {(word.box.left - region.left - 1) * scale, (word.box.top - region.top - 1) * scale,
                 (word.box.right - region.left + 1) * scale, (word.box.bottom - region.top + 1) * scale});
    return bitmap;
  }

  // Returns the words of `region` in page coordinates, in the first of `quarter_turns` in which they are
  // legible, or else the best one. Returns `nullopt` if Tesseract could not run.
  std::optional<RecognizedText> recognize_region(const Page& page, std::size_t page_index,
                                                 const BoundingBox& region,
                                                 std::span<const int> quarter_turns) {
    if (unread_.is_tesseract_missing) return std::nullopt;
    const auto bitmap = render_without_words(page, page_index, region, kRecognitionDotsPerInch);
    if (!bitmap) return std::nullopt;
    std::optional<RecognizedText> best;
    for (const int turns : quarter_turns) {
      const Bitmap upright = rotate_bitmap(*bitmap, turns);
      const TesseractResult result = run_tesseract(upright, kRecognitionDotsPerInch);
      unread_.is_tesseract_missing = !result.is_installed;
      if (!result.tsv) return std::nullopt;
      RecognizedText text = parse_tesseract_tsv(*result.tsv, upright, kRecognitionDotsPerInch / 72.0);
      const BoundingBox origin = rotate_to_upright(region, turns);
      for (PageWord& word : text.words) {
        const auto round_sum = [](double a, double b) { return std::round((a + b) * 100) / 100; };
        word.box =
            rotate_to_page({round_sum(origin.left, word.box.left), round_sum(origin.top, word.box.top),
                            round_sum(origin.left, word.box.right), round_sum(origin.top, word.box.bottom)},
                           turns);
        word.quarter_turns = static_cast<std::uint8_t>(turns);
      }
      if (!best || text.confident_count > best->confident_count) best = std::move(text);
      if (is_legible(*best)) break;
    }
    return best;
  }

  std::string_view pdf_bytes_;
  UnreadImages& unread_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kOcrTimeout;
};

}  // namespace

UnreadImages recognize_images(std::span<Page> pages, std::string_view image_listing,
                              std::string_view pdf_bytes) {
  UnreadImages unread{.reason = "OCR recognized no text"};
  ImageRecognizer recognizer(pdf_bytes, unread);
  for (const auto& [index, images] : parse_image_listing(image_listing)) {
    if (index >= pages.size()) continue;
    Page& page = pages[index];
    const double page_area = page.width * page.height;
    const std::size_t caption_count = count_figure_captions(page);
    const bool is_sparse = page.words.size() < kSparsePageWords;
    if (is_sparse && caption_count == 0 && images.area > 0.5 * page_area) {
      if (!recognizer.read_scanned_page(page, index))
        unread.scanned_pages.push_back(std::to_string(index + 1));
    } else if (images.max_scan_area > 0.75 * page_area) {
      for (PageWord& word : page.words) word.is_ocr = true;
    } else if (images.wide_count > caption_count && images.wide_height > 25 &&
               !recognizer.read_table_pictures(page, index)) {
      unread.picture_pages.push_back(std::to_string(index + 1));
    }
  }
  if (unread.is_tesseract_missing) unread.reason = "OCR needs Tesseract, which is not installed";
  return unread;
}

}  // namespace referee::paper
