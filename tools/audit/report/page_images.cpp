#include "page_images.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ranges>

#include "core/base/parallel.hpp"
#include "paper/formats/pdf_page.hpp"
#include "png.hpp"
#include "rasterize.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxPageCount = 200;
constexpr std::size_t kMaxTotalPageBytes = std::size_t{20} << 20;
constexpr std::size_t kPagesPerBatch = 16;
constexpr std::chrono::seconds kRasterizationTimeout{120};

using NumbersByPage = std::map<std::size_t, std::vector<const JudgedNumber*>>;

// Returns the direction of most table rows on a page, from the displacement between adjacent columns.
int infer_quarter_turns(std::span<const JudgedNumber* const> numbers) {
  std::array<std::size_t, 4> votes{};
  for (const auto& [first, second] : std::views::pairwise(numbers)) {
    const paper::NumberLocation& from = first->location;
    const paper::NumberLocation& to = second->location;
    if (!from.column || to.column <= from.column || from.row != to.row || !from.source.box || !to.source.box)
      continue;
    const double dx = to.source.box->left - from.source.box->left;
    const double dy = to.source.box->top - from.source.box->top;
    if (std::abs(dx) >= std::abs(dy)) {
      ++votes.at(dx >= 0 ? 0 : 2);
    } else {
      ++votes.at(dy < 0 ? 1 : 3);
    }
  }
  return static_cast<int>(std::ranges::max_element(votes) - votes.begin());
}

struct PixelRectangle {
  std::size_t left = 0;
  std::size_t top = 0;
  std::size_t right = 0;
  std::size_t bottom = 0;
};

// Returns the rectangle that has every pixel that is not white, with a margin. A blank page yields a strip.
PixelRectangle find_printed_area(const paper::Bitmap& bitmap) {
  constexpr std::size_t kMargin = 14UZ * kPixelsPerPoint;
  PixelRectangle area{bitmap.width, bitmap.height, 0, 0};
  const std::string blank_row(bitmap.width, '\xFF');
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    const auto row = std::string_view(bitmap.pixels).substr(y * bitmap.width, bitmap.width);
    if (row == blank_row) continue;
    area = {std::min(area.left, row.find_first_not_of('\xFF')), std::min(area.top, y),
            std::max(area.right, row.find_last_not_of('\xFF') + 1), y + 1};
  }
  if (area.bottom == 0) return {0, 0, bitmap.width, std::min(bitmap.height, kMargin)};
  return {area.left - std::min(area.left, kMargin), area.top - std::min(area.top, kMargin),
          std::min(area.right + kMargin, bitmap.width), std::min(area.bottom + kMargin, bitmap.height)};
}

PageImage make_page_image(std::size_t page, const paper::Bitmap& bitmap, int quarter_turns) {
  const PixelRectangle area = find_printed_area(bitmap);
  paper::Bitmap cropped{area.right - area.left, area.bottom - area.top};
  for (std::size_t y = area.top; y < area.bottom; ++y)
    cropped.pixels.append(bitmap.pixels, (y * bitmap.width) + area.left, cropped.width);
  const auto to_points = [](std::size_t pixels) { return static_cast<double>(pixels) / kPixelsPerPoint; };
  return {.page = page,
          .quarter_turns = quarter_turns,
          .region = paper::rotate_to_upright(
              {to_points(area.left), to_points(area.top), to_points(area.right), to_points(area.bottom)},
              quarter_turns),
          .image = {"image/png", encode_png(paper::rotate_bitmap(std::move(cropped), quarter_turns))}};
}

std::vector<PageImage> render_batch(std::string_view pdf_bytes, std::span<const std::size_t> pages,
                                    const NumbersByPage& numbers_by_page) {
  const auto bitmaps = rasterize_pages(pdf_bytes, pages);
  std::vector<PageImage> images(bitmaps.size());
  parallel_for(images.size(), [&](std::size_t index) {
    const auto& [page, bitmap] = *std::next(bitmaps.begin(), static_cast<std::ptrdiff_t>(index));
    const auto numbers = numbers_by_page.find(page);
    images[index] = make_page_image(
        page, bitmap, numbers == numbers_by_page.end() ? 0 : infer_quarter_turns(numbers->second));
  });
  return images;
}

}  // namespace

std::vector<PageImage> render_page_images(std::string_view pdf_bytes, std::size_t page_count,
                                          std::span<const JudgedNumber> numbers) {
  NumbersByPage numbers_by_page;
  for (const JudgedNumber& number : numbers) {
    if (const auto page = number.location.source.page) numbers_by_page[*page].push_back(&number);
  }
  auto pages =
      std::views::keys(numbers_by_page) | std::views::take(kMaxPageCount) | std::ranges::to<std::vector>();
  for (std::size_t page = 1; page <= page_count && pages.size() < kMaxPageCount; ++page) {
    if (!numbers_by_page.contains(page)) pages.push_back(page);
  }

  const auto deadline = std::chrono::steady_clock::now() + kRasterizationTimeout;
  std::vector<PageImage> images;
  std::size_t total_bytes = 0;
  for (const auto batch : std::views::chunk(pages, kPagesPerBatch)) {
    if (total_bytes > kMaxTotalPageBytes || std::chrono::steady_clock::now() > deadline) break;
    for (PageImage& image : render_batch(pdf_bytes, batch, numbers_by_page)) {
      total_bytes += image.image.bytes.size();
      if (total_bytes <= kMaxTotalPageBytes) images.push_back(std::move(image));
    }
  }
  std::ranges::sort(images, {}, &PageImage::page);
  return images;
}

}  // namespace referee::audit
