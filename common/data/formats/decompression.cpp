#include "data/formats/decompression.hpp"

#include <algorithm>
#include <array>

#include "core/archives/archive_name.hpp"
#include "core/archives/extraction.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/unpack.hpp"

namespace referee::data {
namespace {

// Returns the name and the contents of the only file in a zip.
std::pair<std::string, std::string> extract_only_member(std::string_view bytes, const std::string& name,
                                                        std::uint64_t max_bytes) {
  FileMap members;
  try {
    members = unzip_confined(bytes, name, {.max_bytes = max_bytes, .max_files = 10'000});
  } catch (const Error& error) {
    if (error.code != "zip.invalid") throw;
    throw make_input_error("data.malformed", error.summary, "unpack it, and name the data file in the claim");
  }
  std::erase_if(members, [](const auto& member) { return is_macos_metadata(member.first); });
  if (members.size() != 1)
    throw make_input_error("data.unsupported_format",
                           fmt::format("{} contains {}, and a zip of data must contain one", name,
                                       format_count(members.size(), "file")),
                           "unpack it, and name the data file in the claim");
  return std::move(*members.begin());
}

}  // namespace

DataFile decompress_if_needed(const DataFile& file) {
  const std::string extension = get_lowercase_extension(file.name);
  if (!std::ranges::contains(std::array{".gz", ".bz2", ".xz", ".zst", ".zip"}, extension)) return file;
  const std::uint64_t max_bytes = std::min(kMaxInMemoryTableBytes, get_expansion_limit(file.byte_count));
  std::string member_name = file.name.substr(0, file.name.size() - extension.size());
  DataFile result = transform_contents(file, [&](std::string_view bytes) {
    if (extension != ".zip") return decompress_confined(bytes, file.name, max_bytes);
    auto [name, contents] = extract_only_member(bytes, file.name, max_bytes);
    member_name = to_utf8(name);
    return std::move(contents);
  });
  result.encoding = file.encoding;
  result.member_name = std::move(member_name);
  return result;
}

}  // namespace referee::data
