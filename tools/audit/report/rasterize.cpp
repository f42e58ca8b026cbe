#include "rasterize.hpp"

#include <algorithm>

#include "core/regex/regex.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::audit {
namespace {

// After a timeout or an error, returns what the command had written.
system::SandboxResult run_poppler(std::vector<std::string> command, std::string_view pdf_bytes) {
  try {
    return system::run_sandboxed({.command = std::move(command),
                                  .files = {{"/input.pdf", std::string(pdf_bytes)}},
                                  .limits = {.timeout_seconds = 30,
                                             .memory_bytes = std::uint64_t{2} << 30,
                                             .output_bytes = std::uint64_t{256} << 20}});
  } catch (const Error& error) {
    if (error.code != "sandbox.unavailable") throw;
    return {.termination_reason = system::TerminationReason::not_started};
  }
}

}  // namespace

std::map<std::size_t, paper::Bitmap> rasterize_pages(std::string_view pdf_bytes,
                                                     std::span<const std::size_t> pages) {
  // Renders two pages at a time. Each page's number is followed by its PGM file, or by nothing if it failed.
  constexpr std::string_view kScript = R"(
    resolution=$1; shift
    render() { echo $1; pdftoppm -gray -q -r $resolution -W 3400 -H 3400 -f $1 -l $1 /input.pdf; }
    while [ $# -gt 1 ]; do render $2 >/tmp/next & render $1; wait; cat /tmp/next; shift 2; done
    [ $# = 0 ] || render $1)";
  static const Regex header_pattern(R"(^(\d{1,9})\n(P5\n(\d{1,4}) (\d{1,4})\n255\n)?)");
  std::vector<std::string> command{"sh", "-c", std::string(kScript), "sh",
                                   std::to_string(72 * kPixelsPerPoint)};
  for (const std::size_t page : pages) command.push_back(std::to_string(page));
  const system::SandboxResult result = run_poppler(std::move(command), pdf_bytes);

  std::map<std::size_t, paper::Bitmap> bitmaps;
  std::string_view remaining = result.stdout_text;
  while (const RegexMatch header = header_pattern.match(remaining.substr(0, 40))) {
    const auto parse_group = [&](int group) { return std::stoul(std::string(header[group])); };
    remaining.remove_prefix(header.get_end());
    if (!header.has_group(2)) continue;
    paper::Bitmap bitmap{parse_group(3), parse_group(4)};
    const std::size_t pixel_count = bitmap.width * bitmap.height;
    if (pixel_count == 0 || pixel_count > remaining.size()) break;
    bitmap.pixels = remaining.substr(0, pixel_count);
    remaining.remove_prefix(pixel_count);
    if (std::ranges::contains(pages, parse_group(1))) bitmaps[parse_group(1)] = std::move(bitmap);
  }
  return bitmaps;
}

std::optional<std::string> rasterize_to_jpeg(std::string_view pdf_bytes, std::size_t page) {
  const std::string page_number = std::to_string(page);
  system::SandboxResult result =
      run_poppler({"pdftoppm", "-jpeg", "-jpegopt", "quality=80,optimize=y", "-q", "-cropbox", "-scale-to",
                   "1100", "-f", page_number, "-l", page_number, "/input.pdf"},
                  pdf_bytes);
  if (!result.has_succeeded() || result.stdout_text.empty()) return std::nullopt;
  return std::move(result.stdout_text);
}

}  // namespace referee::audit
