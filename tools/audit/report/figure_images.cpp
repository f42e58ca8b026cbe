#include "figure_images.hpp"

#include <algorithm>
#include <chrono>

#include "rasterize.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxFigureFileBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxEmbeddedFigureBytes = std::size_t{3} << 20;
constexpr std::size_t kMaxTotalFigureBytes = std::size_t{16} << 20;
constexpr std::chrono::seconds kFigureTimeout{60};

// Returns the media type that the signature of `bytes` indicates, or "" if a browser cannot show the type.
std::string_view detect_media_type(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF8")) return "image/gif";
  // An SVG file in an <img> element runs no script and loads no resource.
  return bytes.substr(0, 1000).contains("<svg") ? "image/svg+xml" : "";
}

// Converts files to images until their total size or the elapsed time reaches its limit. Only a PDF is
// parsed, in the sandbox. Any other image is embedded as it is.
class FigureLoader {
 public:
  std::optional<EmbeddedImage> load_page(std::string_view pdf_bytes, std::size_t page) {
    if (std::chrono::steady_clock::now() > deadline_) return std::nullopt;
    return admit_image(rasterize_to_jpeg(pdf_bytes, page).value_or(""));
  }

  // Returns whether `images` has `path` afterwards.
  bool load_file(const Tree& tree, const std::optional<std::string>& path,
                 std::map<std::string, EmbeddedImage>& images) {
    const FileRecord* file = path ? tree.get_inventory().find(*path) : nullptr;
    if (file == nullptr || file->bytes > kMaxFigureFileBytes) return false;
    if (images.contains(file->path.str())) return true;
    std::string bytes = tree.read_file(*file);
    auto image = bytes.starts_with("%PDF-") ? load_page(bytes, 1) : admit_image(std::move(bytes));
    if (image) images.emplace(file->path.str(), std::move(*image));
    return images.contains(file->path.str());
  }

 private:
  std::optional<EmbeddedImage> admit_image(std::string bytes) {
    const std::string_view media_type = detect_media_type(bytes);
    if (media_type.empty() || bytes.size() > std::min(kMaxEmbeddedFigureBytes, remaining_bytes_))
      return std::nullopt;
    remaining_bytes_ -= bytes.size();
    return EmbeddedImage{std::string(media_type), std::move(bytes)};
  }

  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kFigureTimeout;
  std::size_t remaining_bytes_ = kMaxTotalFigureBytes;
};

}  // namespace

void attach_figure_images(provenance::Packet& packet, const Ledger& ledger, std::string_view paper_pdf,
                          ReportAttachments& attachments) {
  const auto has_files = [](const Exhibit& exhibit) { return !exhibit.files.empty(); };
  if (std::ranges::none_of(ledger.exhibits, has_files) ||
      !packet.contains(fmt::format("{}/", kRunFiguresDirectory)))
    return;
  const Tree written = packet.open_tree(kRunFiguresDirectory);
  const Tree source = packet.open_tree("source");
  FigureLoader loader;
  for (const Exhibit& figure : ledger.exhibits) {
    for (const FigureFile& file : figure.files) {
      if (!loader.load_file(written, file.written_path, attachments.written_figures)) continue;
      // The printed page takes precedence, since the package's file may be another version.
      const std::size_t page = figure.page.value_or(0);
      if (page > 0 && !paper_pdf.empty() && !attachments.figure_pages.contains(page)) {
        if (auto image = loader.load_page(paper_pdf, page))
          attachments.figure_pages.emplace(page, std::move(*image));
      }
      if (!attachments.figure_pages.contains(page))
        loader.load_file(source, file.deposited_path, attachments.deposited_figures);
    }
  }
}

}  // namespace referee::audit
