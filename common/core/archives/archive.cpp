#include "core/archives/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include <clocale>
#include <fstream>
#include <memory>

#include "core/archives/archive_name.hpp"
#include "core/archives/extraction.hpp"

#include "core/archives/zip.hpp"
#include "core/base/unicode.hpp"
#include "core/tree/lfs.hpp"

namespace referee::inline core {
namespace {

using ArchiveHandle = std::unique_ptr<archive, decltype(&archive_read_free)>;

// Filters are listed one by one, because archive_read_support_filter_all adds some that start programs.
ArchiveHandle create_archive_reader() {
  ArchiveHandle handle(archive_read_new(), archive_read_free);
  if (!handle) throw std::bad_alloc();
  for (const auto enable_filter : {&archive_read_support_filter_gzip, &archive_read_support_filter_bzip2,
                                   &archive_read_support_filter_xz, &archive_read_support_filter_zstd,
                                   &archive_read_support_filter_lzma, &archive_read_support_filter_lzip,
                                   &archive_read_support_filter_lz4, &archive_read_support_filter_compress})
    enable_filter(handle.get());
  return handle;
}

std::string get_archive_error(const ArchiveHandle& handle) {
  const char* message = archive_error_string(handle.get());
  return message != nullptr ? to_utf8(trim(message)) : "the data are truncated or corrupt";
}

// Passes the current entry's data to `consume`. Returns false on a read error.
bool read_entry_data(const ArchiveHandle& handle, const std::function<void(std::string_view)>& consume) {
  std::array<char, std::size_t{64} << 10> buffer;
  while (true) {
    const la_ssize_t byte_count = archive_read_data(handle.get(), buffer.data(), buffer.size());
    if (byte_count <= 0) return byte_count == 0;
    consume({buffer.data(), static_cast<std::size_t>(byte_count)});
  }
}

// libarchive converts entry names to the thread's locale, and loses those that the C locale cannot represent.
class Utf8LocaleGuard {
 public:
  Utf8LocaleGuard() : locale_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)) {
    if (locale_ == nullptr) throw make_os_error("load the locale", "C.UTF-8");
    previous_ = uselocale(locale_);
  }
  Utf8LocaleGuard(const Utf8LocaleGuard&) = delete;
  Utf8LocaleGuard& operator=(const Utf8LocaleGuard&) = delete;
  ~Utf8LocaleGuard() {
    uselocale(previous_);
    freelocale(locale_);
  }

 private:
  locale_t locale_;
  locale_t previous_ = nullptr;
};

// Returns `name` with forward slashes, and without `.` segments or a final slash. It may still be unsafe.
std::string normalize_entry_name(std::string_view name) {
  std::string path = replace_all(name, "\\", "/");
  std::vector<std::string> segments;
  for (const auto segment : split(path, '/')) {
    if (!segment.empty() && segment != ".") segments.emplace_back(segment);
  }
  return (path.starts_with('/') ? "/" : "") + join(segments, "/");
}

// A tar file has no index, so entries are checked as they are extracted.
class ArchiveExtractor {
 public:
  ArchiveExtractor(const Path& archive_path, const Directory& target, const TreeLimits& limits)
      : archive_name_(archive_path.filename()), target_(target), limits_(limits) {
    for (const auto enable_format : {&archive_read_support_format_tar, &archive_read_support_format_7zip,
                                     &archive_read_support_format_rar, &archive_read_support_format_rar5})
      enable_format(handle_.get());
    if (archive_read_open_filename(handle_.get(), archive_path.c_str(), std::size_t{64} << 10) != ARCHIVE_OK)
      throw make_read_error();
  }

  std::vector<SkippedEntry> extract_all() && {
    archive_entry* entry = nullptr;
    for (std::uint64_t entry_count = 1;; ++entry_count) {
      const int status = archive_read_next_header(handle_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::move(skipped_);
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw make_read_error();
      if (entry_count > limits_.max_files)
        throw make_error(fmt::format("it has more than {} entries", limits_.max_files), "raise --max-files");
      // The declared size counts for a skipped entry too, since skipping it decompresses it.
      const auto declared_bytes = static_cast<std::uint64_t>(archive_entry_size(entry));
      add_bytes(declared_bytes_, declared_bytes);
      extract_entry(entry);
    }
  }

 private:
  [[nodiscard]] Error make_error(std::string_view reason, std::string next_action) const {
    return make_input_error("archive.invalid",
                            fmt::format("{} cannot be unpacked: {}", archive_name_, reason),
                            std::move(next_action));
  }

  [[nodiscard]] Error make_read_error() const {
    return make_error(get_archive_error(handle_), "download or create it again, without a password");
  }

  void add_bytes(std::uint64_t& total, std::uint64_t byte_count) const {
    if (byte_count > limits_.max_bytes - total)
      throw make_error("it expands to more than " + format_bytes(limits_.max_bytes),
                       "unpack it yourself and name the directory, with --max-bytes if it needs that");
    total += byte_count;
  }

  // Records `path` and its parent directories. Only a directory may be recorded twice.
  void register_path(std::string path, bool is_directory) {
    while (!path.empty()) {
      const auto [existing, is_new] = is_directory_by_path_.emplace(path, is_directory);
      if (!is_new && is_directory && existing->second) return;
      if (!is_new)
        throw make_error(fmt::format("`{}` is the name of more than one entry", truncate_utf8(path, 200)),
                         "create it again, with each file once");
      path.resize(path.contains('/') ? path.rfind('/') : 0);
      is_directory = true;
    }
  }

  void extract_entry(archive_entry* entry) {
    constexpr std::ptrdiff_t kMaxDepth = 100;
    constexpr std::size_t kMaxPathBytes = 4096;
    const char* stored_name = archive_entry_pathname(entry);
    if (stored_name == nullptr) throw make_read_error();
    const std::string name = normalize_entry_name(stored_name);
    if (name.empty() || is_macos_metadata(name)) return;
    const auto path = RelativePath::parse(to_utf8(name));
    if (!path)
      throw make_error(fmt::format("the path `{}` leaves the archive", truncate_utf8(name, 200)),
                       "create it again with relative paths");
    if (std::ranges::count(name, '/') > kMaxDepth || name.size() > kMaxPathBytes)
      throw make_error(fmt::format("the path `{}` is too long", truncate_utf8(name, 200)), "shorten it");
    if (archive_entry_is_encrypted(entry) != 0)
      throw make_error(fmt::format("`{}` is encrypted", *path), "create it again without a password");

    const mode_t type = archive_entry_filetype(entry);
    register_path(name, S_ISDIR(type));
    if (!is_utf8(name)) {
      skipped_.push_back({path->str(), "its name is not UTF-8"});
    } else if (const char* link_target = archive_entry_hardlink(entry)) {
      copy_hard_link(entry, *path, link_target);
    } else if (S_ISDIR(type)) {
      target_.create_directories(name);
    } else if (S_ISREG(type)) {
      if (!read_entry_data(handle_, create_writer(entry, *path))) throw make_read_error();
    } else {
      skipped_.push_back({name, S_ISLNK(type) ? "it is a symbolic link" : "it is a pipe, socket or device"});
    }
  }

  // tar stores the data of hard-linked files once, so the later names become copies of the extracted file.
  void copy_hard_link(archive_entry* entry, const RelativePath& path, std::string_view link_target) {
    const auto original = RelativePath::parse(normalize_entry_name(link_target));
    if (const Fd file = original ? target_.try_open_file(*original) : Fd())
      read_chunks(file, link_target, create_writer(entry, path));
    else
      skipped_.push_back({path.str(), "it is a hard link to a file that is not in the archive"});
  }

  std::function<void(std::string_view)> create_writer(archive_entry* entry, const RelativePath& path) {
    auto file = std::make_shared<Fd>(target_.create_file(path, (archive_entry_perm(entry) & S_IXUSR) != 0));
    return [this, file = std::move(file), &path](std::string_view chunk) {
      add_bytes(written_bytes_, chunk.size());
      write_all(file->get(), chunk, path.str());
    };
  }

  Utf8LocaleGuard locale_guard_;
  ArchiveHandle handle_ = create_archive_reader();
  std::string archive_name_;
  const Directory& target_;
  TreeLimits limits_;
  std::uint64_t declared_bytes_ = 0;
  std::uint64_t written_bytes_ = 0;
  std::map<std::string, bool> is_directory_by_path_;
  std::vector<SkippedEntry> skipped_;
};

}  // namespace

std::vector<SkippedEntry> extract_archive(const Path& archive_path, const Directory& target,
                                          const TreeLimits& limits) {
  std::string prefix(kMaxLfsPointerBytes + 1, '\0');
  prefix.resize(
      static_cast<std::size_t>(std::ifstream(archive_path).read(prefix.data(), std::ssize(prefix)).gcount()));
  if (is_lfs_pointer(prefix))
    throw make_lfs_pointer_error("source.lfs_pointer", archive_path.filename().native());

  const TreeLimits bounded{std::min(limits.max_bytes, get_expansion_limit(file_size(archive_path))),
                           limits.max_files};
  if (has_zip_signature(prefix) || get_lowercase_extension(archive_path.native()) == ".zip")
    return unzip_into(archive_path, target, bounded);
  return ArchiveExtractor(archive_path, target, bounded).extract_all();
}

std::string decompress(std::string_view bytes, std::string_view name, std::uint64_t max_bytes) {
  const ArchiveHandle handle = create_archive_reader();
  archive_read_support_format_raw(handle.get());
  archive_read_support_format_empty(handle.get());
  archive_entry* entry = nullptr;
  int status = archive_read_open_memory(handle.get(), bytes.data(), bytes.size());
  if (status == ARCHIVE_OK) status = archive_read_next_header(handle.get(), &entry);
  std::string contents;
  const auto append_chunk = [&](std::string_view chunk) {
    if (chunk.size() > max_bytes - contents.size())
      throw make_input_error("data.too_large",
                             fmt::format("{} expands to more than {}", name, format_bytes(max_bytes)),
                             "decompress it, and name that file in the claim");
    contents += chunk;
  };
  if (status == ARCHIVE_EOF || (status == ARCHIVE_OK && read_entry_data(handle, append_chunk)))
    return contents;
  throw make_input_error("data.malformed",
                         fmt::format("{} cannot be decompressed: {}", name, get_archive_error(handle)),
                         "download or compress it again");
}

}  // namespace referee::inline core
