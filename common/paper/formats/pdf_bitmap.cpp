#include "paper/formats/pdf_bitmap.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

constexpr char kWhitePixel = '\xFF';

bool is_dark_pixel(char pixel) { return static_cast<unsigned char>(pixel) < 170; }

// A half-open range of rows or columns.
struct PixelRange {
  std::size_t start = 0;
  std::size_t end = 0;
};

// Returns the ranges in which `dark_counts` is not zero, joining those that are less than `min_gap` apart.
std::vector<PixelRange> find_dark_ranges(std::span<const std::size_t> dark_counts, double min_gap) {
  std::vector<PixelRange> ranges;
  for (std::size_t i = 0; i < dark_counts.size(); ++i) {
    if (dark_counts[i] == 0) continue;
    if (ranges.empty() || static_cast<double>(i - ranges.back().end) >= min_gap) ranges.push_back({i, i});
    ranges.back().end = i + 1;
  }
  return ranges;
}

// Returns whether most of the dark pixels are in three or more bands that are as high as a line of text.
bool has_text_bands(std::span<const std::size_t> dark_counts, double pixels_per_point) {
  std::size_t band_count = 0;
  std::size_t text_pixel_count = 0;
  std::size_t total_pixel_count = 0;
  for (const auto [start, end] : find_dark_ranges(dark_counts, 1)) {
    const double height = static_cast<double>(end - start) / pixels_per_point;
    const std::size_t pixel_count =
        std::ranges::fold_left(dark_counts.subspan(start, end - start), std::size_t{0}, std::plus{});
    total_pixel_count += pixel_count;
    if (height < 2.5 || height > 26) continue;
    ++band_count;
    text_pixel_count += pixel_count;
  }
  return band_count >= 3 && 10 * text_pixel_count > 7 * total_pixel_count;
}

enum class ColumnInk : std::uint8_t { none, dash, other };

// A column of a dash has one run of ink, near the middle of the rows from `top` to `bottom`.
ColumnInk classify_pixel_column(const Bitmap& bitmap, long x, long top, long bottom, int max_gray) {
  const auto width = static_cast<long>(bitmap.width);
  if (x < 0 || x >= width) return ColumnInk::none;
  long first = bottom;
  long last = top;
  long ink_count = 0;
  for (long y = top; y < bottom; ++y) {
    if (std::cmp_greater(static_cast<unsigned char>(bitmap.pixels[static_cast<std::size_t>((y * width) + x)]),
                         max_gray))
      continue;
    first = std::min(first, y);
    last = y;
    ++ink_count;
  }
  if (first == bottom) return ColumnInk::none;
  const long height = bottom - top;
  const bool is_dash = ink_count == last - first + 1 && 10 * (first - top) >= 3 * height &&
                       20 * (last - top) <= 17 * height && 3 * (last - first) <= height;
  return is_dash ? ColumnInk::dash : ColumnInk::other;
}

// Whitens in `target` each run of over `min_length` dark pixels in a row or column of `source`, which has
// `count` pixels that are `stride` apart.
void erase_dark_runs(const char* source, char* target, std::size_t count, std::size_t stride,
                     double min_length) {
  for (std::size_t start = 0, end = 0; start < count; start = ++end) {
    while (end < count && is_dark_pixel(source[end * stride])) ++end;
    if (static_cast<double>(end - start) <= min_length) continue;
    for (std::size_t i = start; i < end; ++i) target[i * stride] = kWhitePixel;
  }
}

}  // namespace

std::optional<Bitmap> parse_pgm(std::string_view bytes) {
  static const Regex header_pattern(R"(^P5\s([1-9]\d{0,4}) ([1-9]\d{0,4})\s255\s)");
  const RegexMatch header = header_pattern.match(bytes.substr(0, 32));
  if (!header) return std::nullopt;
  Bitmap bitmap{std::stoul(std::string(header[1])), std::stoul(std::string(header[2])),
                std::string(bytes.substr(header.get_end()))};
  if (bitmap.pixels.size() != bitmap.width * bitmap.height) return std::nullopt;
  return bitmap;
}

std::string format_pgm(const Bitmap& bitmap) {
  return fmt::format("P5\n{} {}\n255\n", bitmap.width, bitmap.height) + bitmap.pixels;
}

Bitmap rotate_bitmap(Bitmap bitmap, int quarter_turns) {
  if (quarter_turns >= 2) std::ranges::reverse(bitmap.pixels);
  if (quarter_turns % 2 == 0) return bitmap;
  Bitmap rotated{bitmap.height, bitmap.width, bitmap.pixels};
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    for (std::size_t x = 0; x < bitmap.width; ++x)
      rotated.pixels[(x * rotated.width) + (bitmap.height - 1 - y)] = bitmap.pixels[(y * bitmap.width) + x];
  }
  return rotated;
}

void erase_box(Bitmap& bitmap, const BoundingBox& pixel_box) {
  const auto clamp_index = [](double value, std::size_t size) {
    return static_cast<std::size_t>(std::clamp(value, 0.0, static_cast<double>(size)));
  };
  const std::size_t left = clamp_index(pixel_box.left, bitmap.width);
  const std::size_t width = std::max(clamp_index(pixel_box.right + 1, bitmap.width), left) - left;
  for (std::size_t y = clamp_index(pixel_box.top, bitmap.height);
       y < clamp_index(pixel_box.bottom + 1, bitmap.height); ++y)
    bitmap.pixels.replace((y * bitmap.width) + left, width, width, kWhitePixel);
}

void erase_rules(Bitmap& bitmap, double pixels_per_point) {
  const std::string source = bitmap.pixels;
  for (std::size_t y = 0; y < bitmap.height; ++y)
    erase_dark_runs(&source[y * bitmap.width], &bitmap.pixels[y * bitmap.width], bitmap.width, 1,
                    36 * pixels_per_point);
  for (std::size_t x = 0; x < bitmap.width; ++x)
    erase_dark_runs(&source[x], &bitmap.pixels[x], bitmap.height, bitmap.width, 22 * pixels_per_point);
}

std::optional<BoundingBox> find_leading_dash(const Bitmap& bitmap, const BoundingBox& pixel_box,
                                             int max_gray) {
  const auto top = static_cast<long>(pixel_box.top);
  const auto bottom = std::min(static_cast<long>(pixel_box.bottom), static_cast<long>(bitmap.height));
  const long height = bottom - top;
  if (top < 0 || height < 5 || height > 200) return std::nullopt;
  const auto get_ink = [&](long x) { return classify_pixel_column(bitmap, x, top, bottom, max_gray); };
  const auto left = static_cast<long>(pixel_box.left);
  long end = left;
  // The dash is either before the box, beyond the blurred edge of the first digit, or inside it.
  if (get_ink(left + 1) != ColumnInk::dash || get_ink(left + (height / 4)) != ColumnInk::dash) {
    while (left - end < height / 4 && get_ink(end - 1) == ColumnInk::other) --end;
    while (left - end < height && get_ink(end - 1) == ColumnInk::none) --end;
  } else {
    while (end - left < 2 * height && get_ink(end + 1) == ColumnInk::dash) ++end;
  }
  long start = end;
  while (end - start < 2 * height && get_ink(start - 1) == ColumnInk::dash) --start;
  if (10 * (end - start) < 4 * height || get_ink(start - 1) != ColumnInk::none) return std::nullopt;
  return BoundingBox{static_cast<double>(start), pixel_box.top, static_cast<double>(end), pixel_box.bottom};
}

std::vector<BitmapTextRegion> find_bitmap_text_regions(const Bitmap& bitmap, double pixels_per_point) {
  constexpr double kMinRegionGap = 30;  // in points
  constexpr double kPadding = 4;
  std::vector<std::size_t> row_counts;
  row_counts.reserve(bitmap.height);
  for (std::size_t y = 0; y < bitmap.height; ++y)
    row_counts.push_back(static_cast<std::size_t>(std::ranges::count_if(
        std::string_view(bitmap.pixels).substr(y * bitmap.width, bitmap.width), is_dark_pixel)));
  const auto to_points = [&](std::size_t pixels, double padding) {
    return std::max((static_cast<double>(pixels) / pixels_per_point) + padding, 0.0);
  };
  std::vector<BitmapTextRegion> regions;
  for (const auto [top, bottom] : find_dark_ranges(row_counts, kMinRegionGap * pixels_per_point)) {
    std::vector<std::size_t> column_counts(bitmap.width);
    for (std::size_t i = top * bitmap.width; i < bottom * bitmap.width; ++i)
      column_counts[i % bitmap.width] += is_dark_pixel(bitmap.pixels[i]) ? 1 : 0;
    std::vector<int> quarter_turns;
    if (has_text_bands(std::span(row_counts).subspan(top, bottom - top), pixels_per_point))
      quarter_turns = {0};
    if (has_text_bands(column_counts, pixels_per_point)) quarter_turns.insert(quarter_turns.end(), {1, 3});
    if (quarter_turns.empty()) continue;
    const std::vector<PixelRange> columns = find_dark_ranges(column_counts, 1);
    regions.push_back({{to_points(columns.front().start, -kPadding), to_points(top, -kPadding),
                        to_points(columns.back().end, kPadding), to_points(bottom, kPadding)},
                       std::move(quarter_turns)});
  }
  return regions;
}

}  // namespace referee::paper
