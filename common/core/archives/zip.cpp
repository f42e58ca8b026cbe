#include "core/archives/zip.hpp"

#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <memory>
#include <set>

#include "core/archives/extraction.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::inline core {
namespace {

class ZipReader {
 public:
  struct Member {
    zip_uint64_t index;
    std::string name;
    std::uint64_t bytes;
    mode_t mode;
  };

  ZipReader(zip_source_t* source, std::string_view origin)
      : archive_(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard), origin_(origin) {
    if (!archive_) zip_source_free(source);
    require(archive_ != nullptr, "it is not a zip file");
  }

  void require(bool condition, std::string_view reason) const {
    if (!condition)
      throw make_setup_error("zip.invalid", fmt::format("{} cannot be unpacked: {}", origin_, reason),
                             "make it again");
  }

  // Validates every member before any is extracted.
  [[nodiscard]] std::vector<Member> list_members(const TreeLimits& limits) const {
    std::vector<Member> members;
    std::set<std::string> names;
    std::uint64_t total = 0;
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
    for (zip_uint64_t index = 0; index < count; ++index) {
      zip_stat_t status{};
      zip_uint8_t system = 0;
      zip_uint32_t attributes = 0;
      require(zip_stat_index(archive_.get(), index, 0, &status) == 0 &&
                  zip_file_get_external_attributes(archive_.get(), index, 0, &system, &attributes) == 0,
              fmt::format("the header of entry {} is damaged", index));
      const std::string name = replace_all(status.name, "\\", "/");
      const std::string path = name.substr(name.starts_with("./") ? 2 : 0);
      if (path.empty()) continue;
      require(RelativePath::parse(path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0))) &&
                  names.insert(path).second,
              fmt::format("`{}` is a repeated name or a path that leaves it", truncate_utf8(path, 200)));
      require(status.encryption_method == ZIP_EM_NONE,
              fmt::format("`{}` is locked by a password", truncate_utf8(path, 200)));
      require(members.size() < limits.max_files && status.size <= limits.max_bytes - total,
              fmt::format("it is too large for the limits of {} files and {}", limits.max_files,
                          format_bytes(limits.max_bytes)));
      total += status.size;
      members.push_back({index, path, status.size, system == ZIP_OPSYS_UNIX ? attributes >> 16 : 0});
    }
    return members;
  }

  // Reads to end of file, so that libzip verifies the checksum.
  void read(const Member& member, const std::function<void(std::string_view)>& consume) const {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive_.get(), member.index, 0), zip_fclose);
    const std::string damage_message = fmt::format("`{}` is damaged", truncate_utf8(member.name, 200));
    require(file != nullptr, damage_message + ", or has an unsupported compression method");
    std::array<char, std::size_t{64} << 10> buffer;
    std::uint64_t byte_count = 0;
    for (zip_int64_t size = 1; size > 0; byte_count += size) {
      size = zip_fread(file.get(), buffer.data(), buffer.size());
      require(size >= 0 && byte_count + size <= member.bytes, damage_message);
      consume({buffer.data(), static_cast<std::size_t>(size)});
    }
    require(byte_count == member.bytes, damage_message);
  }

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_;
  std::string origin_;
};

}  // namespace

FileMap unzip(std::string_view bytes, std::string_view origin, const TreeLimits& limits) {
  const ZipReader reader(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), origin);
  FileMap files;
  for (const auto& member : reader.list_members(limits)) {
    reader.require(!S_ISLNK(member.mode),
                   fmt::format("`{}` is a symbolic link", truncate_utf8(member.name, 200)));
    if (!member.name.ends_with('/'))
      reader.read(member, [&content = files[member.name]](std::string_view chunk) { content += chunk; });
  }
  return files;
}

std::vector<SkippedEntry> unzip_into(const Path& archive, const Directory& target, const TreeLimits& limits) {
  const ZipReader reader(zip_source_file_create(archive.c_str(), 0, -1, nullptr),
                         archive.filename().native());
  std::vector<SkippedEntry> links;
  for (const auto& member : reader.list_members(limits)) {
    const std::string& name = member.name;
    if (is_macos_metadata(name)) continue;
    if (S_ISLNK(member.mode)) {
      links.push_back({name, "it is a symbolic link"});
    } else if (name.ends_with('/')) {
      target.create_directories(name.substr(0, name.size() - 1));
    } else {
      const Fd file = target.create_file(RelativePath(name), (member.mode & S_IXUSR) != 0);
      reader.read(member, [&](std::string_view chunk) { write_all(file.get(), chunk, name); });
    }
  }
  return links;
}

void zip_directory(const Path& directory, const Path& archive) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip(
      zip_open(archive.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!zip) throw make_os_error("create", archive.native());
  Directory(directory).walk([&](const DirectoryEntry& entry) {
    const std::string name = directory.filename() / entry.path;
    if (entry.kind == EntryKind::directory && zip_dir_add(zip.get(), name.c_str(), ZIP_FL_ENC_UTF_8) < 0)
      throw make_os_error("pack", entry.path);
    if (entry.kind != EntryKind::file) return true;
    zip_source_t* source = zip_source_file(zip.get(), (directory / entry.path).c_str(), 0, 0);
    if (source != nullptr && zip_file_add(zip.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) >= 0)
      return true;
    zip_source_free(source);
    throw make_os_error("pack", entry.path);
  });
  if (zip_close(zip.get()) != 0) throw make_os_error("write", archive.native());
  std::ignore = zip.release();
}

}  // namespace referee::inline core
